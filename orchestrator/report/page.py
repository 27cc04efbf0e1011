"""The report as one HTML file that needs nothing else."""

import base64
import hashlib
import io
import math
import time
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from orchestrator.report.escape import printable
from orchestrator.report.figures import draw_figures
from orchestrator.report.gather import Report
from orchestrator.report.leaderboards import leaderboards
from orchestrator.report.notes import about_data, about_making, about_run
from orchestrator.shown import shown
from orchestrator.store.runs import Run
from trainers.evaluation.metrics import describe

TEMPLATES = Path(__file__).with_name("templates")
CURVE_POINTS = 30
PICTURE_BYTES = 9_000_000  # of a page that should stay below 15 MB
TINT = np.array([0.78, 0.9, 1.08])


def render_page(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    pictures = _Pictures()
    script, style = ((TEMPLATES / name).read_text() for name in ("report.js", "report.css"))
    cells = [cell for section in report.sections for table in section.tables for _, _, cell in table.each()]
    measured = {run_id for cell in cells if cell.role == "measured" for run_id in cell.run_ids}
    controls = {run_id for cell in cells if cell.role == "control" for run_id in cell.run_ids} - measured
    return environment.get_template("report.html").render(
        report=report,
        boards=leaderboards(report.runs, controls),
        runs={run.id: _details(run) for run in report.runs.values() if run.spec},
        figures_of=lambda table: draw_figures(table) if pictures.size < PICTURE_BYTES else None,
        uri=pictures.uri,
        describe=describe,
        made=time.strftime("%Y-%m-%d %H:%M %Z"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
    )


class _Pictures:
    size = 0

    def uri(self, picture: Image.Image | bytes) -> str:
        """SVG as it is; a grey picture tinted, with its white made clear so that it suits a dark page too."""
        if isinstance(picture, bytes):
            kind, content = "svg+xml", picture
        else:
            grey = np.asarray(picture, np.float32)[..., None]
            colour = np.concatenate([np.minimum(grey, 230) * TINT, np.clip((255 - grey) * 10, 0, 255)], 2)
            Image.fromarray(colour.astype(np.uint8)).save(
                buffer := io.BytesIO(), "WEBP", quality=70, alpha_quality=30, method=1
            )
            kind, content = "webp", buffer.getvalue()
        self.size += len(content) * 4 // 3
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _details(run: Run) -> dict[str, Any]:
    """What opens when a cell is clicked."""
    provenance, departures, history = run.latest.provenance, run.spec["departures"], run.history
    names = [prefix + name for name in run.spec["facts"]["headline"] for prefix in ("", "val_")]
    facts = {
        "Status": run.status + f": {run.cause}" * bool(run.cause),
        "Results": ", ".join(
            f"{name} {run.metrics[name]:.{describe(name).digits}f}" for name in names if name in run.metrics
        ),
        "Data": " ".join([*map(about_data, run.spec["data"].values()), *about_run(run)]),
        "Time": f"{run.seconds:.0f} s on {provenance['workers']} worker(s)" if run.done and provenance else "",
        **{key.title(): text for key, text in about_making(run).items()},
    }
    shown_epochs = history[:: math.ceil(len(history) / CURVE_POINTS) or 1]
    curves = {
        name: [epoch.get(name, math.nan) for epoch in shown_epochs] for name in (history[0] if len(history) > 1 else ())
    }
    return {
        "command": run.command,
        "facts": [[name, text] for name, text in facts.items() if text],
        "settings": [
            [k, shown(v), *([shown(departures[k])] if k in departures else [])] for k, v in run.config.items()
        ],
        "curves": [[name, [float(f"{v:.3g}") for v in values if math.isfinite(v)]] for name, values in curves.items()],
    }

"""The papers' pictures, remade from what the runs kept. Examples are taken in order, never chosen for their looks."""

from collections.abc import Mapping

import numpy as np
import torch
from PIL import Image

from orchestrator.api import Trained
from orchestrator.report.figure import Figure, Strip, first_runs
from orchestrator.report.likeness import likenesses
from orchestrator.report.tables import Table
from orchestrator.spec import Spec
from orchestrator.store.models import load_data
from orchestrator.store.runs import Run
from trainers.data import corrupt
from trainers.data.geometry import Grid
from trainers.data.inputs import Inputs, unpack
from trainers.data.sheets import picture_of, turning

MOST_STRIPS = 12
EXAMPLES = 8


def _runs_with(table: Table, output: str) -> list[tuple[str, Run, str, Mapping[str, np.ndarray]]]:
    found = ((label, run, judge, run.outputs()) for label, run, judge in first_runs(table)[: 2 * MOST_STRIPS])
    return [one for one in found if output in one[3]][:MOST_STRIPS]


def _inputs(run: Run) -> Inputs:
    return load_data(run.store, Spec(**run.spec), run.latest.provenance["skipped"])[1]


def _pictures(caption: str, grids: np.ndarray) -> list[tuple[str, Image.Image]]:
    return [(caption, picture_of(Grid(grid), 112)) for grid in grids]


def _figure(title: str, caption: str, strips: list[Strip]) -> list[Figure]:
    return [Figure(title, caption, strips=strips)] * bool(strips)


def samples(table: Table) -> list[Figure]:
    strips = []
    for label, run, judge, outputs in _runs_with(table, "samples"):
        inputs, drawn = _inputs(run), unpack(outputs["samples"][:6])
        nearest = inputs.grids(inputs.train[run.per_shape(judge)["nearest"][3:6]])
        turned = [(f"sample {at + 1}", turning(Grid(grid), 112)) for at, grid in enumerate(drawn)]
        neighbours = [(f"nearest to {at + 4}", picture) for at, (_, picture) in enumerate(_pictures("", nearest))]
        strips.append(Strip(label, _pictures("observed", inputs.grids(inputs.train[:3])) + turned + neighbours))
    caption = "Three training shapes, the first six samples, which turn under the mouse, and the training shapes"
    return _figure("Samples", f"{caption} nearest to the last three.", strips)


def repairs(table: Table) -> list[Figure]:
    figures = []
    for kind in ("recovered", "upscaled"):
        for label, run, _, outputs in _runs_with(table, kind):
            inputs, config = _inputs(run), run.config
            rows = inputs.test[:EXAMPLES]
            true, result = inputs.grids(rows), outputs[kind][np.searchsorted(inputs.held_out, rows)]
            if kind == "recovered":
                keys = [inputs.keys[row] for row in rows]
                given = true & ~corrupt.scored_hidden(true, keys, config["occlusion"], config["hidden_share"]).numpy()
            else:
                coarse = corrupt.coarsen(torch.from_numpy(true).float(), config["factor"], config["coarsening"])
                given = corrupt.nearest(coarse, config["factor"]).numpy() >= 0.5
            grids = {"original": true, "given": given, kind: result > 127 if kind == "recovered" else unpack(result)}
            strips = [Strip(name, _pictures("", some)) for name, some in grids.items()]
            figures += _figure(f"Before and after: {label}", "The first test shapes.", strips)
    return figures


def latents(table: Table) -> list[Figure]:
    paths: list[Strip] = []
    sums = []
    for label, run, _ in first_runs(table):
        trained = Trained(run, "z", None)
        if "interpolate" in trained.config.uses() and len(paths) < MOST_STRIPS:
            paths.append(Strip(label, _pictures("", np.array([one.voxels for one in trained.interpolate(0, 1)]))))
            terms = trained.decoded_arithmetic(2, 3, 4)
            sums.append(Strip(label, [(one.name.upper(), picture_of(Grid(one.voxels), 112)) for one in terms]))
    figures = _figure("Interpolation", "Straight lines between the latents of seeds 0 and 1.", paths)
    return figures + _figure("Arithmetic", "A, B and C are the latents of seeds 2, 3 and 4.", sums[:4])


def centres(table: Table) -> list[Figure]:
    runs = _runs_with(table, "centres")
    columns = [("true", one[3]["centres/true"]) for one in runs[:1]] + [(one[0], one[3]["centres"]) for one in runs]

    def picture(darkness: np.ndarray) -> Image.Image:
        pixels = (255 * (1 - darkness.mean(0).clip(0, 1))).astype(np.uint8)
        return Image.fromarray(pixels).resize((112, 112), Image.Resampling.NEAREST)

    count = min((len(views) for _, views in columns), default=0)
    strips = [Strip("", [(label, picture(views[at])) for label, views in columns]) for at in range(min(count, 4))]
    return _figure("Predicted centres", "The first test shapes, at the size that U draws.", strips)


def feature_arithmetic(table: Table) -> list[Figure]:
    strips = []
    varied = [run for _, run, _, outputs in _runs_with(table, "features") if outputs["features"].std(0).any()]
    for run in varied[:1]:
        trained = Trained(run, "z", None)
        shapes = [shape for shape in trained.gallery[0] if shape.split == "test"]
        for label in sorted({shape.label for shape in shapes}, key=str)[:3]:
            if len(terms := [shape.id for shape in shapes if shape.label == label][:3]) == 3:
                a, b, c = terms
                found = [match.id for match in trained.nearest_arithmetic(a, b, c, 6) if match.id not in terms][:3]
                captions = ["A", "B", "C", "nearest", "second", "third"]
                strips.append(Strip(label or "", list(zip(captions, likenesses(run, terms + found), strict=False))))
    return _figure(
        "Feature arithmetic", "The other shapes nearest to A − B + C, for a class's first test shapes.", strips
    )

"""The steps of `shapes report`."""

from pathlib import Path

from orchestrator.cli.console import print_json, show
from orchestrator.cli.files import write_files
from orchestrator.report.formats import WRITERS
from orchestrator.report.gather import Report, gather
from orchestrator.report.publish import refresh_page, write_tensorboard
from orchestrator.store.files import Store


def write_report(
    store: Store,
    sweeps: list[str],
    form: str,
    path: Path | None,
    figures: Path | None,
    curves: Path | None,
    as_json: bool,
) -> None:
    """A report is made again and again to the same place, so it replaces the file that is there."""
    report = gather(store, sweeps)
    if figures:
        from orchestrator.report.figures import figure_files

        write_files({figures / name: content for name, content in figure_files(report.sections)}, force=True)
    if curves:
        write_tensorboard(report.runs.values(), curves)
    if path:
        write_files(
            {(path := path / f"report.{form}" if path.is_dir() else path): _text(report, form).encode()}, force=True
        )
        place = str(path)
    elif form != "html":
        text = _text(report, form)
        print_json({"text": text}) if as_json and form != "json" else print(text, end="")
        return
    elif sweeps:
        store.write("selection.html", _text(report, form).encode())
        place = f"{store.location}/selection.html"
    else:
        place = refresh_page(store, always=True)
    print_json({"file": place}) if as_json else show(place)


def _text(report: Report, form: str) -> str:
    if form != "html":
        return WRITERS[form](report.sections, report.problems)
    from orchestrator.report.page import render_page

    return render_page(report)

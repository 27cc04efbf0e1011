"""The report that lives in the store, and the runs' curves for TensorBoard."""

from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from orchestrator.report.gather import gather
from orchestrator.store.files import Store
from orchestrator.store.plans import load_plans
from orchestrator.store.runs import Run
from trainers.data.cache import digest

PAGE = "report.html"


def refresh_page(store: Store, always: bool = False) -> str:
    """Write the page if the runs or plans have changed since it was last written. Returns where it is."""
    plans = [plan | {"time": 0} for plan in load_plans(store)[0]]
    stamp = digest([store.sizes("runs"), plans, metadata.version("shapes-lab")])
    if always or PAGE not in store.children("") or (store.find_json("report.json") or {}).get("stamp") != stamp:
        from orchestrator.report.page import render_page

        store.write(PAGE, render_page(gather(store)).encode())
        store.write_json("report.json", {"stamp": stamp})
    return f"{store.location}/{PAGE}"


def write_tensorboard(runs: Iterable[Run], folder: Path) -> None:
    """A folder for each run, with one event file that a later call replaces."""
    from tensorboardX import SummaryWriter

    for run in (run for run in runs if run.history):
        for old in (folder / run.id).glob("events.out.tfevents.*.shapes"):
            old.unlink()
        with SummaryWriter(str(folder / run.id), filename_suffix=".shapes", comet_config={"disabled": True}) as writer:
            for epoch, figures in enumerate(run.history, start=1):
                for name, value in figures.items():
                    writer.add_scalar(name, value, epoch)

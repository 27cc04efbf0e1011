"""The sentences that a reader needs beside the figures in order to trust them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from orchestrator.report.cells import Cell
from orchestrator.shown import shown
from orchestrator.store.runs import Record, Run
from trainers.data.benchmarks import BENCHMARKS

if TYPE_CHECKING:
    from orchestrator.report.tables import Table

LISTED = 4


def some(items: Iterable[str]) -> str:
    names = list(dict.fromkeys(items))
    return "; ".join(names[:LISTED]) + f"; and {len(names) - LISTED} more" * (len(names) > LISTED)


def about_data(data: Record) -> str:
    counts = data["counts"]
    train, test = counts.get("train", 0) + counts.get("val", 0), counts.get("test", 0)
    text = (
        f"{data['name']}: {train:,} training shapes ({counts.get('val', 0):,} of them for validation) and {test:,} test"
    )
    if data["synthetic"]:
        return f"{text}. These shapes are synthetic, so the results are compared with nothing."
    if benchmark := BENCHMARKS.get(data["benchmark"]):
        whole = (train, test) == (benchmark.train, benchmark.test)
        text += (
            f", all of {benchmark.title}"
            if whole
            else f", of {benchmark.title}'s {benchmark.train:,} and {benchmark.test:,}"
        )
    return " ".join([f"{text}.", *data["notes"]])


def about_sweep(plan: Record, cells: list[Cell], runs: Mapping[str, Run]) -> list[str]:
    used = {run.id: run for cell in cells for run in cell.runs}
    measured = list({run.id: run for cell in cells if cell.role == "measured" for run in cell.runs}.values())
    notes = [f"Data: {about_data(data)}" for data in {data["digest"]: data for data in plan["data"].values()}.values()]
    caveats = Counter(caveat for run in used.values() for caveat in run.spec["facts"]["caveats"])
    for note in (note for run in used.values() for note in about_run(run)):
        notes.append(f"For {caveats[note]} of {len(used)} runs: {note}" if 0 < caveats[note] < len(used) else note)
    for trainer in sorted({run.spec["trainer"] for run in used.values()}):
        codes = {
            code
            for run in used.values()
            if run.spec["trainer"] == trainer
            for code in run.latest.provenance.get("code", [])
        }
        if len(codes) > 1:
            notes.append(f"The {trainer} runs here were made by {len(codes)} different versions of its code.")
        notes += _departures(trainer, plan["preset"], [run for run in measured if run.spec["trainer"] == trainer])
    notes += [about_judge(runs[judge]) for judge in sorted(set(plan["judges"].values())) if judge in runs]
    return list(dict.fromkeys(filter(None, notes)))


def about_run(run: Run) -> list[str]:
    facts, skipped = run.spec["facts"], run.latest.provenance.get("skipped", {})
    notes = list(facts["caveats"])
    if facts["from_views"]:
        notes += [
            f"The views of {data['name']} were rendered from voxels."
            for data in run.spec["data"].values()
            if data["kind"] == "voxels"
        ]
    if skipped:
        notes.append(f"Skipped as bad, {len(skipped)} in all: {some(sorted(skipped.values()))}.")
    return notes


def about_making(run: Run) -> dict[str, str]:
    """The code, software and hardware behind a run; nothing for one that has not started."""
    if not (made := run.latest.provenance):
        return {}
    git = made["git"]
    commit = f", commit {git['commit'][:12]}" + " with uncommitted changes" * bool(git["diff"]) if git else ""
    lists = {key: ", ".join(f"{k} {v}" for k, v in made[key].items() if v) for key in ("versions", "hardware")}
    return {"code": " and ".join(made["code"]) + commit, **lists}


def about_judge(judge: Run) -> str:
    if "instance_accuracy" not in judge.metrics:
        return f"The judge, run {judge.id}, is {judge.status}."
    data = judge.spec["data"]["main"]
    return (
        f"Judge: run {judge.id}, a {data['classes']}-way voxel classifier trained on {data['name']}, "
        f"with {judge.metrics['instance_accuracy']:.1f}% test accuracy."
    )


def _departures(trainer: str, preset: str, runs: list[Run]) -> list[str]:
    """Each setting in which most of these runs depart from the paper. One that a table varies is in its headings."""
    found: dict[str, list[str]] = defaultdict(list)
    for run in runs:
        for key, paper in run.spec["departures"].items():
            found[key].append(f"{key}={shown(run.config[key])} ({shown(paper)})")
    usual = [max(texts, key=texts.count) for texts in found.values() if 2 * len(texts) > len(runs)]
    return [
        f"Departures of {trainer} ({preset}) from the paper, whose values are in brackets: {', '.join(usual)}."
    ] * bool(usual)


def about_table(table: "Table") -> list[str]:
    notes = [f"{heading.label}: {heading.note}" for heading in (*table.rows, *table.columns) if heading.note]
    if len(counts := table.seed_counts) == 1:
        notes.insert(0, "n = 1." if counts == {1} else f"Mean ± standard deviation over n = {min(counts)} seeds.")
    places: dict[str, list[str]] = defaultdict(list)
    for row, column, cell in table.each():
        if cell.why:
            places[cell.why].append(f"{row.label}, {column.label}")
    return notes + [f"{some(where)}: {why.removesuffix('.')}." for why, where in places.items()]

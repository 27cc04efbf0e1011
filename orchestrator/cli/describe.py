"""Runs in a terminal: one in full, several side by side, or many as a list."""

from collections.abc import Sequence

from orchestrator.cli.console import duration, out, plain_table, print_json, show, size
from orchestrator.report.escape import printable
from orchestrator.report.notes import about_data, about_making, about_run
from orchestrator.shown import shown
from orchestrator.store.runs import Run
from trainers.evaluation.metrics import PREFIXES, describe, with_readout


def figure(metrics: dict[str, float], name: str) -> str:
    return f"{metrics[name]:.{describe(name).digits}f}" if name in metrics else ""


def print_run(run: Run, as_json: bool, judge: str | None = None) -> None:
    provenance, scores = run.latest.provenance, run.scores(judge)
    if as_json:
        facts = {key: run.spec[key] for key in ("preset", "departures", "facts")} | {"notes": scores.get("notes", [])}
        print_json(
            run.to_json(judge) | facts | {"seconds": run.seconds, "provenance": provenance, "history": run.history}
        )
        return
    show(f"{run.id}  {run.status}" + f": {run.cause}" * bool(run.cause), "bold")
    show(run.command)
    if metrics := scores.get("metrics"):
        names = run.spec["facts"]["headline"]
        readouts = dict.fromkeys(name.partition("/")[2] for name in metrics)
        lines = (
            [f"{readout or 'result'}, {split}", *(figure(metrics, with_readout(prefix + n, readout)) for n in names)]
            for readout in readouts
            for split, prefix in (("test", ""), ("validation", PREFIXES[0]))
        )
        show()
        out.print(plain_table(["", *names], (line for line in lines if any(line[1:]))))
    departures = run.spec["departures"]
    settings = (
        f"{k}={shown(v)}" + (f" (paper: {shown(departures[k])})" if k in departures else "")
        for k, v in run.config.items()
    )
    rows = [["settings", ", ".join(settings)], *(["data", about_data(data)] for data in run.spec["data"].values())]
    rows += [["note", note] for note in (*about_run(run), *scores.get("notes", []))]
    if run.history:
        rows.append([f"epoch {len(run.history)}", ", ".join(f"{k} {v:.4g}" for k, v in run.history[-1].items())])
    if provenance:
        rows += map(list, about_making(run).items())
        rows.append(["took", f"{duration(run.seconds)} on {provenance['workers']} worker(s)"])
    show()
    out.print(plain_table(["", ""], [*rows, ["files", f"{run.store.location}/{run.latest.folder}"]]))
    if trace := (run.attempts[0].result.get("traceback") if run.attempts else None) or scores.get("traceback"):
        show(f"\n{trace}", "dim")


def differences(runs: Sequence[Run]) -> dict[str, list[object]]:
    """Each fact in which the runs are not all alike, with its value in each."""

    def facts(run: Run) -> dict[str, object]:
        provenance = run.latest.provenance
        data = {f"{role} data": f"{d['name']} ({d['digest'][:8]})" for role, d in run.spec["data"].items()}
        made = {key: provenance.get(key) for key in ("code", "workers")} | provenance.get("versions", {})
        shown_metrics = [prefix + name for name in run.spec["facts"]["headline"] for prefix in ("", PREFIXES[0])]
        metrics = {name: run.metrics.get(name) for name in shown_metrics}
        return (
            {key: run.spec[key] for key in ("trainer", "seed")}
            | {"status": run.status}
            | data
            | run.config
            | made
            | metrics
        )

    each = list(map(facts, runs))
    rows = {key: [found.get(key) for found in each] for found in each for key in found}
    return {key: values for key, values in rows.items() if any(value != values[0] for value in values)}


def print_differences(runs: Sequence[Run]) -> None:
    def text(value: object) -> str:
        return "" if value is None else f"{value:.5g}" if isinstance(value, float) else shown(value)

    out.print(plain_table(["", *(run.id for run in runs)], ([k, *map(text, v)] for k, v in differences(runs).items())))


def print_list(runs: Sequence[Run], metric: str | None) -> None:
    def row(run: Run) -> list[str]:
        if not run.spec:
            return [run.id, run.status, "", "", "", "", size(run.size)]
        name = metric or run.spec["facts"]["headline"][0]
        words = [run.spec["trainer"], run.spec["preset"], *run.spec["assignments"]]
        result = f"{name} {figure(run.metrics, name)}" if name in run.metrics else ""
        return [
            run.id,
            run.status,
            " ".join(words),
            run.spec["data"]["main"]["name"],
            str(run.spec["seed"]),
            result,
            size(run.size),
        ]

    headings = ["run", "status", "settings", "data", "seed", "result", "size"]
    # Plain columns: Rich takes seconds to lay out thousands of rows.
    rows = [headings, *map(row, runs)]
    widths = [min(max(map(len, column)), 60) for column in zip(*rows, strict=True)]
    print(printable("\n".join("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows)))

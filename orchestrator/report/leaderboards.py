"""Leaderboards: every configuration in the store, ranked among the controls and the published methods."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from orchestrator.report import notes
from orchestrator.report.cells import Cell, fill_cell
from orchestrator.report.evidence import mark_best
from orchestrator.report.published import published_results
from orchestrator.shown import assignments
from orchestrator.store.runs import Record, Run
from trainers.evaluation.metrics import CONTROLS, PUBLISHED_CONDITIONS, RANKED, describe

UNSTATED = "not stated"


@dataclass
class Entry:
    name: str
    detail: str
    cell: Cell
    validation: Cell | None = None
    labels: str = UNSTATED
    pretraining: str = UNSTATED
    trained_on_test: str = UNSTATED
    picked: bool = True  # the best of its family on the validation shapes; the others are shown on request


@dataclass
class Board:
    metric: str
    title: str
    notes: list[str]
    entries: list[Entry] = field(default_factory=list)


def leaderboards(runs: Mapping[str, Run], control_runs: set[str]) -> list[Board]:
    """One board for each question: the same metric, data, splits, judge and conditions."""
    found: dict[object, list[Entry]] = defaultdict(list)
    for seeds in _configurations(runs.values()):
        for entry in _entries(seeds, runs, control_runs):
            found[entry.cell.question].append(entry)
    boards = [_board(entries, runs) for entries in found.values()]
    return sorted(boards, key=lambda board: (RANKED.index(board.metric), board.title))


def _configurations(runs: Iterable[Run]) -> Iterator[list[list[Run]]]:
    """For each configuration its seeds, each with a run for every category that the configuration has."""
    groups: dict[str, dict[int, dict[str, Run]]] = defaultdict(lambda: defaultdict(dict))
    for run in runs:
        if run.spec and run.metrics and run.latest.result["status"] == "finished":
            config = {key: bool(value) if key == "category" else value for key, value in run.config.items()}
            config.pop("content", None)  # the files of another's method differ by seed and category
            key = repr([run.spec["trainer"], config, [data["digest"] for data in run.spec["data"].values()]])
            groups[key][run.spec["seed"]][run.config.get("category", "")] = run
    for by_seed in groups.values():
        widest = max((sorted(runs) for runs in by_seed.values()), key=len)
        yield [[runs[name] for name in widest] for _, runs in sorted(by_seed.items()) if sorted(runs) == widest]


def _entries(seeds: list[list[Run]], runs: Mapping[str, Run], control_runs: set[str]) -> Iterator[Entry]:
    first = seeds[0][0]
    spec, facts, ids = first.spec, first.spec["facts"], [[run.id for run in seed] for seed in seeds]
    for judge in first.judges:
        judges = {run_id: judge for seed in ids for run_id in seed}
        for name in first.scores(judge).get("metrics", {}):
            metric, _, readout = name.partition("/")
            if metric not in RANKED:
                continue
            control = readout in CONTROLS or first.id in control_runs or first.config["epochs"] == 0
            planned: Record = {
                "role": "control" if control else "measured",
                "readout": readout,
                "published": "",
                "why": "",
            }
            classes = sorted(set(first.per_shape(judge)["labels"].tolist())) if describe(metric).by_class else []
            cell = fill_cell(planned | {"metric": metric, "runs": ids, "classes": classes}, runs, judges)
            validation = fill_cell(planned | {"metric": f"val_{metric}", "runs": ids, "classes": []}, runs, judges)
            words = [text for text in spec["assignments"] if not text.startswith("category=")]
            words += [f"with {data['name']}" for role, data in spec["data"].items() if role != "main"]
            own = facts["name"] or f"{spec['trainer']} {spec['preset']}"
            if cell.values and readout in CONTROLS:
                yield Entry(CONTROLS[readout], "", cell, validation, "no", "none", "no")
            elif cell.values:
                yield Entry(
                    name=own + f", {readout.replace('_', ' ')}" * bool(readout),
                    detail="" if facts["name"] else " ".join([*words, *facts["caveats"]]),
                    cell=cell,
                    validation=validation,
                    labels=_answer(facts["uses_labels"]),
                    pretraining=facts["pretraining"] or "none",
                    trained_on_test=_answer(facts["trains_on_test"]),
                )


def _answer(fact: bool | None) -> str:
    return UNSTATED if fact is None else "yes" if fact else "no"


def _board(entries: list[Entry], runs: Mapping[str, Run]) -> Board:
    families: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        families[entry.name, entry.cell.role, entry.labels, entry.trained_on_test].append(entry)
    kept = []
    for family in families.values():
        best, *rest = sorted(family, key=lambda one: (one.validation.rank if one.validation else 0, len(one.detail)))
        if best.name in CONTROLS.values():  # every run gives the same
            rest = []
        elif rest:
            best.detail += f" (best of {len(family)} on validation)"
        for entry in rest:
            entry.picked = False
        kept += [best, *rest]
    mark_best(entry.cell for entry in kept if entry.picked)

    (run, judge), parts = kept[0].cell.seeds[0][0], kept[0].cell.seeds[0]
    metric, data, conditions = (
        kept[0].cell.metric.partition("/")[0],
        run.spec["data"]["main"],
        run.spec["facts"]["conditions"],
    )
    # Published samples were rated by another judge, and a published error is for the paper's own conditions.
    if not judge and not run.config.get("category") and conditions == PUBLISHED_CONDITIONS.get(metric, {}):
        for result in published_results().get((data["benchmark"], metric), []):
            labels, pretraining, on_test = (result[k] or UNSTATED for k in ("labels", "pretraining", "trained_on_test"))
            cell = Cell("published", metric, result["figure"])
            kept.append(Entry(result["name"], result["note"], cell, None, labels, pretraining, on_test))
    categories = [part.config["category"] for part, _ in parts if part.config.get("category")]
    scope = [f"{len(categories)} categories"] if len(categories) > 1 else categories
    title = f"{describe(metric).task} on {', '.join([data['name'], *scope, *assignments(conditions)])}"
    about = [notes.about_data(data), *([notes.about_judge(runs[judge])] if judge in runs else [])]
    about += ["The figure is the mean of the classes' own, as in the paper."] * describe(metric).by_class
    return Board(metric, title, about, sorted(kept, key=lambda entry: entry.cell.rank))

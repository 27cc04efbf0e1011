"""A sweep file and options to distinct runs and the table cells that they fill. Reads and writes nothing."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from orchestrator.methods import DEFAULT_PRESET, Values, find_method
from orchestrator.shown import assignments, shown
from orchestrator.spec import Spec, data_trait, make_spec
from orchestrator.sweepfile import Choice, Line, Sweep, Table
from trainers.data.dataset import Dataset
from trainers.errors import InputError, suggest
from trainers.evaluation.metrics import JUDGE, JUDGED, PUBLISHED_CONDITIONS, check_metric

MAX_RUNS = 10_000


@dataclass(frozen=True)
class Options:
    datasets: Mapping[str, Dataset]  # by the sweep's names for them, and perhaps `judge`; a missing name has no data
    preset: str = DEFAULT_PRESET
    seeds: int = 1
    overrides: Values = field(default_factory=dict)


@dataclass
class Plan:
    """`tables` is plain JSON, stored for the report: docs/store.md describes it."""

    name: str
    title: str = ""
    runs: dict[str, Spec] = field(default_factory=dict)
    judges: dict[str, str] = field(default_factory=dict)  # run -> the run that judges its samples
    searches: dict[str, str] = field(default_factory=dict)  # run -> the store folder of the search that it is in
    tables: list[Values] = field(default_factory=list)
    datasets: dict[str, Dataset] = field(default_factory=dict)  # by digest
    may_diverge: set[str] = field(default_factory=set)  # runs of a sweep that expects some to

    def add(self, trainer: str, values: Values, seed: int, data: Mapping[str, Dataset], options: Options) -> Spec:
        spec = make_spec(trainer, options.preset, values, seed, data)
        self.datasets |= {dataset.digest: dataset for dataset in data.values()}
        judged_on = options.datasets.get(JUDGE, data["main"])
        if JUDGED in spec.facts["headline"] and len(judged_on.classes) > 1:
            judge = self.add(JUDGE, {}, 0, {"main": judged_on}, Options({}))
            self.judges[spec.id] = judge.id
        return self.runs.setdefault(spec.id, spec)


def merge_plans(plans: list[Plan]) -> Plan:
    """All their runs, each once, without the tables."""
    whole = Plan("")
    for plan in plans:
        for name in ("runs", "judges", "searches", "datasets", "may_diverge"):
            getattr(whole, name).update(getattr(plan, name))
    return whole


def data_names(sweep: Sweep) -> dict[str, str]:
    return {"data": sweep.data} if isinstance(sweep.data, str) else sweep.data


def plan_sweep(name: str, sweep: Sweep, options: Options) -> Plan:
    planner = _Planner(sweep, options, Plan(name, sweep.title or name))
    tables = [*sweep.tables]
    if sweep.grid or not (tables or sweep.search):
        rows = [Line(label=label, cell=label) for label in sweep.cells if not sweep.tables]
        tables.append(planner.table_of(name, rows + [Line(grid=sweep.grid)] * bool(sweep.grid or not rows)))
    planner.plan.tables = [planner.table(table) for table in tables]
    return planner.plan


def plan_trials(name: str, sweep: Sweep, options: Options, trials: list[Values], folder: str) -> Plan:
    """A search's plan, once the settings of its trials are known."""
    assert sweep.search
    plan = plan_sweep(name, sweep, options)
    planner = _Planner(sweep, options, plan)
    planner.refuse_overrides(sweep.search.ranges)
    rows = [Line(label=", ".join(assignments(t)), set={key: shown(v) for key, v in t.items()}) for t in trials]
    metric = sweep.search.metric
    check_metric(metric)
    columns = [Line(label=name, metric=name) for name in (metric, metric.removeprefix("val_"))]
    if rows:
        table = planner.table(Table(name=name, title=sweep.title, rows=rows, columns=columns))
        plan.tables.append(table | {"ranked": True})
        plan.searches = {row[0]["runs"][0][0]: folder for row in table["cells"]}  # the first seed decides
    return plan


@dataclass
class _Planner:
    sweep: Sweep
    options: Options
    plan: Plan
    cells: int = 0
    known: dict[str, str] = field(default_factory=dict)  # a request for a run -> its id

    def table_of(self, name: str, rows: list[Line]) -> Table:
        """The table of a sweep file that describes none: its cells and grid against the trainer's main metrics."""
        method = find_method(self.sweep.trainer)
        first = next(self.expand(rows[0], Choice()))
        values = self.settings(self.merge(first), first.role, "")
        headline = method.config(method.resolve(self.options.preset, values)).headline()
        metrics = [f"val_{metric}" for metric in headline[:1]] + list(headline)
        return Table(
            name=name,
            title=self.sweep.title,
            rows=rows,
            columns=[Line(label=m, metric=m) for m in metrics],
            figures=["learning-curves"],
        )

    def table(self, table: Table) -> Values:
        controls = [line.model_copy(update={"role": "control"}) for line in table.controls]
        rows, columns = (
            [expanded for line in lines for expanded in self.expand(line, table)]
            for lines in (table.rows, [*table.columns, *controls])
        )
        self.count(len(rows) * len(columns))
        cells = [[self.cell(table, rows, columns, i, j) for j in range(len(columns))] for i in range(len(rows))]
        planned: Values = {"name": table.name, "title": table.title or table.name, "note": table.note, "cells": cells}
        planned |= {
            "rows": [self.heading(table, x) for x in rows],
            "columns": [self.heading(table, x) for x in columns],
        }
        row_names, column_names = (
            [line.name or heading["label"] for line, heading in zip(lines, planned[axis], strict=True)]
            for lines, axis in ((rows, "rows"), (columns, "columns"))
        )

        def place(row: str, column: str) -> list[int]:
            return [_index(row, row_names), _index(column, column_names)]

        claims = [
            vars(c) | {"better": place(*c.better), "than": [place(*cell) for cell in c.than]} for c in table.claims
        ]
        return planned | {"claims": claims, "figures": table.figures}

    def count(self, cells: int) -> None:
        self.cells += cells
        if self.cells > 20 * MAX_RUNS or len(self.plan.runs) > MAX_RUNS:
            raise InputError(f"this sweep has more than {MAX_RUNS:,} runs, which is the limit. Split it.")

    def refuse_overrides(self, varied: Mapping[str, Any]) -> None:
        if clash := varied.keys() & self.options.overrides.keys():
            raise InputError(f"--set {min(clash)} clashes with this sweep, which varies it. Edit a copy of the sweep.")

    def expand(self, line: Line, table: Choice) -> Iterator[Line]:
        """One line for each point of a grid, where a key such as `views, neighbours` takes its values in pairs."""
        grid = dict(line.grid)
        if line.each:
            dataset = self.options.datasets.get(self.merge(table, line).data)
            grid[line.each] = list(dataset.classes or [""]) if dataset else []
        if math.prod(map(len, grid.values())) * self.options.seeds > MAX_RUNS:
            self.count(20 * MAX_RUNS + 1)
        if empty := [key for key, values in line.grid.items() if not values]:
            raise InputError(f"the grid gives no values for {empty[0]}.")
        for point in itertools.product(*grid.values()):
            chosen: Values = {}
            for keys, value in zip(grid, point, strict=True):
                names = [key.strip() for key in keys.split(",")]
                if len(names) > 1 and (isinstance(value, str) or len(value) != len(names)):
                    raise InputError(f"the grid's '{keys}' needs {len(names)} values at a time, not {value}.")
                chosen |= zip(names, value if len(names) > 1 else [value], strict=True)
            label = line.label or (chosen[line.each] or "all" if line.each else ", ".join(assignments(chosen)))
            within = chosen.pop("class") if line.each == "class" else line.within
            yield line.model_copy(update={"set": line.set | chosen, "label": label or "base", "within": within})

    def merge(self, *choices: Choice) -> Choice:
        merged: Values = {"trainer": self.sweep.trainer, "data": next(iter(data_names(self.sweep))), "set": {}}
        for choice in choices:
            if choice.cell and choice.cell not in self.sweep.cells:
                raise InputError(f"the sweep has no cell '{choice.cell}'. {suggest(choice.cell, self.sweep.cells)}")
            values = merged["set"] | self.sweep.cells.get(choice.cell, {}) | choice.set
            merged |= {key: value for key in Choice.model_fields if (value := getattr(choice, key))} | {"set": values}
        for name in {merged["data"], merged.get("extra") or merged["data"]} - data_names(self.sweep).keys():
            raise InputError(f"the sweep names no data '{name}'. {suggest(name, data_names(self.sweep))}")
        return Choice.model_construct(**merged)

    def settings(self, choice: Choice, role: str, trait: str) -> Values:
        """The sweep's base, then --set, then the cell's own. A control may override --set; other cells refuse it."""
        method = find_method(choice.trainer)
        if role == "measured":
            self.refuse_overrides(choice.set | choice.scale | ({choice.over: ""} if choice.over else {}))
        shared = self.sweep.base | self.options.overrides
        if choice.trainer != self.sweep.trainer:
            shared = {key: value for key, value in shared.items() if key in method.fields}
        values: Values = shared | choice.set
        for key, factor in choice.scale.items():
            whole = method.typed(key, method.sourced(self.options.preset, values, trait).get(key, (0,))[0])
            if not isinstance(whole, int | float):
                raise InputError(f"{key} is not a number, so it cannot be scaled.")
            values[key] = round(whole * factor) if isinstance(whole, int) else whole * factor
        return values

    def cell(self, table: Table, rows: list[Line], columns: list[Line], i: int, j: int) -> Values:
        row, column = rows[i], columns[j]
        choice = self.merge(table, row, column)
        if not choice.metric:
            raise InputError(f"table {table.name} gives no metric for row '{row.label}', column '{column.label}'.")
        check_metric(choice.metric)
        role = next(role for role in ("published", "control", "measured") if role in (row.role, column.role))
        names = {"main": choice.data} | ({"extra": choice.extra} if choice.extra else {})
        main = self.options.datasets.get(choice.data)
        figure = published_figure(row, column.label, j) or published_figure(column, row.label, i)
        real = main.benchmark == choice.data if main else not any(d.synthetic for d in self.options.datasets.values())
        cell: Values = {"role": role, "metric": choice.metric, "readout": choice.readout, "data": choice.data}
        cell |= {"published": figure if real and role != "control" else "", "runs": [], "classes": [], "why": ""}
        if role == "published":
            return cell
        if missing := [name for name in names.values() if name not in self.options.datasets]:
            return cell | {"why": "no data: add " + " ".join(f"--data {name}=PATH" for name in missing)}
        assert main
        data = {role: self.options.datasets[name] for role, name in names.items()}
        if choice.extra and data["extra"].benchmark != choice.extra:
            cell["published"] = ""
        values = self.settings(choice, role, data_trait(main))
        if conditions := PUBLISHED_CONDITIONS.get(choice.metric):
            ours = find_method(choice.trainer).resolve(self.options.preset, values, data_trait(main))
            cell["published"] *= all(ours.get(key) == value for key, value in conditions.items())
        parts = [values | {"category": name} for name in main.classes] if choice.over == "category" else []
        parts = parts or [values]
        cell["classes"] = main.classes if choice.over == "class" else [choice.within] * bool(choice.within)
        self.count(len(parts) * self.options.seeds)
        cell["runs"] = [[self.run(choice, part, seed, data) for part in parts] for seed in range(self.options.seeds)]
        return cell

    def run(self, choice: Choice, values: Values, seed: int, data: Mapping[str, Dataset]) -> str:
        request = repr([choice.trainer, values, seed, choice.data, choice.extra])
        if request not in self.known:
            self.known[request] = self.plan.add(choice.trainer, values, seed, data, self.options).id
            self.plan.may_diverge |= {self.known[request]} if self.sweep.expects_divergence else set()
            self.count(0)
        return self.known[request]

    def heading(self, table: Table, line: Line) -> Values:
        """`{setting}` in a label becomes its value, and a scaled one is followed by what it is in the paper."""
        choice, label = self.merge(table, line), line.label
        if line.role != "published" and "{" in label:
            method, main = find_method(choice.trainer), self.options.datasets.get(choice.data)
            trait = data_trait(main) if main else ""
            ours = method.sourced(self.options.preset, self.settings(choice, line.role, trait), trait)
            label = re.sub(r"\{(\w+)\}", lambda found: shown(ours.get(found[1], [found[0]])[0]), label)
            paper = method.paper({key: value for key, (value, _) in ours.items()})
            theirs = {key: paper[key][0] * factor for key, factor in line.scale.items() if key in paper}
            if any(value != ours[key][0] for key, value in theirs.items()):
                label += f" (paper: {', '.join(map(shown, theirs.values()))})"
        return {"label": label, "role": line.role, "labels": line.labels, "note": line.note}


def _index(label: str, labels: list[str]) -> int:
    if label not in labels:
        raise InputError(f"a claim names '{label}', which is no row or column. {suggest(label, labels)}")
    return labels.index(label)


def published_figure(line: Line, label: str, index: int) -> str:
    figures = line.published
    figure = figures.get(label, "") if isinstance(figures, dict) else "".join(figures[index : index + 1])
    if not re.fullmatch(r"-?|-?[\d.]*\d( ?± ?[\d.]*\d)?", figure):
        raise InputError(f"the published figure '{figure}' of '{line.label}' is not a number. Write - for none.")
    return figure if figure != "-" else ""

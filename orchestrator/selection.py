"""Choosing and ordering the store's runs by their settings and results."""

import contextlib
from collections.abc import Mapping
from typing import Any

from orchestrator.shown import shown
from orchestrator.store.files import Store
from orchestrator.store.plans import load_plans, run_ids
from orchestrator.store.runs import Run, load_runs
from trainers.errors import InputError, suggest
from trainers.evaluation.metrics import METRICS, describe, plain


def select_runs(store: Store, where: Mapping[str, str], sort: str | None = None) -> list[Run]:
    """Oldest first, unless sorted."""
    runs = sorted(load_runs(store).values(), key=lambda run: (run.latest.result.get("ended", float("inf")), run.id))
    facts = {run.id: _facts(run) for run in runs}
    known = {key for found in facts.values() for key in found}
    for key in [*(key for key in where if key != "sweep"), *filter(None, [sort])]:
        if runs and key not in known:
            raise InputError(f"no run has '{key}'. {suggest(key, known)}")
    for key, wanted in where.items():
        if key == "sweep":
            ids = set().union(*(run_ids(plan) for plan in load_plans(store)[0] if plan["name"] == wanted))
            runs = [run for run in runs if run.id in ids]
        else:
            runs = [run for run in runs if key in facts[run.id] and _equal(facts[run.id][key], wanted)]
    if not sort:
        return runs
    descending = describe(sort).higher_is_better if plain(sort) in METRICS else sort == "size"
    ranked = sorted(
        (run for run in runs if sort in facts[run.id]), key=lambda run: facts[run.id][sort], reverse=descending
    )
    return ranked + [run for run in runs if sort not in facts[run.id]]


def _facts(run: Run) -> dict[str, Any]:
    spec = {key: run.spec[key] for key in ("trainer", "preset", "seed") if run.spec}
    data = {"data": run.spec["data"]["main"]["name"]} if run.spec else {}
    return run.config | run.metrics | spec | data | {"status": run.status, "size": run.size, "seconds": run.seconds}


def _equal(value: Any, text: str) -> bool:
    with contextlib.suppress(ValueError):
        if type(value) in (int, float):
            return value == float(text)
    return shown(value) == text

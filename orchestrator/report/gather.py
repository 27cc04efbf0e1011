"""Everything that a report is made from, read from the store alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.report.notes import some
from orchestrator.report.tables import Section, build_section
from orchestrator.shown import assignments
from orchestrator.store.files import Store
from orchestrator.store.plans import load_plans, run_ids
from orchestrator.store.runs import Run, load_runs
from trainers.errors import InputError, suggest


@dataclass(frozen=True)
class Report:
    sections: list[Section]
    runs: dict[str, Run]
    problems: list[str]  # what is missing from the store as a whole


def gather(store: Store, sweeps: Sequence[str] = ()) -> Report:
    """The named sweeps, or else all that the store has."""
    plans, damaged = load_plans(store)
    known = {plan["name"] for plan in plans}
    wanted = [name if name in known else Path(name).stem for name in sweeps]
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(f"no sweep '{unknown[0]}' has run in {store.location}. {suggest(unknown[0], known)}")
    plans = [plan for plan in plans if plan["name"] in wanted or not wanted]
    runs = load_runs(store, set().union(*(run_ids(p) | set(p["judges"].values()) for p in plans)) if wanted else None)
    sections = [build_section(plan, runs) for plan in plans]
    repeats = Counter(plan["name"] for plan in plans)
    for plan, section in zip(plans, sections, strict=True):
        if repeats[plan["name"]] > 1:
            data = dict.fromkeys(data["name"] for data in plan["data"].values())
            section.variant = f" ({', '.join([*data, plan['preset'], *assignments(plan['set'])])})"
            section.title += section.variant
    problems = [f"{name} in the store is damaged, so its sweep is missing here. Repeat that sweep." for name in damaged]
    if not plans:
        problems.append("No sweep has run in this store. Start with: shapes sweep vipgan-ablation")
    for status in ("running", "interrupted", "failed"):
        if ids := sorted(run.id for run in runs.values() if run.status == status):
            problems.append(f"{len(ids)} of {len(runs)} runs are {status}: {some(ids)}.")
    return Report(sections, runs, problems)

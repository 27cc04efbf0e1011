"""Each sweep's resolved plan, which is all that a report needs beside the runs."""

import time
from typing import Any

from orchestrator.store.files import Store
from trainers.data.cache import digest

Record = dict[str, Any]


def run_ids(plan: Record) -> set[str]:
    cells = (cell for table in plan["tables"] for row in table["cells"] for cell in row)
    return {run_id for cell in cells for seed in cell["runs"] for run_id in seed}


def save_plan(store: Store, plan: Record) -> None:
    """One plan for each sweep, data, preset and --set. Asking for fewer seeds than before loses none."""
    variant = [plan["name"], {name: data["digest"] for name, data in plan["data"].items()}, plan["preset"], plan["set"]]
    path = f"plans/{digest(variant)[:16]}.json"
    old = store.find_json(path)
    if not (old and old["seeds"] > plan["seeds"] and run_ids(old) >= run_ids(plan)):
        store.write_json(path, plan | {"time": time.time()})


def load_plans(store: Store) -> tuple[list[Record], list[str]]:
    """The plans, and the names of the files that are damaged."""
    found = {name: store.find_json(name) for name in sorted(store.sizes("plans"))}
    plans = sorted(filter(None, found.values()), key=lambda plan: (plan["name"], plan["time"]))
    return plans, [name for name, plan in found.items() if not plan]

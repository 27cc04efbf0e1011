"""Reading runs: what their attempts left in the store, and what that makes of each run."""

import io
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from orchestrator.store.files import DamagedError, Store
from orchestrator.store.heartbeat import is_alive
from trainers.errors import InputError

if TYPE_CHECKING:
    import numpy as np

Record = dict[str, Any]
DONE = ("finished", "diverged", "stopped")


@dataclass
class Attempt:
    """One process's go at a run, in a folder that no other writes to."""

    store: Store
    folder: str
    sizes: dict[str, int]

    def record(self, name: str) -> Record:
        return (self.store.find_json(f"{self.folder}/{name}") if name in self.sizes else None) or {}

    @cached_property
    def provenance(self) -> Record:
        return self.record("attempt.json")

    @cached_property
    def result(self) -> Record:
        return self.record("result.json")

    @cached_property
    def alive(self) -> bool:
        return is_alive(self.record("heartbeat.json"))

    @property
    def whole(self) -> bool:
        return all(self.sizes.get(name) == file["size"] for name, file in self.result.get("files", {}).items())

    @property
    def checkpoints(self) -> list[str]:
        """Newest first, without their endings."""
        return sorted((n[:-5] for n in self.sizes if n.startswith("checkpoint-") and n.endswith(".json")), reverse=True)

    def file(self, name: str) -> bytes:
        return self.store.read(f"{self.folder}/{name}", self.result["files"][name]["sha256"])


@dataclass
class Run:
    store: Store
    id: str
    spec: Record  # the fields of `Spec`; empty if run.json is damaged
    attempts: list[Attempt]  # newest first
    size: int

    @cached_property
    def done(self) -> Attempt | None:
        """The newest attempt that trained to an end. A rerun leaves the old one in force until it has done so too."""
        return next((a for a in self.attempts if a.result.get("status") in DONE and a.whole), None)

    @property
    def latest(self) -> Attempt:
        """The attempt that speaks for the run."""
        return self.done or (self.attempts[0] if self.attempts else Attempt(self.store, "", {}))

    @cached_property
    def _scorings(self) -> dict[str, Record]:
        done = self.done or Attempt(self.store, "", {})
        names = [name for name in done.sizes if name.startswith("scores") and name.endswith(".json")]
        return {record["judge"]: record for record in map(done.record, names) if record}

    def scores(self, judge: str | None = None) -> Record:
        """By that judge ('' for none), or else the newest."""
        if judge is not None:
            return self._scorings.get(judge, {})
        return max(self._scorings.values(), key=lambda record: record["time"], default={})

    @property
    def metrics(self) -> dict[str, float]:
        return self.scores().get("metrics", {})

    @cached_property
    def _state(self) -> tuple[str, str]:
        if any(attempt.alive for attempt in self.attempts):
            return "running", ""
        result = self.latest.result
        if not self.spec or not self.latest.whole or (not result and "result.json" in self.latest.sizes):
            return "failed", "its files in the store are damaged"
        if result.get("status") in ("finished", "stopped") and "metrics" not in self.scores():
            return ("failed", f"in scoring: {self.scores()['error']}") if self.scores() else ("interrupted", "")
        return result.get("status", "interrupted"), result.get("cause") or ""

    @property
    def status(self) -> str:
        return self._state[0]

    @property
    def cause(self) -> str:
        return self._state[1]

    @property
    def config(self) -> Record:
        return self.spec.get("config", {})

    @property
    def history(self) -> list[dict[str, float]]:
        """The logged figures, epoch by epoch."""
        return (self.latest.record("history.json") or self.latest.record("progress.json")).get("history", [])

    @property
    def seconds(self) -> float:
        """Of training, with the attempts that it resumed from."""
        return self.latest.result.get("seconds", 0.0)

    def outputs(self) -> "Mapping[str, np.ndarray]":
        if not self.done or "outputs.npz" not in self.done.result["files"]:
            raise InputError(f"run {self.id} has no results: it is {self.status}.")
        return load_arrays(self.done.file("outputs.npz"))

    def per_shape(self, judge: str | None = None) -> "Mapping[str, np.ndarray]":
        scores = self.scores(judge)
        return _scored_arrays(self.store, f"{self.latest.folder}/{scores['file']}", scores["sha256"])

    @property
    def judges(self) -> list[str]:
        return list(self._scorings)

    @property
    def command(self) -> str:
        """The command that repeats this run."""
        if command := self.latest.provenance.get("command"):  # a result that other code made, and we only scored
            return command
        words = [
            "shapes",
            "train",
            self.spec["trainer"],
            "--preset",
            self.spec["preset"],
            "--seed",
            str(self.spec["seed"]),
        ]
        for role, data in self.spec["data"].items():
            source = data["name"] if data["synthetic"] or data["name"] == data["benchmark"] else data["location"]
            words += ["--data", source if role == "main" else f"{role}={source}"]
        words += ["--up", "y"] * (self.spec["data"]["main"]["up"] == "y")
        words += [word for text in self.spec["assignments"] for word in ("--set", text)]
        return shlex.join(words + ["--skip-bad"] * bool(self.latest.provenance.get("skipped")))

    def to_json(self, judge: str | None = None) -> Record:
        metrics = self.scores(judge).get("metrics", {})
        brief = {"id": self.id, "status": self.status, "config": self.config, "metrics": metrics}
        return brief | {key: self.spec.get(key) for key in ("trainer", "seed", "data")} | {"cause": self.cause or None}


@lru_cache(maxsize=64)
def _scored_arrays(store: Store, name: str, sha256: str) -> "Mapping[str, np.ndarray]":
    return load_arrays(store.read(name, sha256))


def load_arrays(content: bytes) -> "Mapping[str, np.ndarray]":
    """Each array is unpacked when it is asked for."""
    import numpy as np

    return np.load(io.BytesIO(content), allow_pickle=False)


def save_arrays(arrays: "dict[str, np.ndarray]") -> bytes:
    import numpy as np

    buffer = io.BytesIO()
    grids = any(values.dtype == np.uint8 for values in arrays.values())  # these shrink a hundredfold; floats do not
    (np.savez_compressed if grids else np.savez)(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def load_runs(store: Store, ids: Iterable[str] | None = None) -> dict[str, Run]:
    """All of the store's runs, or those of `ids` that it has."""
    sizes: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for folder in ["runs"] if ids is None else [f"runs/{run_id}" for run_id in ids]:
        for path, size in store.sizes(folder).items():
            _, run_id, *rest = path.split("/")
            if rest:
                sizes[run_id]["/".join(rest[:-1])][rest[-1]] = size
    runs = {}
    for run_id, folders in sizes.items():
        names = sorted(filter(None, folders), reverse=True)
        attempts = [Attempt(store, f"runs/{run_id}/{name}", folders[name]) for name in names]
        size = sum(sum(files.values()) for files in folders.values())
        runs[run_id] = Run(store, run_id, store.find_json(f"runs/{run_id}/run.json") or {}, attempts, size)
    return runs


def load_run(store: Store, run_id: str) -> Run:
    """A run that has not started has no attempts."""
    return load_runs(store, [run_id]).get(run_id) or Run(store, run_id, {}, [], 0)


def find_run(store: Store, prefix: str) -> Run:
    found = [name for name in store.children("runs") if name.startswith(prefix.lower())]
    if not found or not prefix:
        raise InputError(f"no run starts with '{prefix}' in {store.location}. `shapes runs` lists them.")
    if len(found) > 1:
        raise InputError(
            f"{len(found)} runs start with '{prefix}', such as {found[0]} and {found[1]}. Type more of it."
        )
    run = load_run(store, found[0])
    if not run.spec:
        raise DamagedError(f"run {run.id} is damaged: its run.json cannot be read. Repeat the command that made it.")
    return run

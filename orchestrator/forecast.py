"""How much time and memory runs will take, judged by the most similar runs that the store has finished."""

import heapq
from collections.abc import Sequence

from orchestrator.resources import Share
from orchestrator.spec import Spec
from orchestrator.store.files import Store
from orchestrator.store.runs import Run, load_runs
from trainers.errors import InputError

THREADS_GAIN = 0.6  # n threads are about n to this power times as fast as one
START_UP = 12.0  # seconds for Ray and its workers' imports
MOST_COMPARED = 200  # of each trainer's runs, the newest


class Forecast:
    def __init__(self, store: Store) -> None:
        finished = [
            run for run in load_runs(store).values() if run.spec and run.latest.result.get("status") == "finished"
        ]
        self.earlier: dict[str, list[Run]] = {}
        for run in sorted(finished, key=lambda run: -run.latest.result["ended"]):
            self.earlier.setdefault(run.spec["trainer"], []).append(run)

    def _most_like(self, spec: Spec) -> Run | None:
        def distance(run: Run) -> tuple[bool, bool, int]:
            other_task = run.spec["facts"]["headline"] != spec.facts["headline"]
            untrained = bool(run.config["epochs"]) != bool(spec.config["epochs"])
            settings = sum(run.config.get(key) != value for key, value in spec.config.items())
            return untrained, other_task, settings + 3 * (run.spec["data"] != spec.data)

        return min(self.earlier.get(spec.trainer, [])[:MOST_COMPARED], key=distance, default=None)

    def memory(self, specs: Sequence[Spec]) -> float | None:
        """The bytes that a worker needs for the largest; none if nothing was measured on that trainer and data."""
        peaks = []
        for trainer, data in {(spec.trainer, spec.data["main"]["digest"]) for spec in specs}:
            same = [run for run in self.earlier.get(trainer, []) if run.spec["data"]["main"]["digest"] == data]
            presets = {spec.preset for spec in specs if spec.trainer == trainer}
            peaks += [run.latest.result.get("memory", 0) for run in same if run.spec["preset"] in presets]
        return max(peaks, default=0) or None

    def unknown(self, specs: Sequence[Spec]) -> list[str]:
        """The trainers that have not finished a run yet."""
        return sorted({spec.trainer for spec in specs} - self.earlier.keys())

    def seconds(self, specs: Sequence[Spec], share: Share, workers: int) -> float:
        """Until the last ends, if each starts when a place is free."""
        places = [START_UP] * share.runs_at_once
        for spec in specs:
            heapq.heapreplace(places, places[0] + self._on_one_core(spec) / (share.cpus * workers) ** THREADS_GAIN)
        return max(places)

    def _on_one_core(self, spec: Spec) -> float:
        if not (run := self._most_like(spec)):
            return 0
        made = run.latest.provenance
        try:
            ratio = _cost(spec) / max(_cost(Spec(**run.spec)), 1)
        except InputError:  # the trainer's settings have changed since
            ratio = 1
        training = run.seconds * (made["hardware"]["threads"] * made["workers"]) ** THREADS_GAIN * ratio
        return training + run.scores().get("seconds", 0)


def _cost(spec: Spec) -> float:
    counts = [data["counts"] for data in spec.data.values()]
    train, everything = sum(one.get("train", 0) for one in counts), sum(sum(one.values()) for one in counts)
    return spec.settings.cost(train, everything)

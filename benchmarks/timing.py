"""Timing two ways of doing the same work in turns, and the ratio that comes of it."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

Work = Callable[[], object]


@dataclass(frozen=True)
class Ratio:
    key: str  # in build/bench.json; a key with a colon is a detail of the one before the colon
    work: str
    baseline: str
    theirs: list[float]  # seconds
    ours: list[float]
    remark: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.theirs) / statistics.median(self.ours)

    def __str__(self) -> str:
        times = " | ".join(f"{statistics.median(seconds):.3g} s" for seconds in (self.theirs, self.ours))
        spread = f"{min(self.theirs) / max(self.ours):.2f}–{max(self.theirs) / min(self.ours):.2f}"
        return f"| {self.work} | {self.baseline} | {times} | {self.median:.2f}× ({spread}) | {self.remark} |"


def seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def fastest(candidates: Mapping[str, Work]) -> str:
    """By the faster of two calls after one for warming up."""
    return min(candidates, key=lambda name: min([seconds(candidates[name]) for _ in range(3)][1:]))


def in_turns(theirs: Work, ours: Work, repeats: int = 3) -> tuple[list[float], list[float]]:
    """Both are to be warm already."""
    pairs = [(seconds(theirs), seconds(ours)) for _ in range(repeats)]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]

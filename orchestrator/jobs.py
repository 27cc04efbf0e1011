"""What is left to do for each planned run, given the store and the present code."""

from dataclasses import dataclass, field
from typing import Literal

from orchestrator.fingerprint import fingerprint
from orchestrator.methods import find_method
from orchestrator.spec import Spec
from orchestrator.store.runs import Attempt, Run
from trainers.data.cache import digest

Policy = Literal["ask", "reuse", "rerun"]  # for results and checkpoints that other code made


def training_code(trainer: str) -> str:
    return digest([find_method(trainer).code, fingerprint("trainers.data.prepare")])[:12]


def scoring_code() -> str:
    return fingerprint("trainers.evaluation.score")


@dataclass(frozen=True)
class Job:
    spec: Spec
    judge: str = ""  # the run that judges this one's samples
    policy: Policy = "ask"
    git: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # a bad shape's key, or else its file -> file and cause
    search: str = ""  # the store folder of the search that may stop this run early

    def is_foreign(self, attempt: Attempt) -> bool:
        """Whether other code had a hand in this attempt, also through a checkpoint that it resumed."""
        return attempt.provenance.get("code") != [training_code(self.spec.trainer)]

    def meets_foreign_work(self, run: Run) -> bool:
        if run.done:
            return self.is_foreign(run.done)
        return any(map(self.is_foreign, [attempt for attempt in run.attempts if attempt.checkpoints][:1]))

    def resumable(self, run: Run) -> list[Attempt]:
        attempts = [attempt for attempt in run.attempts if attempt.checkpoints]
        return [attempt for attempt in attempts if self.policy == "reuse" or not self.is_foreign(attempt)]

    def next_step(self, run: Run, judge: Run | None) -> Literal["train", "score", "nothing"]:
        if not run.done or (self.policy != "reuse" and self.is_foreign(run.done)):
            return "train"
        scores, judged_by = run.scores(self.judge), judge.latest.folder if judge else ""
        current = "metrics" in scores and (scores["code"], scores["judged_by"]) == (scoring_code(), judged_by)
        return "nothing" if current or run.done.result["status"] == "diverged" else "score"

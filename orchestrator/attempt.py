"""Carrying out a job: claim the run, train it, score it, and record what happened. Knows nothing of Ray."""

import contextlib
import time
import traceback
from collections.abc import Callable
from typing import Any

import safetensors.torch
import torch

from orchestrator import provenance, search
from orchestrator.jobs import Job, scoring_code, training_code
from orchestrator.machine import peak_memory
from orchestrator.methods import find_method
from orchestrator.store import checkpoints
from orchestrator.store.claim import claim
from orchestrator.store.files import Store
from orchestrator.store.models import load_data, load_judge
from orchestrator.store.runs import Run, load_run, save_arrays
from trainers import loop
from trainers.data.dataset import Dataset
from trainers.data.inputs import Inputs
from trainers.distributed import Worker
from trainers.errors import InputError
from trainers.evaluation.score import score

Launch = Callable[[Store, Job, str], None]  # runs `train_on_worker` on every worker


def carry_out(store: Store, job: Job, launch: Launch) -> None:
    """Errors in the trainer or the scoring are recorded and not raised, so that nothing retries them."""
    with claim(store, job.spec.id) as folder:
        judge = load_run(store, job.judge) if job.judge else None
        if job.next_step(load_run(store, job.spec.id), judge) == "train":
            try:
                launch(store, job, folder)
            except Exception as error:
                record_failure(store, folder, error)
                return
        if job.next_step(run := load_run(store, job.spec.id), judge) == "score":
            score_run(run, job, judge)
            checkpoints.prune(run, keep=0)  # if the attempt was killed between its result and doing this


def record_start(store: Store, folder: str, job: Job, **facts: Any) -> None:
    facts |= {"started": time.time(), "git": job.git, "skipped": job.skipped}
    store.write_json(
        f"{folder}/attempt.json", facts | {"versions": provenance.versions(), "hardware": provenance.hardware()}
    )


def record_result(store: Store, folder: str, contents: dict[str, bytes], **facts: Any) -> None:
    """The files first, and last the manifest that makes them count."""
    files = {
        name: {"sha256": store.write(f"{folder}/{name}", data), "size": len(data)} for name, data in contents.items()
    }
    store.write_json(f"{folder}/result.json", facts | {"files": files, "ended": time.time()})


def record_failure(store: Store, folder: str, error: BaseException) -> None:
    """Never over a result, nor over the first worker's error, of which the others' are only consequences."""
    if not has_result(store, folder):
        trace = "".join(traceback.format_exception(error))
        record_result(store, folder, {}, status="failed", cause=one_line(error), traceback=trace)


def has_result(store: Store, folder: str) -> bool:
    return f"{folder}/result.json" in store.sizes(folder)


def one_line(error: BaseException) -> str:
    text = str(error).strip().partition("\n")[0]
    return text if isinstance(error, InputError) else f"{type(error).__name__}: {text}"


def train_here(store: Store, job: Job, folder: str) -> None:
    train_on_worker(store, job, folder, 0, 1, torch.device("cuda" if torch.cuda.is_available() else "cpu"))


def train_on_worker(store: Store, job: Job, folder: str, rank: int, count: int, device: torch.device) -> None:
    spec = job.spec
    worker = Worker(spec.seed, rank, count, device)
    resumable = job.resumable(load_run(store, spec.id))
    checkpoint = checkpoints.newest_checkpoint(resumable)
    dataset, inputs = load_data(store, spec, job.skipped)
    session = StoreSession(store, folder, job, dataset, inputs, checkpoint)
    if rank == 0:
        resumed = len(checkpoint["history"]) if checkpoint else 0
        record_start(store, folder, job, code=session.code, workers=count, resumed_at_epoch=resumed)
    trainer = loop.build(find_method(spec.trainer).trainer(), spec.settings, inputs, worker)
    outcome = loop.train(trainer, session, checkpoint, session.rungs)
    if rank == 0:
        session.finish(trainer, outcome)


class StoreSession(loop.Session):
    def __init__(
        self, store: Store, folder: str, job: Job, dataset: Dataset, inputs: Inputs, checkpoint: dict[str, Any] | None
    ) -> None:
        self.store, self.folder, self.job, self.dataset, self.inputs = store, folder, job, dataset, inputs
        self.code = sorted({training_code(job.spec.trainer), *(checkpoint["code"] if checkpoint else ())})
        self.started = time.monotonic() - (checkpoint["seconds"] if checkpoint else 0)
        self.next_report = 0.0
        self.search = store.read_json(f"{job.search}/search.json") if job.search else {"rungs": []}
        self.rungs = tuple(rung for rung in self.search["rungs"] if rung < job.spec.config["epochs"])

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def save(self, checkpoint: dict[str, Any]) -> None:
        checkpoints.save_checkpoint(self.store, self.folder, checkpoint | {"code": self.code, "seconds": self.seconds})

    def progress(self, share: float, history: list[loop.Figures]) -> None:
        if time.monotonic() >= self.next_report:
            self.next_report = time.monotonic() + 1
            with contextlib.suppress(OSError):  # progress is only for show
                record = {"share": share, "seconds": self.seconds, "history": history}
                self.store.write_json(f"{self.folder}/progress.json", record)

    def should_stop(self, epoch: int, outputs: loop.Outputs) -> bool:
        job, metric = self.job, self.search["metric"]
        judge = load_judge(load_run(self.store, job.judge)) if job.judge else None
        metrics = score(outputs, self.dataset, self.inputs, job.spec.settings, judge, splits=("val",)).metrics
        if metric not in metrics:
            raise InputError(f"the search goes by {metric}, which this run does not give.")
        return search.lags(self.store, job.search, metric, epoch, job.spec.id, metrics[metric])

    def finish(self, trainer: loop.Trainer, outcome: loop.Outcome) -> None:
        contents = {}
        if outcome.status != "diverged":
            weights = {name: value.cpu().contiguous().clone() for name, value in trainer.model.state_dict().items()}
            contents = {
                "outputs.npz": save_arrays(outcome.outputs),
                "model.safetensors": safetensors.torch.save(weights),
            }
        self.store.write_json(f"{self.folder}/history.json", {"history": outcome.history})
        facts = {"status": outcome.status, "cause": outcome.cause, "seconds": self.seconds, "memory": peak_memory()}
        record_result(self.store, self.folder, contents, **facts)
        self.store.remove(f"{self.folder}/progress.json")
        checkpoints.prune(load_run(self.store, self.job.spec.id), keep=int(outcome.status == "diverged"))


def score_run(run: Run, job: Job, judge: Run | None) -> None:
    name = f"{run.latest.folder}/scores" + (f"-{job.judge}" if job.judge else "")
    record: dict[str, Any] = {"judge": job.judge, "judged_by": judge.latest.folder if judge else ""}
    start = time.time()
    try:
        dataset, inputs = load_data(run.store, job.spec, run.latest.provenance["skipped"])
        scores = score(dict(run.outputs()), dataset, inputs, job.spec.settings, load_judge(judge) if judge else None)
        sha256 = run.store.write(f"{name}.npz", save_arrays(scores.per_shape))
        record |= {
            "metrics": scores.metrics,
            "notes": scores.notes,
            "file": f"{name.rpartition('/')[2]}.npz",
            "sha256": sha256,
        }
    except Exception as error:
        record |= {"error": one_line(error), "traceback": traceback.format_exc()}
    run.store.write_json(
        f"{name}.json", record | {"code": scoring_code(), "time": time.time(), "seconds": time.time() - start}
    )

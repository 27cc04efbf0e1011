"""The one training loop: steps, checkpoints, resume and the divergence check."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from trainers.data.inputs import Inputs
from trainers.distributed import Objective, Worker
from trainers.errors import DivergedError, InputError
from trainers.settings import Settings

Figures = dict[str, float]
Outputs = dict[str, np.ndarray]
CHECKPOINT_SHARE = 0.03  # of the training time that checkpoints may take


@dataclass(frozen=True)
class Step:
    number: int
    epoch: int
    progress: float  # from 0 at the first step towards 1
    batch: np.ndarray  # rows of the inputs, the same on every worker


class Trainer:
    """A method. It is built with torch's generator seeded, so every worker starts from the same weights."""

    config_class: ClassVar[type[Settings]]
    model: nn.Module  # all that is needed to use the result; kept when the run ends
    rows: np.ndarray  # the rows of the inputs that an epoch passes over

    def __init__(self, config: Any, inputs: Inputs, worker: Worker) -> None:
        self.config, self.inputs, self.worker = config, inputs, worker
        self.rows = inputs.train

    @staticmethod
    def empty_model(config: Any, weights: Mapping[str, Tensor]) -> nn.Module:
        """A model into which these stored weights fit, for the commands that use a run."""
        raise InputError("this trainer does not define empty_model, so its runs cannot be loaded.")

    def step(self, step: Step) -> dict[str, Tensor]:
        """One update. Returns this worker's parts of figures to log, which are summed over workers."""
        raise NotImplementedError

    def outputs(self) -> Outputs:
        """The arrays to score; see docs/extending.md for their names. Every worker calls this."""
        raise NotImplementedError

    def diagnose(self, history: list[Figures]) -> str | None:
        """After each epoch: the cause and the remedy if training has gone wrong."""
        if all(map(math.isfinite, history[-1].values())):
            return None
        return "the losses are no longer finite. Lower the learning rate."

    def state(self) -> dict[str, Any]:
        """A checkpoint: every attribute that is a module or an objective. All workers hold the same."""
        return {name: part.state_dict() for name, part in vars(self).items() if isinstance(part, nn.Module | Objective)}


class Session:
    """The loop's way to report, called on the first worker alone. This one keeps nothing, as suits a debugger."""

    def save(self, checkpoint: dict[str, Any]) -> None: ...

    def progress(self, share: float, history: list[Figures]) -> None: ...

    def should_stop(self, epoch: int, outputs: Outputs) -> bool:
        return False


@dataclass(frozen=True)
class Outcome:
    status: Literal["finished", "diverged", "stopped"]
    history: list[Figures]
    outputs: Outputs
    cause: str | None = None


def build(kind: type[Trainer], config: Settings, inputs: Inputs, worker: Worker) -> Trainer:
    torch.manual_seed(worker.stream_seed("weights"))
    return kind(config, inputs, worker)


def train(
    trainer: Trainer,
    session: Session | None = None,
    checkpoint: dict[str, Any] | None = None,
    rungs: tuple[int, ...] = (),
) -> Outcome:
    """Train to the end, from the checkpoint if there is one. After each epoch in `rungs` the session may stop it."""
    worker = trainer.worker
    session = session if session and worker.rank == 0 else Session()
    history: list[Figures] = []
    if checkpoint:
        history = checkpoint["history"]
        for name, state in checkpoint["state"].items():
            getattr(trainer, name).load_state_dict(state)
    next_save = 0.0
    for epoch in range(len(history), trainer.config.epochs):
        try:
            history.append(_epoch(trainer, epoch, session, history))
            if cause := trainer.diagnose(history):
                raise DivergedError(cause)
        except DivergedError as error:
            return Outcome("diverged", history, {}, f"in epoch {epoch + 1}, {error}")
        if epoch + 1 in rungs and worker.any(session.should_stop(epoch + 1, outputs := trainer.outputs())):
            return Outcome("stopped", history, outputs, f"behind the other trials after epoch {epoch + 1}")
        if worker.rank == 0 and (start := time.monotonic()) >= next_save:
            session.save({"history": history, "state": trainer.state()})
            next_save = start + (time.monotonic() - start) / CHECKPOINT_SHARE
    session.progress(1.0, history)
    return Outcome("finished", history, trainer.outputs())


def _epoch(trainer: Trainer, epoch: int, session: Session, history: list[Figures]) -> Figures:
    """One pass in a shuffled order, in batches that differ in size by at most one. Returns the mean figures."""
    stream, size = trainer.worker.stream("order", epoch), trainer.config.epoch_size or len(trainer.rows)
    passes = [stream.permutation(trainer.rows) for _ in range(math.ceil(size / len(trainer.rows)))]
    order = np.concatenate(passes)[:size]
    batches = np.array_split(order, math.ceil(len(order) / trainer.config.batch_size))
    logged: dict[str, list[Tensor]] = {}
    for number, batch in enumerate(batches, start=epoch * len(batches)):
        progress = number / (len(batches) * trainer.config.epochs)
        session.progress(progress, history)
        for name, value in trainer.step(Step(number, epoch, progress, batch)).items():
            logged.setdefault(name, []).append(value.float())
    means = torch.stack([torch.stack(values).mean() for values in logged.values()])
    return dict(zip(logged, trainer.worker.sum(means).tolist(), strict=True))

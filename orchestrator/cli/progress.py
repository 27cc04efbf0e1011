"""Showing what the engine is doing, from its status file and the store: live in a terminal, else as plain lines."""

import contextlib
import time
from typing import Any

import typer
from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from orchestrator.cli.console import duration, err, say
from orchestrator.engine.process import Engine
from orchestrator.report.escape import printable
from orchestrator.store.runs import Run, load_run
from orchestrator.work import Work
from trainers.errors import InputError

PLAIN_INTERVAL = 15.0  # seconds between plain lines while nothing ends


def watch(engine: Engine, work: Work) -> None:
    """Returns when the engine has done its work, and raises if it could not."""
    view = _View(work)
    with Live(console=err, auto_refresh=False, transient=True) if err.is_terminal else contextlib.nullcontext() as live:
        ended, pause = False, 0.0
        while not ended:
            ended, start = engine.has_ended(pause), time.monotonic()
            with contextlib.suppress(OSError):  # a bucket that is away for a while
                view.update(engine.status.read())
            if live:
                live.update(view.render(), refresh=True)
            else:
                view.print_plainly()
            pause = max(0.5, 20 * (time.monotonic() - start))
    status = engine.status.read()
    if "error" in status:
        raise InputError(status["error"])
    if status["stage"] != "Done":
        last = (engine.log.read_text(errors="replace").strip().splitlines() or ["it was killed"])[-1]
        say(f"error: the engine ended early: {last}\nIts log is {engine.log}. Repeat the command to resume.", "red")
        raise typer.Exit(1)
    for text in status["skipped"]:
        say(f"skipped {text}", "yellow")


class _View:
    def __init__(self, work: Work) -> None:
        self.store = work.store
        self.labels = {job.spec.id: job.spec.label for job in work.jobs}
        self.before = {run_id: self._mark(load_run(work.store, run_id)) for run_id in self.labels}
        self.waiting = set(self.labels)
        self.running: dict[str, dict[str, Any]] = {}
        self.status: dict[str, Any] = {"stage": ""}
        self.stage_began = self.printed = 0.0
        self.first_share: float | None = None

    @staticmethod
    def _mark(run: Run) -> object:
        """Changes when an attempt at the run, or a scoring of it, has ended."""
        return [attempt.folder for attempt in run.attempts if attempt.result], run.scores().get("time")

    def update(self, status: dict[str, Any]) -> None:
        if status["stage"] != self.status["stage"]:
            self.stage_began, self.printed, self.first_share = time.monotonic(), 0.0, None
        self.status, self.running = status, {}
        for run_id in sorted(self.waiting) if status["stage"] in ("Training", "Done") else ():
            run = load_run(self.store, run_id)
            if run.status == "running":
                attempt = next(attempt for attempt in run.attempts if attempt.alive)
                self.running[run_id] = attempt.record("progress.json") or {"share": float(bool(attempt.result))}
            elif run.status != "interrupted" and self._mark(run) != self.before[run_id]:
                self.waiting.remove(run_id)
                count = f"[{len(self.labels) - len(self.waiting)}/{len(self.labels)}]"
                ending = run.cause or duration(run.seconds)
                say(f"{count} {run_id} {run.status} ({ending})  {self.labels[run_id]}", "dim")

    def overall(self) -> tuple[str, float | None]:
        """A line about the whole stage, and the share of it that is done."""
        stage = self.status["stage"]
        done, total = self.status.get("done", 0), self.status.get("total", 0)
        if stage == "Training":
            done, total = len(self.labels) - len(self.waiting), len(self.labels)
        if not total:
            return stage, None
        share = (done + sum(progress["share"] for progress in self.running.values())) / total
        if self.first_share is None and share:  # the pace is taken from here, after start-up and any resumed part
            self.first_share, self.stage_began = share, time.monotonic()
        gained, spent = share - (self.first_share or 0), time.monotonic() - self.stage_began
        left = f", about {duration(spent * (1 - share) / gained)} left" if gained > 0 and spent > 3 else ""
        return f"{stage}: {done:,} of {total:,}{left}", share

    def describe(self, run_id: str) -> str:
        progress = self.running[run_id]
        figures = list((progress.get("history") or [{}])[-1].items())[:4]
        losses = " ".join(f"{name} {value:.3g}" for name, value in figures)
        return printable(f"{run_id} {progress['share']:4.0%} {losses}  {self.labels[run_id]}")

    def render(self) -> RenderableType:
        line, share = self.overall()
        table = Table.grid(padding=(0, 1))
        table.add_column(min_width=16)
        table.add_column(no_wrap=True, max_width=max(20, err.width - 18))
        table.add_row(ProgressBar(None if share is None else 1, share or 0, width=16), Text(line, "bold"))
        for run_id in list(self.running)[:16]:
            table.add_row(ProgressBar(1, self.running[run_id]["share"], width=16), Text(self.describe(run_id)))
        return Group(table)

    def print_plainly(self) -> None:
        line, _ = self.overall()
        if self.status["stage"] != "Done" and time.monotonic() - self.printed > PLAIN_INTERVAL:
            self.printed = time.monotonic()
            say("\n  ".join([line, *map(self.describe, self.running)]))

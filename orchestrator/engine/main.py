"""The engine's program: read the work, connect, prepare the data, then run the jobs."""

import os
import pickle
import shutil
import sys
import threading
from dataclasses import replace
from pathlib import Path

from orchestrator.engine.process import end_session
from orchestrator.engine.settings import apply_settings
from orchestrator.forecast import Forecast
from orchestrator.jobs import Job
from orchestrator.resources import Node, divide
from orchestrator.store.files import Store
from orchestrator.work import Status, Work
from trainers.errors import InputError

SURELY_ENOUGH = 4e9  # bytes for each worker, with which runs may start side by side before any has been measured


def run(work: Work, status: Status) -> None:
    from orchestrator.engine import connect, nodes, prepare

    missing = prepare.find_missing(work)
    if not work.address:  # a failure here needs no Ray; on a cluster, the cheaper checks come first
        prepare.fetch_weights(missing, status)
    status.write(stage="Starting Ray")
    connect.connect(work, status)
    if work.only_inspect:
        status.write(stage="Done", skipped=[], nodes=nodes.inspect_nodes(work.store))
        return
    if work.address:
        nodes.check_nodes(work.store, status)
        prepare.fetch_weights(missing, status)
    work = replace(work, store=Store(work.store.location, patient=True))
    bad = prepare.prepare_data(work, missing, status)
    jobs = [replace(job, skipped=prepare.skipped_by(job, work, bad)) for job in work.jobs]
    judges = {job.judge for job in jobs}
    status.write(stage="Training")
    if work.workers > 1 and not work.address:
        from orchestrator.engine.train import free_orphans

        threading.Thread(target=free_orphans, daemon=True).start()
    for wave in ([job for job in jobs if job.spec.id in judges], [job for job in jobs if job.spec.id not in judges]):
        if wave:
            run_wave(work, wave, connect.usable_nodes(work), status.folder)
    status.write(stage="Done", skipped=sorted(bad.values()))


def run_wave(work: Work, jobs: list[Job], nodes: list[Node], scratch: Path) -> None:
    """Jobs that do not wait for one another."""
    if not work.as_sweep:
        from orchestrator.engine.train import run_job

        for job in jobs:
            run_job(work, job, scratch, divide(nodes, 1, work.workers))
        return
    from orchestrator.engine.tune import run_experiment

    specs = [job.spec for job in jobs]
    memory = Forecast(work.store).memory(specs)
    at_once = divide(nodes, len(jobs), work.workers, work.per_gpu).runs_at_once
    if not memory and at_once > 1 and at_once * work.workers * SURELY_ENOUGH > sum(node.memory for node in nodes):
        run_experiment(work, jobs[:1], scratch, divide(nodes, 1, work.workers))
        jobs, memory = jobs[1:], Forecast(work.store).memory(specs)
    run_experiment(work, jobs, scratch, divide(nodes, len(jobs), work.workers, work.per_gpu, memory or 0))


def end_with_the_command(scratch: Path) -> None:
    """The command holds the other end of standard input for as long as it lives."""
    os.read(0, 1)
    end_session(os.getpid())
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def main() -> None:
    work, status = pickle.load(sys.stdin.buffer), Status(Path.cwd())
    threading.Thread(target=end_with_the_command, args=[status.folder], daemon=True).start()
    sys.path += work.import_paths
    apply_settings(embedded=not work.address)
    try:
        run(work, status)
    except InputError as error:
        status.write(stage="Done", error=str(error))
    if not work.address:  # the command ends the embedded Ray at once; Ray's own shutdown takes seconds
        sys.stderr.flush()
        os._exit(0)


if __name__ == "__main__":
    main()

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
from orchestrator.work import Status, Work
from trainers.errors import InputError


def run(work: Work, status: Status) -> None:
    from orchestrator.engine import connect, nodes, prepare

    prepare.fetch_weights(work, status)
    status.write(stage="Starting Ray")
    connect.connect(work, status.folder)
    if work.only_inspect:
        status.write(stage="Done", skipped=[], nodes=nodes.inspect_nodes(work.store))
        return
    if work.address:
        nodes.check_nodes(work.store)
    bad = prepare.prepare_data(work, status)
    jobs = [replace(job, skipped=prepare.skipped_by(job, work, bad)) for job in work.jobs]
    judges = {job.judge for job in jobs}
    status.write(stage="Training")
    for wave in ([job for job in jobs if job.spec.id in judges], [job for job in jobs if job.spec.id not in judges]):
        if wave and work.as_sweep:
            from orchestrator.engine.tune import run_experiment

            run_experiment(work, wave, status.folder)
        elif wave:
            from orchestrator.engine.train import run_job

            for job in wave:
                run_job(work, job, status.folder)
    status.write(stage="Done", skipped=sorted(bad.values()))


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

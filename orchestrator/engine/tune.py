"""Many runs as one Ray Tune experiment."""

from pathlib import Path
from typing import Any

from ray import tune

from orchestrator.engine.connect import enter_worker
from orchestrator.engine.storage import RESTARTS, ray_storage
from orchestrator.jobs import Job
from orchestrator.resources import Share
from orchestrator.work import Work


def run_experiment(work: Work, jobs: list[Job], scratch: Path, share: Share) -> None:
    trial = tune.with_parameters(_trial, work=work.light, jobs=jobs, share=share, scratch=scratch)
    # With several workers a trial only drives a Train job; a CPU of its own could leave none for the workers.
    resources = share.resources if work.workers == 1 else {"memory": 1}
    with ray_storage(work, scratch) as storage:
        tune.Tuner(
            tune.with_resources(trial, tune.PlacementGroupFactory([resources])),
            param_space={"job": tune.grid_search(list(range(len(jobs))))},
            tune_config=tune.TuneConfig(
                reuse_actors=True,
                max_concurrent_trials=share.runs_at_once,
                trial_dirname_creator=lambda trial: trial.trial_id,
            ),
            # A trial records its own errors and returns, so only a lost process is retried.
            run_config=tune.RunConfig(**storage, verbose=0, failure_config=tune.FailureConfig(RESTARTS)),
        ).fit()


def _trial(config: dict[str, Any], work: Work, jobs: list[Job], share: Share, scratch: Path) -> None:
    enter_worker(work, share.cpus)
    if work.workers == 1:
        from orchestrator.attempt import carry_out, train_here

        carry_out(work.store, jobs[config["job"]], train_here)
    else:
        from orchestrator.engine.train import run_job

        run_job(work, jobs[config["job"]], scratch, share)

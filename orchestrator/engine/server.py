"""A cluster's job server: submitting, listing, following and stopping our jobs."""

import contextlib
import logging
import os
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ray.exceptions import AuthenticationError
from ray.job_submission import JobSubmissionClient

from orchestrator.engine.settings import ON_A_CLUSTER, WRONG_TOKEN
from trainers.errors import InputError


@dataclass(frozen=True)
class ClusterJob:
    id: str
    status: str  # pending, running, succeeded, failed or stopped
    started: float
    command: str
    exit_status: int | None  # none while it goes on
    message: str


class JobServer:
    def __init__(self, address: str) -> None:
        self.address = address
        for name in ("RAY_ADDRESS", "RAY_API_SERVER_ADDRESS"):  # Ray's client would prefer these to its argument
            os.environ.pop(name, None)
        os.environ.update(ON_A_CLUSTER | os.environ)
        logging.disable(logging.INFO)
        with self._explained():
            self.client = JobSubmissionClient(address)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthenticationError as error:
            raise InputError(f"{self.address} {WRONG_TOKEN}") from error
        except OSError as error:
            raise InputError(
                f"no job server answers at {self.address}. `ray dashboard cluster.yaml` forwards its port to here."
            ) from error
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"the job server at {self.address} refused: {cause[:200]}") from error

    def submit(self, bundle: Path, command: str) -> str:
        with self._explained():
            return self.client.submit_job(
                entrypoint="python -P -m orchestrator.engine.job",
                submission_id=uuid.uuid4().hex[:12],
                runtime_env={"working_dir": str(bundle)},
                metadata={"shapes": command},
            )

    def jobs(self) -> list[ClusterJob]:
        """Oldest first."""
        with self._explained():
            found = [job for job in self.client.list_jobs() if "shapes" in (job.metadata or {})]
        jobs = []
        for job in sorted(found, key=lambda job: job.start_time or 0):
            status = job.status.value.lower()
            ending = {"succeeded": 0, "stopped": 130, "failed": 2 if job.driver_exit_code == 2 else 1}.get(status)
            lost = status == "failed" and job.driver_exit_code not in (1, 2)  # else the log has said why
            message = (job.message or "").partition("\n")[0] * lost
            jobs.append(
                ClusterJob(job.submission_id, status, job.start_time / 1e3, job.metadata["shapes"], ending, message)
            )
        return jobs

    def find(self, prefix: str | None) -> ClusterJob:
        """With no prefix, the newest."""
        found = [job for job in self.jobs() if job.id.startswith(prefix or "")]
        if not found:
            raise InputError(f"{self.address} has no job" + f" that starts with '{prefix}'" * bool(prefix) + ".")
        if len(found) > 1 and prefix is not None:
            raise InputError(f"{len(found)} jobs start with '{prefix}'. Type more of it.")
        return found[-1]

    def log(self, job_id: str) -> str:
        with self._explained():
            return self.client.get_job_logs(job_id)

    def stop(self, job_id: str) -> None:
        with self._explained():
            self.client.stop_job(job_id)

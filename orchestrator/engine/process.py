"""Starting the engine as a child process, and making sure that all of it ends. Imports no Ray.

The child keeps Ray's chatter, signal handlers and environment away from the command, and ends with it.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from orchestrator.work import Status, Work
from trainers.data.cache import cache_folder

LOGS_KEPT = 50


@dataclass(frozen=True)
class Engine:
    process: subprocess.Popen[bytes]
    status: Status
    log: Path

    def has_ended(self, wait: float) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(wait)
        return self.process.returncode is not None


@contextlib.contextmanager
def start_engine(work: Work) -> Iterator[Engine]:
    for old in sorted(cache_folder("logs").iterdir())[:-LOGS_KEPT]:
        old.unlink(missing_ok=True)
    log = cache_folder("logs") / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
    # Ray's sockets lie in here, and a socket's path may have only about 100 characters.
    short = "/tmp" if len(tempfile.gettempdir()) > 20 else None
    with tempfile.TemporaryDirectory("", "shapes", short, ignore_cleanup_errors=True) as folder, log.open("ab") as file:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "orchestrator.engine.main"],
            stdin=subprocess.PIPE,
            stdout=file,
            stderr=file,
            cwd=folder,  # Ray puts the working folder on every worker's path, where a `trainers` could shadow ours
            env=os.environ | {"SHAPES_CACHE": str(cache_folder(""))},
            start_new_session=True,  # Ctrl-C is for the command, which then ends the engine
        )
        assert process.stdin
        try:
            with contextlib.suppress(BrokenPipeError):  # the log says why it did not start
                pickle.dump(work, process.stdin)
                process.stdin.flush()
            yield Engine(process, Status(Path(folder)), log)
        finally:
            end_session(process.pid)
            process.wait()
            with contextlib.suppress(BrokenPipeError):
                process.stdin.close()


def end_session(leader: int) -> None:
    """Kill what is left of the engine's session, its leader first. The store is safe against that at any moment."""
    for _ in range(100):
        members = []
        for pid in sorted(psutil.pids(), key=lambda pid: pid != leader):
            with contextlib.suppress(OSError, psutil.Error):
                if pid != os.getpid() and os.getsid(pid) == leader and psutil.Process(pid).status() != "zombie":
                    members.append(pid)
                    psutil.Process(pid).kill()
        if not members:
            return
        time.sleep(0.02)

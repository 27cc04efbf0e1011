"""Telling whether the process behind an attempt is still there."""

import os
import socket
import time
from functools import cache
from pathlib import Path
from typing import Any

import psutil

INTERVAL = 3.0
STALE_AFTER = 60.0  # long enough for clocks that differ a little, and for a bucket that is briefly away


@cache
def _process_table() -> str:
    """Names the set of processes whose ids mean the same to this one."""
    namespace, boot = Path("/proc/self/ns/pid"), Path("/proc/sys/kernel/random/boot_id")
    return f"{boot.read_text().strip()} {namespace.readlink()}" if boot.exists() else socket.gethostname()


def beat() -> dict[str, Any]:
    return {"time": time.time(), "table": _process_table(), "pid": os.getpid()}


def is_alive(heartbeat: dict[str, Any]) -> bool:
    """On the same machine a dead process is noticed at once; elsewhere, when its heartbeat has gone stale."""
    if not heartbeat or time.time() - heartbeat["time"] > STALE_AFTER:
        return False
    if heartbeat["table"] != _process_table():
        return True
    try:
        return psutil.Process(heartbeat["pid"]).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False

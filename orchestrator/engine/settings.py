"""Environment variables that Ray reads when it is imported, each with its reason."""

import os
import sys

EVERYWHERE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_CHDIR_TO_TRIAL_DIR": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or `uv run shapes` would upload the working folder
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.1",  # Train notices the end of a job only when it polls
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",  # a lost node is met by resuming from the store
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # the store is the record
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "1000000",  # only the store resumes a run, so Tune's snapshots are never read
    # glibc would hand each large tensor back to the system, and fault its pages in again on the next step.
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
}
ON_A_CLUSTER = {"RAY_AUTH_MODE": "token"}  # unless the user says otherwise; `ray up` ships the token
WRONG_TOKEN = "refused the token. Copy ~/.ray/auth_token from the machine that started the cluster."
LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
EMBEDDED = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # despite its name, on any system: services bind to loopback
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    "RAY_enable_metrics_collection": "0",
}


def apply_settings(embedded: bool) -> None:
    os.environ.update(EVERYWHERE | (EMBEDDED if embedded else {}))

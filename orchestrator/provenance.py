"""The software and hardware that an attempt ran on."""

import platform
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

PACKAGES = ("shapes-lab", "torch", "ray", "numpy", "scikit-learn", "numba", "trimesh")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in PACKAGES}


def hardware() -> dict[str, Any]:
    import torch

    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    return {
        "system": platform.platform(terse=True),
        "cpu": names[0].partition(":")[2].strip() if names else platform.processor(),
        "threads": torch.get_num_threads(),
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
    }


def git_state(code_file: Path) -> dict[str, str]:
    """The commit and uncommitted diff of the checkout that holds this file; nothing for an installed wheel."""

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(code_file.parent), *arguments]
        return subprocess.run(command, capture_output=True, check=True, text=True, errors="replace").stdout

    try:
        git("ls-files", "--error-unmatch", code_file.name)
        return {"commit": git("rev-parse", "HEAD").strip(), "diff": git("diff", "--no-ext-diff", "--no-color", "HEAD")}
    except (OSError, subprocess.CalledProcessError):
        return {}

"""Settings written as `--set` takes them."""

from collections.abc import Mapping
from typing import Any


def assignments(values: Mapping[str, Any]) -> list[str]:
    return [f"{key}={shown(value)}" for key, value in values.items()]


def shown(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(shown, value))
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0" * isinstance(value, float))

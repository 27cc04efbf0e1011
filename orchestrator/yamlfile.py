"""YAML as plain text values. Types come later from the setting that a value is for, so `007` and `1e-4` are safe."""

from typing import Any

from ruamel.yaml import YAML, YAMLError

from trainers.errors import InputError


def read_yaml(text: str | bytes, name: str) -> Any:
    try:
        return YAML(typ="base", pure=True).load(text)
    except (YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or str(error)
        where = f"{name}, line {mark.line + 1}" if mark else name
        raise InputError(f"{where}: {problem.splitlines()[0].partition(' with value')[0]}.") from error

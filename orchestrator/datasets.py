"""Matching the --data options to the names that a sweep or a trainer has for its data."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from trainers.data.dataset import Dataset
from trainers.data.sources import DEMOS, open_dataset
from trainers.errors import InputError, suggest
from trainers.evaluation.metrics import JUDGE

JUDGES_BENCHMARK = "modelnet40"


def data_name(text: str) -> str | None:
    """The NAME of `NAME=PATH`, unless all of it is a path."""
    named = None if Path(text).exists() else re.match(r"([\w-]+)=", text)
    return named[1] if named else None


def bind_data(given: Sequence[str], defaults: Mapping[str, str], up: str | None, folder: Path) -> dict[str, Dataset]:
    """A data set for each name that has one. `folder` is where the defaults' relative paths start.

    An unnamed one takes the name of the benchmark that it is, or else the first name. Demo shapes stand in only
    when no real data is given, so that one table never mixes the two.
    """
    names = [*defaults, JUDGE, JUDGES_BENCHMARK]
    bound: dict[str, Dataset] = {}
    for text in given:
        named = data_name(text)
        if named and named not in names:
            raise InputError(f"--data {text}: there is no data named '{named}' here. {suggest(named, names)}")
        dataset = open_dataset(text.partition("=")[2] if named else text, up)
        second_is_judge = names[0] in bound and dataset.benchmark == JUDGES_BENCHMARK
        name = named or (dataset.benchmark if dataset.benchmark in defaults or second_is_judge else None) or names[0]
        name = JUDGE if name == JUDGES_BENCHMARK and name not in defaults else name
        if name in bound:
            raise InputError(f"--data gives '{name}' twice. Name each as --data NAME=PATH, from: {', '.join(names)}.")
        bound[name] = dataset
    real = any(not dataset.synthetic for name, dataset in bound.items() if name != JUDGE)
    for name, source in defaults.items():
        if name not in bound and source and not (real and source in DEMOS):
            bound[name] = open_dataset(str(folder / source) if (folder / source).exists() else source, up)
    return bound

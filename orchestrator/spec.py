"""What makes a run the run that it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from orchestrator.methods import Values, find_method
from orchestrator.shown import assignments
from trainers.data.cache import digest
from trainers.data.dataset import Dataset
from trainers.data.products import WEIGHTS, Product, ViewFeatures, Voxels
from trainers.errors import InputError
from trainers.settings import Settings


@dataclass(frozen=True)
class Spec:
    """The id hashes the trainer, config, seed and data content. The other fields are there to be shown."""

    id: str
    trainer: str
    config: Values
    seed: int
    data: dict[str, Values]  # summaries, as `main` and perhaps `extra`
    preset: str
    assignments: list[str]  # what differs from the preset, as --set takes it
    departures: Values  # the paper's value of each setting that differs from it
    facts: Values

    @property
    def settings(self) -> Settings:
        return find_method(self.trainer).config(self.config)

    @property
    def products(self) -> dict[str, Product]:
        return self.settings.products()

    @property
    def category(self) -> str:
        return self.config.get("category", "")

    @property
    def label(self) -> str:
        return " ".join([self.trainer, *self.assignments, *([f"seed {self.seed}"] if self.seed else [])])


def data_trait(dataset: Dataset) -> str:
    return "demo" if dataset.synthetic else dataset.kind


def make_spec(trainer: str, preset: str, overrides: Mapping[str, Any], seed: int, data: Mapping[str, Dataset]) -> Spec:
    method, main = find_method(trainer), data["main"]
    values = method.resolve(preset, overrides, data_trait(main))
    config = method.config(values)
    products = config.products().values()
    if not main.only(values.get("category", "")).counts["train"]:
        raise InputError(f"{main.name} has too few shapes: none is left for training once some are held out.")
    if config.uses_labels and len(main.classes) < 2:
        raise InputError(f"{trainer} needs labelled shapes of two classes or more, and {main.name} has none.")
    selectors = {key for layer in method.layers for key in layer["when"]} & overrides.keys()
    base = method.sourced(preset, {key: values[key] for key in selectors}, data_trait(main))
    weights = {WEIGHTS[p.backbone][0] for p in products if isinstance(p, ViewFeatures) and p.backbone in WEIGHTS}
    return Spec(
        id=digest([trainer, values, seed, {role: dataset.digest for role, dataset in data.items()}])[:12],
        trainer=trainer,
        config=values,
        seed=seed,
        data={role: dataset.summary() for role, dataset in data.items()},
        preset=preset,
        assignments=assignments({k: values[k] for k in overrides if k in selectors or values[k] != base[k][0]}),
        departures=method.departures(values),
        facts={
            "uses_labels": config.uses_labels,
            "trains_on_test": config.trains_on_test,
            "pretraining": values.get("pretraining") or ", ".join(sorted(weights)),
            "from_views": any(not isinstance(product, Voxels) for product in products),
            "name": values.get("name", ""),
            "conditions": {key: values[key] for key in config.conditions()},
            "headline": list(config.headline()),
            "caveats": list(config.caveats()),
        },
    )

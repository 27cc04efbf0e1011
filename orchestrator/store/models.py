"""A finished run's model and data, loaded from the store."""

from collections.abc import Iterable
from typing import Any

import safetensors.torch

from orchestrator.methods import find_method
from orchestrator.spec import Spec
from orchestrator.store.files import Store
from orchestrator.store.prepared import load_dataset, open_inputs
from orchestrator.store.runs import Run
from trainers.data.dataset import Dataset
from trainers.data.inputs import Inputs
from trainers.errors import InputError
from trainers.evaluation.samples import Judge


def load_datasets(store: Store, spec: Spec, skipped: Iterable[str]) -> dict[str, Dataset]:
    """By role, with only the shapes that the run has."""
    data = {role: load_dataset(store, summary["digest"]) for role, summary in spec.data.items()}
    return {role: dataset.without(set(skipped)).only(spec.category) for role, dataset in data.items()}


def load_data(store: Store, spec: Spec, skipped: Iterable[str]) -> tuple[Dataset, Inputs]:
    """The shapes that a run is scored on, and the label-free arrays that it trains on."""
    data = load_datasets(store, spec, skipped)
    return data["main"], open_inputs(store, spec.products, data, bool(spec.settings.uses_labels))


def load_model(run: Run) -> Any:
    if not run.done or "model.safetensors" not in run.done.result["files"]:
        raise InputError(f"run {run.id} has no model: it is {run.status}. `shapes show {run.id}` has the details.")
    spec, weights = Spec(**run.spec), safetensors.torch.load(run.done.file("model.safetensors"))
    model = find_method(spec.trainer).trainer().empty_model(spec.settings, weights)
    try:
        model.load_state_dict(weights)
    except RuntimeError as error:
        raise InputError(f"run {run.id} was made by code with other layers. Train it again with --rerun.") from error
    return model.eval()


def load_judge(run: Run) -> Judge:
    model, data = load_model(run), load_datasets(run.store, Spec(**run.spec), run.latest.provenance["skipped"])
    return Judge(model, data["main"].classes)

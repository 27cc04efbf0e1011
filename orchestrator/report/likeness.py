"""Pictures of a run's own shapes, from what the store has prepared of them."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from orchestrator.spec import Spec
from orchestrator.store.prepared import load_dataset, open_rows
from orchestrator.store.runs import Run
from trainers.data.geometry import Grid
from trainers.data.inputs import unpack
from trainers.data.products import Thumbnail, Voxels
from trainers.data.sheets import picture_of
from trainers.errors import InputError


def likenesses(run: Run, ids: Sequence[str]) -> list[Image.Image]:
    keys = {shape.id: shape.key for shape in load_dataset(run.store, run.spec["data"]["main"]["digest"]).shapes}
    product = next((p for p in Spec(**run.spec).products.values() if isinstance(p, Thumbnail | Voxels)), None)
    if not product:
        raise InputError(f"run {run.id} has no pictures or voxels of its shapes to show.")
    arrays = open_rows(run.store, product, [keys[name] for name in ids])[np.arange(len(ids))]
    return [picture_of(Grid(unpack(one))) if isinstance(product, Voxels) else Image.fromarray(one) for one in arrays]

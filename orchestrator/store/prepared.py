"""Prepared arrays, found by a shape's content, the product's settings and the code that made them."""

import uuid
from collections.abc import Iterable, Mapping

import numpy as np

from orchestrator.fingerprint import fingerprint
from orchestrator.store.files import DamagedError, Store
from trainers.data.cache import digest
from trainers.data.dataset import Dataset
from trainers.data.grids import to_npy
from trainers.data.inputs import Inputs, Rows, Shards, all_keys
from trainers.data.products import Product


def product_folder(product: Product) -> str:
    kind = type(product).__name__.lower()
    return f"prepared/{kind}-{digest([vars(product), fingerprint('trainers.data.prepare')])[:12]}"


def write_shard(store: Store, product: Product, arrays: Mapping[str, np.ndarray]) -> None:
    name, content = f"{product_folder(product)}/{uuid.uuid4().hex[:16]}", to_npy(np.stack(list(arrays.values())))
    store.write(f"{name}.npy", content)
    store.write_json(f"{name}.json", {"product": vars(product), "size": len(content), "keys": list(arrays)})


def places(store: Store, product: Product, any_code: bool = False) -> dict[str, tuple[str, int]]:
    """The shard and row of each shape that is prepared. A shard that was cut off counts for nothing."""
    kind = product_folder(product).partition("-")[0]
    sizes = store.sizes("prepared" if any_code else product_folder(product))
    found: dict[str, tuple[str, int]] = {}
    for name in sorted(name[:-5] for name in sizes if name.startswith(kind) and name.endswith(".json")):
        manifest = store.find_json(f"{name}.json")
        if manifest and manifest["product"] == vars(product) and sizes.get(f"{name}.npy") == manifest["size"]:
            found |= {key: (f"{name}.npy", row) for row, key in enumerate(manifest["keys"])}
    return found


def shown_places(store: Store, product: Product) -> dict[str, tuple[str, int]]:
    """What earlier code prepared still serves to show a finished run. Before any training, the engine renews it."""
    return places(store, product, any_code=True) | places(store, product)


def open_rows(store: Store, product: Product, keys: list[str]) -> Rows:
    found = places(store, product)
    if set(keys) - found.keys():
        found = shown_places(store, product)
    if missing := set(keys) - found.keys():
        raise DamagedError(f"the store lacks prepared data for {len(missing)} shapes. `shapes data prepare` makes it.")
    paths = {name: store.on_disk(name) for name in {found[key][0] for key in keys}}
    return Shards([(paths[found[key][0]], found[key][1]) for key in keys])


def open_inputs(store: Store, products: Mapping[str, Product], data: Mapping[str, Dataset], labelled: bool) -> Inputs:
    keys = all_keys(data["main"], data.get("extra"))
    arrays = {name: open_rows(store, product, keys) for name, product in products.items()}
    return Inputs.of(data["main"], data.get("extra"), arrays, labelled)


def save_datasets(store: Store, datasets: Iterable[Dataset]) -> None:
    for dataset in datasets:
        store.write_json(f"datasets/{dataset.digest}.json", dataset.to_json())


def load_dataset(store: Store, dataset_digest: str) -> Dataset:
    return Dataset.from_json(store.read_json(f"datasets/{dataset_digest}.json"))

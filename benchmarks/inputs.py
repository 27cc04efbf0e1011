"""Trainers on random inputs of a real size, whose time does not depend on what the inputs show."""

import numpy as np

from orchestrator.methods import find_method
from trainers import loop
from trainers.data.inputs import Inputs, Rows
from trainers.data.products import Product, ViewFeatures, Voxels
from trainers.distributed import Worker


def random_rows(product: Product, count: int) -> np.ndarray:
    stream = np.random.default_rng(0)
    if isinstance(product, Voxels):  # boxes within the part of the grid that real shapes span
        side = product.resolution
        grids = np.zeros((count, side, side, side), bool)
        for grid, (x, y, z) in zip(grids, stream.integers(side // 8, side // 3, (count, 3)), strict=True):
            grid[x:-x, y:-y, z:-z] = True
        return np.packbits(grids, axis=-1)
    if isinstance(product, ViewFeatures):
        return stream.standard_normal((count, product.views, 768), np.float32).astype(np.float16)
    return stream.integers(0, 256, (count, product.views, product.size, product.size), np.uint8)


def make_trainer(name: str, preset: str, count: int, worker: Worker | None = None, **settings: object) -> loop.Trainer:
    method = find_method(name)
    config = method.config(method.resolve(preset, settings))
    arrays: dict[str, Rows] = {key: random_rows(product, count) for key, product in config.products().items()}
    none = np.array([], int)
    inputs = Inputs([f"{row:08d}" for row in range(count)], arrays, np.arange(count), none, none, none)
    return loop.build(method.trainer(), config, inputs, worker or Worker())

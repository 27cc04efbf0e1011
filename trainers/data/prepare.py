"""One shape to the arrays that trainers read."""

from collections.abc import Sequence

import numpy as np
import torch

from trainers.data.backbones import shrink, view_features
from trainers.data.geometry import Geometry, Grid, Views
from trainers.data.grids import fit
from trainers.data.products import Pictures, Product, Thumbnail, Voxels
from trainers.data.render import render
from trainers.data.voxelise import surface, voxelise
from trainers.errors import InputError


def prepare(shape: Geometry, products: Sequence[Product]) -> list[np.ndarray]:
    """One array for each product. Each depends on this shape alone, so it can be cached by content."""
    rings = {views: ring(shape, views) for views in {p.views for p in products if not isinstance(p, Voxels)}}
    arrays = []
    for product in products:
        if isinstance(product, Voxels):
            arrays.append(np.packbits(solid(shape, product.resolution), axis=-1))
        elif isinstance(product, Pictures | Thumbnail):
            small = shrink(torch.from_numpy(rings[product.views][:, :1]), product.size)
            pictures = (small[:, 0] * 255).round().byte().numpy()
            arrays.append(pictures[product.views // 12] if isinstance(product, Thumbnail) else pictures)
        elif product.channel == "depth" and isinstance(shape, Views):
            raise InputError("is a set of pictures, which has no depth. Use --set depth_views=false")
        else:
            pictures = rings[product.views][:, int(product.channel == "depth")]
            arrays.append(view_features(pictures, product.backbone, product.size).astype(np.float16))
    return arrays


def solid(shape: Geometry, resolution: int) -> np.ndarray:
    if isinstance(shape, Views):
        raise InputError("is a set of pictures, which has no voxels. Use meshes or grids")
    return fit(shape.voxels, resolution) if isinstance(shape, Grid) else voxelise(shape, resolution)


def ring(shape: Geometry, views: int) -> np.ndarray:
    """(views, channels, height, width): shaded, and depth where there is geometry."""
    if not isinstance(shape, Views):
        return render(surface(shape.voxels) if isinstance(shape, Grid) else shape, views)
    if len(shape.pictures) % views:
        raise InputError(f"has {len(shape.pictures)} views, from which {views} evenly spaced ones cannot be taken")
    return shape.pictures[:: len(shape.pictures) // views, None]

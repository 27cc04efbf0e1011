"""Whether a collection is of a size that a product can be made from, judged by its first shape and without torch."""

from collections.abc import Iterable

from trainers.data.dataset import Dataset
from trainers.data.grids import margins, read_values
from trainers.data.layout import suffix_of
from trainers.data.products import Product, ViewFeatures, Voxels
from trainers.data.sources import file_reader
from trainers.errors import InputError

TRIED = 5  # shapes; if none of them fits, the mistake is in the command and not in a file


def check_fit(dataset: Dataset, products: Iterable[Product]) -> None:
    for product in products:
        if dataset.kind == "voxels" and isinstance(product, Voxels):
            _check_resolution(dataset, product.resolution)
        elif dataset.kind == "views":
            views = len(dataset.shapes[0].files)
            if isinstance(product, Voxels) or (isinstance(product, ViewFeatures) and product.channel == "depth"):
                raise InputError(f"{dataset.name} holds pictures, which have no voxels or depth. Use meshes or grids.")
            if views % product.views:
                raise InputError(f"{dataset.name} has {views} views of each shape. Use --set views={views}.")


def _check_resolution(dataset: Dataset, resolution: int) -> None:
    read, complaint = file_reader(dataset), ""
    for shape in dataset.shapes[:TRIED]:
        try:
            margins(read_values(read(shape.files[0]), suffix_of(shape.files[0])).shape, resolution)
            return
        except InputError as error:
            complaint = f"{dataset.file_of(shape)} {error}."
    raise InputError(complaint)

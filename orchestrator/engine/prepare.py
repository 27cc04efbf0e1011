"""Preparing data on Ray: each task turns a few shapes' files into one shard for each product."""

from collections import defaultdict
from collections.abc import Iterator

import ray

from orchestrator.engine.connect import enter_worker, usable_nodes
from orchestrator.jobs import Job
from orchestrator.store.prepared import write_shard
from orchestrator.work import Status, Work, lacking_products
from trainers.data.dataset import Dataset, Shape
from trainers.data.products import WEIGHTS, Product, ViewFeatures
from trainers.data.sources import file_reader, refuse_bad_files
from trainers.data.weights import weights_folder
from trainers.errors import InputError

SHARD_SHAPES = 64
SHARD_BYTES = 32 * 2**20  # of input files
Parcel = list[tuple[Shape, list[tuple[str, bytes]]]]
Missing = list[tuple[Dataset, list[Product], list[Shape]]]


def _backbones(missing: Missing) -> set[str]:
    return {str(p.backbone) for _, products, _ in missing for p in products if isinstance(p, ViewFeatures)} & {*WEIGHTS}


def fetch_weights(missing: Missing, status: Status) -> None:
    for backbone in _backbones(missing):
        status.write(stage=f"Fetching the weights of {backbone}")
        weights_folder(backbone)


def prepare_data(work: Work, missing: Missing, status: Status) -> dict[str, str]:
    """Make what the store lacks. Returns the bad files by their shapes' keys, if they may be skipped."""
    total = sum(len(shapes) for _, _, shapes in missing)
    nodes = usable_nodes(work)
    on_gpu = any(node.gpus for node in nodes) and bool(_backbones(missing))
    task = ray.remote(_prepare_parcel).options(num_cpus=1, num_gpus=0.25 * on_gpu)
    running: dict[ray.ObjectRef, int] = {}
    causes: dict[str, str] = {}
    done = 0

    def wait_until(at_most: int) -> None:
        nonlocal done
        while len(running) > at_most:
            status.write(stage="Preparing shapes", done=done, total=total)
            [ready], _ = ray.wait(list(running))
            causes.update(ray.get(ready))
            done += running.pop(ready)

    for dataset, products, shapes in missing:
        for parcel in _parcels(dataset, shapes, causes):
            running[task.remote(work.light, products, parcel)] = len(parcel)
            wait_until(2 * sum(node.cpus for node in nodes))
    wait_until(0)
    named = {need.dataset.file_of(s): s.key for need in work.needs for s in need.dataset.shapes if s.key in causes}
    if not work.skip_bad:
        refuse_bad_files([f"{file} {causes[key]}" for file, key in sorted(named.items())])
    return {key: f"{file} {causes[key]}" for file, key in named.items()}


def skipped_by(job: Job, work: Work, bad: dict[str, str]) -> dict[str, str]:
    digests = {summary["digest"] for summary in job.spec.data.values()}
    keys = {key for need in work.needs if need.origin in digests for key in need.dataset.keys}
    return job.skipped | {key: text for key, text in bad.items() if key in keys}


def find_missing(work: Work) -> Missing:
    """Shapes grouped by the products that they lack, so that each file is read and rendered once."""
    first_at = {need.dataset.location: at for at, need in reversed(list(enumerate(work.needs)))}
    home = {shape.key: (first_at[need.dataset.location], shape) for need in work.needs for shape in need.dataset.shapes}
    groups: dict[tuple[int, frozenset[Product]], list[Shape]] = defaultdict(list)
    for key, products in sorted(lacking_products(work.store, work.needs).items()):
        groups[home[key][0], frozenset(products)].append(home[key][1])
    return [(work.needs[at].dataset, list(products), shapes) for (at, products), shapes in groups.items()]


def _parcels(dataset: Dataset, shapes: list[Shape], causes: dict[str, str]) -> Iterator[Parcel]:
    """Files travel to the workers, which need not see the disk that they lie on."""
    read, size = file_reader(dataset), 0
    parcel: Parcel = []
    for shape in shapes:
        try:
            parcel.append((shape, [(name, read(name)) for name in shape.files]))
            size += sum(len(content) for _, content in parcel[-1][1])
        except (InputError, OSError) as error:
            causes[shape.key] = f"cannot be read ({error})"
        if parcel and (len(parcel) == SHARD_SHAPES or size > SHARD_BYTES or shape is shapes[-1]):
            yield parcel
            parcel, size = [], 0


def _prepare_parcel(work: Work, products: list[Product], parcel: Parcel) -> dict[str, str]:
    from trainers.data.geometry import read_geometry
    from trainers.data.prepare import prepare

    enter_worker(work, cpus=1)
    arrays, causes = {}, {}
    for shape, files in parcel:
        try:
            arrays[shape.key] = prepare(read_geometry(files, shape.up), products)
        except InputError as error:
            causes[shape.key] = str(error)
    for at, product in enumerate(products if arrays else ()):
        write_shard(work.store, product, {key: made[at] for key, made in arrays.items()})
    return causes

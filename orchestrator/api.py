"""The Python interface: load a run and put it to work, or load a sweep's results. Starts no Ray."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from orchestrator.report.formats import records
from orchestrator.report.gather import gather
from orchestrator.spec import Spec
from orchestrator.store.files import Store
from orchestrator.store.models import load_datasets, load_model
from orchestrator.store.runs import Run, find_run
from trainers.data import damaged
from trainers.data.dataset import Shape
from trainers.data.geometry import read_geometry
from trainers.data.given import Given, read_each
from trainers.data.inputs import Inputs, Rows, all_keys, chunks
from trainers.data.prepare import prepare
from trainers.data.solids import Solid, read_solid
from trainers.distributed import Worker
from trainers.errors import InputError
from trainers.evaluation.retrieval import SHREC_LIMIT, rankings, unit_length

Source = str | Path
Latent = int | Source  # a seed, or a shape's file
EMBEDDED_AT_ONCE = 64
TRAINED_BY = {
    "sample": "a descriptor run with task=synthesis, or a cooperative run",
    "recover": "a descriptor run with task=recovery",
    "upscale": "a descriptor run with task=superres",
    "interpolate": "a cooperative run",
    "arithmetic": "a cooperative run, or one that has features",
    "embed": "a vipgan run, or a descriptor run with task=features",
}


def _open_store(store: Source | None) -> Store:
    return Store(store or os.environ.get("SHAPES_STORE") or "runs")


def load_results(sweep: str, store: Source | None = None) -> list[dict[str, Any]]:
    """One record for each cell of a sweep's tables, as in `shapes report --format csv`; ready for a DataFrame."""
    sections = gather(_open_store(store), [sweep]).sections
    return [r | {"table": t.name + section.variant} for section in sections for t in section.tables for r in records(t)]


def load_run(run: str, store: Source | None = None, up: str | None = None, skip_bad: bool = False) -> "Trained":
    """`up` is the up axis of the files that it will be given; by default that of its own data."""
    found = find_run(_open_store(store), run)
    if found.status not in ("finished", "stopped") and not (found.done and found.done.result["files"]):
        raise InputError(
            f"run {found.id} is {found.status}, so it has no model yet. `shapes show {found.id}` says more."
        )
    return Trained(found, up or found.spec["data"]["main"]["up"], [] if skip_bad else None)


@dataclass(frozen=True)
class Match:
    id: str
    label: str | None
    split: str
    similarity: float  # the cosine of the centred features


@dataclass
class Trained:
    run: Run
    up: str
    skipped: list[str] | None  # the bad files so far, if they may be skipped

    @cached_property
    def spec(self) -> Spec:
        return Spec(**self.run.spec)

    @cached_property
    def config(self) -> Any:
        return self.spec.settings

    @cached_property
    def model(self) -> Any:
        """The torch module, on the CPU."""
        return load_model(self.run)

    @property
    def metrics(self) -> dict[str, float]:
        return self.run.metrics

    def sample(self, count: int = 16, seed: int = 0) -> list[Solid]:
        """New shapes. Sample i is the one that `interpolate` and `arithmetic` know as seed + i."""
        self._require("sample")
        grids = torch.cat([self.model.sample(self._streams(part)) for part in chunks(seed + np.arange(count), 25)])
        return [Solid(f"sample-{seed + at:03d}", grid.numpy() > 0.5) for at, grid in enumerate(grids)]

    def recover(self, source: Source, mask: Source | None = None, occlusion: str | None = None) -> list[Solid]:
        """Fill in the voxels that are true in the `mask` grid, or else those that a simulated occlusion hides."""
        self._require("recover")
        results = []
        for _, (shape, hidden) in self._each(
            source, lambda given: damaged.occluded(given, self.config, mask, occlusion)
        ):
            filled = self.model.recover(torch.from_numpy(shape.voxels)[None].float(), torch.from_numpy(hidden)[None])
            results.append(shape.becomes(filled[0].numpy() > 0.5, shape.voxels & ~hidden))
        return results

    def upscale(self, source: Source) -> list[Solid]:
        """A finer grid from a coarse one. A mesh or a fine grid is first made coarse, as in training."""
        self._require("upscale")
        return [
            shape.becomes(self.model.upscale(torch.from_numpy(coarse)[None])[0].numpy() > 0.5, shape.voxels)
            for _, (shape, coarse) in self._each(source, lambda given: damaged.coarse(given, self.config))
        ]

    def interpolate(self, first: Latent, last: Latent, count: int = 8) -> list[Solid]:
        """Shapes along the straight line between two latents, ends included."""
        self._require("interpolate")
        (start, shape), (end, _) = self._latent(first), self._latent(last)
        grids = self.model.decode(start.lerp(end, torch.linspace(0, 1, count)[:, None])).numpy() > 0.5
        return [replace(shape, name=f"step-{at:03d}", voxels=grid) for at, grid in enumerate(grids)]

    def nearest_arithmetic(self, a: Source, b: Source, c: Source, k: int = 10) -> list[Match]:
        """The shapes of the run's data nearest to A - B + C. Each term is a file, or the id of one of those shapes."""
        self._require("embed")
        return self._nearest(self._feature(str(a)) - self._feature(str(b)) + self._feature(str(c)), k)

    def decoded_arithmetic(self, a: Latent, b: Latent, c: Latent) -> list[Solid]:
        """What a generator makes of A, B, C and A - B + C."""
        self._require("arithmetic")
        (first, shape), (second, _), (third, _) = map(self._latent, (a, b, c))
        grids = self.model.decode(torch.stack([first, second, third, first - second + third])).numpy() > 0.5
        return [
            replace(shape, name=name, voxels=grid) for name, grid in zip(("a", "b", "c", "a-b+c"), grids, strict=True)
        ]

    def embed(self, source: Source) -> tuple[list[str], np.ndarray]:
        """Ids, and a row of features for each. No shape's features depend on the others."""
        self._require("embed")
        products, none = self.spec.products, np.array([], int)
        shapes = self._each(
            source, lambda given: prepare(read_geometry(given.files, given.up), list(products.values()))
        )
        ids, features = [], []
        while batch := list(itertools.islice(shapes, EMBEDDED_AT_ONCE)):
            arrays: dict[str, Rows] = {
                name: np.stack([made[at] for _, made in batch]) for at, name in enumerate(products)
            }
            inputs = Inputs([given.key for given, _ in batch], arrays, none, none, none, none)
            features.append(self.model.embed(Worker(self.spec.seed), inputs, np.arange(len(batch))).numpy())
            ids += [given.id for given, _ in batch]
        if not ids:
            raise InputError(f"{source} has no shape that can be read.")
        return ids, np.concatenate(features)

    def search(self, source: Source, k: int = 10) -> dict[str, list[Match]]:
        """For each given shape, by its id, the k most similar in the run's data."""
        return {name: self._nearest(feature, k) for name, feature in zip(*self.embed(source), strict=True)}

    def ranked_lists(self) -> Iterator[tuple[str, list[tuple[str, float]]]]:
        """Each test shape's id with the list that SHREC17's metrics were scored on: ids and cosine distances."""
        if "list_length" not in self.run.per_shape():
            raise InputError(f"run {self.run.id} has no retrieval scores: they need features of labelled shapes.")
        shapes, features = self.gallery
        test = np.array([shape.split == "test" for shape in shapes])
        ids, lengths = self.run.per_shape()["ids"].tolist(), self.run.per_shape()["list_length"]
        unit = unit_length(features[test], features[~test].mean(0))
        for queries, ranking in rankings(unit):
            for query, order in zip(queries, ranking, strict=True):
                listed = order[: min(lengths[query], SHREC_LIMIT)]
                distances = (1 - unit[listed] @ unit[query]).clip(0).tolist()
                yield ids[query], [(ids[at], distance) for at, distance in zip(listed, distances, strict=True)]

    def _require(self, use: str) -> None:
        if use not in self.config.uses():
            can = f"It can {', '.join(self.config.uses())}. " * bool(self.config.uses())
            raise InputError(f"run {self.run.id} ({self.spec.label}) cannot {use}. {can}Use {TRAINED_BY[use]}.")

    def _each(self, source: Source, read: Callable[[Given], Any]) -> Iterator[tuple[Given, Any]]:
        return read_each(source, self.up, read, self.skipped)

    def _streams(self, seeds: Sequence[int] | np.ndarray) -> list[torch.Generator]:
        return Worker(self.spec.seed).generators(seeds, "sample")

    def _latent(self, term: Latent) -> tuple[torch.Tensor, Solid]:
        """The latent, and a shape that has the frame for results."""
        if str(term).isdecimal() and not (isinstance(term, str | Path) and Path(term).exists()):
            return self.model.latents(self._streams([int(str(term))]))[0], Solid("", np.empty(0))
        resolution = self.config.resolution
        shape = _the_one(
            term, [s for _, s in self._each(str(term), lambda g: read_solid(g.id, g.files, g.up, resolution))]
        )
        return self.model.infer(torch.from_numpy(shape.voxels).float(), self._streams(range(16))), shape

    @cached_property
    def gallery(self) -> tuple[list[Shape], np.ndarray]:
        """The run's own shapes, and their features."""
        data = load_datasets(self.run.store, self.spec, self.run.latest.provenance["skipped"])
        rows = np.searchsorted(all_keys(data["main"], data.get("extra")), [shape.key for shape in data["main"].shapes])
        return list(data["main"].shapes), self.run.outputs()["features"][rows].astype(np.float32)

    def _feature(self, term: str) -> np.ndarray:
        shapes, features = self.gallery
        if named := [row for shape, row in zip(shapes, features, strict=True) if shape.id == term]:
            return named[0]
        if Path(term).exists():
            return _the_one(term, list(self.embed(term)[1]))
        named = [row for shape, row in zip(shapes, features, strict=True) if shape.id.endswith(f"/{term}")]
        if not named:
            raise InputError(f"'{term}' is neither a file nor the id of a shape of this run, such as {shapes[0].id}.")
        return _the_one(term, named)

    @cached_property
    def _centred_gallery(self) -> tuple[np.ndarray, np.ndarray]:
        centre = self.gallery[1].mean(0)
        return centre, unit_length(self.gallery[1], centre)

    def _nearest(self, feature: np.ndarray, k: int) -> list[Match]:
        shapes, (centre, unit) = self.gallery[0], self._centred_gallery
        similarity = unit @ unit_length(feature[None], centre)[0]
        best = np.argsort(-similarity, kind="stable")[:k]
        return [Match(shapes[at].id, shapes[at].label, shapes[at].split, float(similarity[at])) for at in best]


def _the_one(term: object, found: list[Any]) -> Any:
    if len(found) != 1:
        raise InputError(f"'{term}' stands for {len(found)} shapes, but one is needed here.")
    return found[0]

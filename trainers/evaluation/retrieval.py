"""Retrieval: each shape queries the others by cosine similarity. Computed in blocks, so memory stays linear."""

from collections.abc import Iterator

import numpy as np

BLOCK = 256
SHREC_LIMIT = 1000  # the contest cuts every list to this
LINKS, SPREAD_STEPS, SPREAD_COMPONENTS = 10, 40, 384  # of the re-ranking
RECALLS = np.linspace(0, 1, 21)


def unit_length(features: np.ndarray, centre: np.ndarray) -> np.ndarray:
    centred = features.astype(np.float32) - centre
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-30)


def rankings(unit: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of queries, each query with all shapes from itself to the least similar. Ties keep the rows' order."""
    for start in range(0, len(unit), BLOCK):
        queries = np.arange(start, min(start + BLOCK, len(unit)))
        distances = np.maximum(1 - unit[queries] @ unit.T, 0, dtype=np.float32)
        distances[queries - start, queries] = -1
        # A distance's bits above its row's number sort as a stable argsort would, in a fraction of its time.
        keys = distances.view(np.int32).astype(np.int64) << 32 | np.arange(len(unit))
        keys.sort()
        yield queries, keys & 0xFFFFFFFF


def diffused(unit: np.ndarray) -> np.ndarray:
    """Label-free re-ranking: features spread along the graph of the scored shapes' nearest neighbours."""
    from scipy import sparse
    from sklearn.utils.extmath import randomized_svd

    count, links = len(unit), min(LINKS, len(unit) - 1)
    if unit.shape[1] > SPREAD_COMPONENTS and unit.any():
        unit = unit @ randomized_svd(unit, SPREAD_COMPONENTS, n_iter=1, random_state=0)[2].T
    blocks = []
    for start in range(0, count, BLOCK):
        similarity = unit[start : start + BLOCK] @ unit.T
        np.fill_diagonal(similarity[:, start:], -1)
        nearest = np.argpartition(-similarity, links)[:, :links]
        weights = np.take_along_axis(similarity, nearest, 1).clip(0) ** 3
        rows = np.arange(len(nearest) + 1) * links
        blocks.append(sparse.csr_array((weights.ravel(), nearest.ravel(), rows), similarity.shape))
    graph = (directed := sparse.vstack(blocks)) + directed.T
    scale = sparse.diags_array(np.maximum(graph.sum(1), 1e-9) ** -0.5)
    graph, spread = (0.99 * scale @ graph @ scale).tocsr(), unit
    for _ in range(SPREAD_STEPS):
        spread = unit + graph @ spread
    return unit_length(spread, np.zeros(1, np.float32))


def precisions(hits: np.ndarray) -> np.ndarray:
    return hits.cumsum(1) / np.arange(1, hits.shape[1] + 1)


def average_precision(hits: np.ndarray) -> np.ndarray:
    """Over the whole ranking. NaN for a query with nothing to find."""
    with np.errstate(invalid="ignore"):
        return (precisions(hits) * hits).sum(1) / hits.sum(1)


def precision_at_recalls(hits: np.ndarray) -> np.ndarray:
    """The best precision at or beyond each of `RECALLS`, for the queries that have something to find."""
    hits = hits[hits.any(1)]
    best_from = np.maximum.accumulate(precisions(hits)[:, ::-1], 1)[:, ::-1]
    found = hits.cumsum(1)
    reached = [(found >= recall * found[:, -1:] - 1e-9).argmax(1) for recall in RECALLS] if hits.size else []
    return np.take_along_axis(best_from, np.array(reached, int).reshape(len(RECALLS), -1).T, 1)


def shrec17(
    queries: np.ndarray, ranking: np.ndarray, lengths: np.ndarray, synsets: np.ndarray, subsynsets: np.ndarray
) -> dict[str, np.ndarray]:
    """The contest's scores for each query, whose list is the first `lengths` of its ranking and includes itself.

    Synsets and sub-synsets are numbers from one code, and rows are in the order of the label file.
    """
    ranking = ranking[:, :SHREC_LIMIT]
    places = np.arange(ranking.shape[1])
    listed = places < np.minimum(lengths, SHREC_LIMIT)[:, None]
    relevant = np.minimum(np.bincount(synsets)[synsets[queries]], SHREC_LIMIT)

    def gains(results: np.ndarray) -> np.ndarray:
        synset, subsynset = synsets[queries, None], subsynsets[queries, None]
        grade = np.select([subsynsets[results] == subsynset, subsynsets[results] == synset], [3, 2], 1)
        return grade * (synsets[results] == synset) * (places < relevant[:, None])

    hits = listed & (synsets[ranking] == synsets[queries, None])
    found, precision_sum = hits.sum(1), (precisions(hits) * hits).sum(1)
    p, r = found / np.maximum(listed.sum(1), 1), found / relevant
    members = (synsets != synsets[queries, None]).argsort(1, kind="stable")[:, : len(places)]
    discount = 1 / np.maximum(np.log2(places + 1), 1)
    return {
        "p": p,
        "r": r,
        "f1": 2 * p * r / np.maximum(p + r, 1e-12),
        "map": precision_sum / relevant,
        "map_by_hits": precision_sum / np.maximum(found, 1),
        "ndcg": (gains(ranking) * listed) @ discount / (-np.sort(-gains(members), 1) @ discount),
    }

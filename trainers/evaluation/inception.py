"""The Inception score, from a judge's class probabilities. Needs only numpy, so that reports can pool categories."""

from collections.abc import Sequence

import numpy as np

SPLITS = 10


def pooled_inception_score(categories: Sequence[np.ndarray]) -> float:
    """exp(E KL(p(y|x) || p(y))), averaged over ten splits that each take an equal part of every category."""
    splits = min(SPLITS, *map(len, categories))
    scores = []
    for split in range(splits):
        parts = [np.maximum(probabilities[split::splits].astype(float), 1e-30) for probabilities in categories]
        marginal = np.mean([part.mean(0) for part in parts], 0)
        scores.append(np.exp(np.mean([(part * np.log(part / marginal)).sum(1).mean() for part in parts])))
    return float(np.mean(scores))

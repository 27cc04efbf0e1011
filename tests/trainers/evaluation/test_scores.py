import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, balanced_accuracy_score
from sklearn.svm import LinearSVC

from trainers.data.dataset import Shape
from trainers.evaluation import repairs, retrieval, samples
from trainers.evaluation.features import CLASSIFIERS, score_features
from trainers.evaluation.inception import pooled_inception_score


def labelled(labels):
    return [Shape(str(at), str(at), str(label), "test", ()) for at, label in enumerate(labels)]


def test_average_precision_by_hand():
    hits = np.array([[1, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]], bool)
    np.testing.assert_allclose(retrieval.average_precision(hits), [(1 + 2 / 3) / 2, 1 / 4, np.nan])
    curve = retrieval.precision_at_recalls(hits)
    np.testing.assert_allclose(curve[:, [0, 10, 11, 20]], [[1, 1, 2 / 3, 2 / 3], [1 / 4] * 4])


@given(st.integers(0, 99))
def test_accuracy_and_map_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    labels = random.choice(3, 340, p=[0.6, 0.3, 0.1])  # more than one block of queries
    features = random.normal(size=(340, 6)) + np.eye(6)[labels]
    scores = score_features(features[:40], labelled(labels[:40]), features[40:], labelled(labels[40:]), "svm")
    unit, true = retrieval.unit_length(features[40:], features[:40].mean(0)), labels[40:]
    for query in (0, 299):
        others = np.arange(300) != query
        expected = average_precision_score(true[others] == true[query], unit[others] @ unit[query])
        assert scores["map"][query] == pytest.approx(100 * expected, abs=0.01)
    assert scores["class_accuracy"].mean() == pytest.approx(
        100 * balanced_accuracy_score(true, scores["predicted"].astype(int))
    )


def test_shrec17_scores_by_hand():
    # The query, shape 0, has synset 0 and sub-synset 7. Its class is shapes 0 to 3, with gains 3, 1, 2 and 3.
    synsets, subsynsets = np.array([0, 0, 0, 0, 1, 1]), np.array([7, 8, 0, 7, 1, 1])
    ranking = np.array([[0, 4, 2, 1, 5, 3]])
    found = retrieval.shrec17(np.array([0]), ranking, np.array([5]), synsets, subsynsets)
    precision_sum = 1 + 2 / 3 + 3 / 4
    expected = {"p": 3 / 5, "r": 3 / 4, "f1": 2 / 3, "map": precision_sum / 4, "map_by_hits": precision_sum / 3}
    expected["ndcg"] = (3 + 0 + 2 / np.log2(3) + 1 / 2) / (3 + 3 + 2 / np.log2(3) + 1 / 2)
    assert {name: values[0] for name, values in found.items()} == pytest.approx(expected)


def test_shrec17_cuts_lists_and_classes_to_a_thousand():
    one_class = np.zeros(1500, int)
    found = retrieval.shrec17(np.array([0]), np.arange(1500)[None], np.array([1500]), one_class, one_class)
    assert [values[0] for values in found.values()] == pytest.approx([1] * 6)


def test_the_inception_score_counts_the_classes_that_are_told_apart():
    sure = [np.eye(5)[[label] * count] for label, count in enumerate([20, 30, 50])]
    assert pooled_inception_score(sure) == pytest.approx(3)
    assert pooled_inception_score(sure[:1]) == pytest.approx(1) == pooled_inception_score([np.full((20, 5), 0.2)] * 3)


def test_fid_agrees_with_the_matrix_square_root():
    a, b = np.random.default_rng(0).normal(size=(2, 50, 4)) * [[[1]], [[2]]]
    first, second = np.cov(a.T), np.cov(b.T)
    expected = ((a.mean(0) - b.mean(0)) ** 2).sum() + np.trace(first + second - 2 * scipy.linalg.sqrtm(first @ second))
    assert samples.frechet_distance(a, b) == pytest.approx(expected.real)


def test_the_scores_expose_copies_and_the_mean_shape():
    training, real, fresh = np.random.default_rng(0).random((3, 30, 6, 6, 6)) < 0.3
    every = samples.controls(30, real, training) | {"fresh": fresh, "empty": fresh & False}
    scores = {name: samples.score_samples(grids, real, training, None, "") for name, grids in every.items()}
    assert {name: found["near_copies"].mean() for name, found in scores.items()} == dict.fromkeys(every, 0) | {
        "copied": 1
    }
    assert [scores[name]["coverage"].sum() for name in ("empty", "mean_shape", "real")] == [0, 1, 30]
    assert scores["fresh"]["coverage"].sum() > 12


def test_recovery_error_counts_only_hidden_voxels():
    grids = np.ones((1, 8, 8, 8), bool)
    found = repairs.score_recovery({"": np.full(grids.shape, 204, np.uint8)}, grids, ["a"], "half", 0.7)
    assert found[""] == pytest.approx({"recovery_error": 0, "recovery_soft_error": 0.2})
    assert (found["empty"]["recovery_error"], found["vote"]["recovery_error"]) == (1, 0)


def test_superres_error_counts_all_voxels():
    grids = np.zeros((1, 8, 8, 8), bool)
    grids[0, :5] = True
    found = {
        name: x["superres_error"][0] for name, x in repairs.score_superres({"": ~grids}, grids, 4, "means").items()
    }
    assert (found[""], found["nearest"], found["informed"]) == (1, 1 / 8, 0)


def test_reranking_follows_a_chain_of_neighbours_and_not_a_short_cut():
    angles = np.linspace(0, 3, 150)  # two long arcs side by side, whose ends are further apart than the arcs are
    arcs = [np.stack([np.cos(angles), np.sin(angles), np.full(150, side)], 1) for side in (-0.2, 0.2)]
    unit, labels = retrieval.unit_length(np.concatenate(arcs), np.zeros(3, np.float32)), np.arange(300) // 150

    def mean_precision(features):
        blocks = retrieval.rankings(features)
        return np.concatenate(
            [retrieval.average_precision(labels[r[:, 1:]] == labels[q, None]) for q, r in blocks]
        ).mean()

    assert mean_precision(retrieval.diffused(unit)) > mean_precision(unit) + 0.01
    assert np.isfinite(retrieval.diffused(np.zeros((3, 500), np.float32))).all() and retrieval.diffused(
        unit[:1]
    ).shape == (1, 3)


@given(st.integers(0, 99))
def test_a_ranking_starts_with_its_query_and_keeps_ties_in_order(seed):
    rows = np.random.default_rng(seed).choice(np.float32([-0.5, 0.5]), (300, 4))  # unit length, and exact products
    similarity = rows @ rows.T + 9 * np.eye(300)
    found = np.concatenate([ranking for _, ranking in retrieval.rankings(rows)])
    np.testing.assert_array_equal(found, np.argsort(-similarity, 1, kind="stable"))


def test_the_svm_is_scikit_learns_default_one():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=300)
    unit = retrieval.unit_length(random.normal(size=(300, 6)) + np.eye(6)[labels], np.zeros(6))
    ours, default = (model.fit(unit, labels) for model in (CLASSIFIERS["svm"](), LinearSVC()))
    np.testing.assert_allclose(ours.coef_, default.coef_, atol=2e-3)

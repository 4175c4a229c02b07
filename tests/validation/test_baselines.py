import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestCentroid

from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.splits import holdout, k_folds
from lgpsvm.validation.baselines import Blocks, logistic_regression, shrunken_centroids
from lgpsvm.validation.logistic import balanced_weights, logistic_scores
from lgpsvm.validation.shrunken_centroids import ShrunkenCentroids


def samples(sizes=(30, 20, 10), genes=256, effect=1.0, seed=0):
    rng, classes = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(size=(len(classes), genes)) + effect * (
        np.arange(genes) // 4 == classes[:, None]
    )
    return 5 + values * rng.uniform(0.5, 2, genes), classes


def both(values, classes, splits):
    cohort = Cohort.of(values, classes)
    blocks = Blocks.of(cohort, splits, np.random.default_rng(0))
    filled = np.nan_to_num(values - np.nanmean(values, axis=0))
    return [
        shrunken_centroids(values, cohort, blocks),
        logistic_regression(values, lambda: filled @ filled.T, cohort, blocks),
    ]


def five_folds(classes):
    rows = np.arange(len(classes))
    return k_folds(rows, classes, rows, np.random.default_rng(0))


@pytest.mark.parametrize("c", [1, 100])
def test_logistic_regression_matches_scikit_learn(c):
    values, classes = samples()
    values = (values - values.mean(axis=0)) / np.sqrt(values.var(axis=0).sum())
    train, gram = np.arange(60) % 4 > 0, values @ values.T
    weights = balanced_weights(train[None] * 1.0, classes, 3)
    scores = logistic_scores(
        lambda rows: rows @ gram, np.eye(3)[:, classes], weights, np.array([1 / c]), 1e-7, 500
    )
    oracle = LogisticRegression(C=c, class_weight="balanced", tol=1e-10, max_iter=1000)
    expected = oracle.fit(values[train], classes[train]).decision_function(values)
    np.testing.assert_allclose(scores[:, 0].T, expected, atol=1e-3)


@pytest.mark.parametrize("setting, genes", [(1, 64), (2, 16)])
def test_shrunken_centroids_match_scikit_learn(setting, genes):
    values, classes = samples()
    test, train = np.arange(0, 60, 4), np.flatnonzero(np.arange(60) % 4)
    whole = NearestCentroid().fit(values[train], classes[train])
    threshold = np.sort(np.abs(whole.deviations_).max(axis=0))[-genes - 1]
    shrunk = NearestCentroid(shrink_threshold=threshold).fit(values[train], classes[train])
    # Tibshirani measures distance in each gene's own spread, and scikit-learn does not.
    spread = whole.within_class_std_dev_ + np.median(whole.within_class_std_dev_)
    expected = -(((values[test] - shrunk.centroids_[:, None]) / spread) ** 2).sum(axis=2) / 2
    found = ShrunkenCentroids.of(values, classes, 3, [test, train]).scores((0,), setting)[0]
    np.testing.assert_allclose(found - found[0], expected - expected[0], atol=5e-3)


@pytest.mark.parametrize("shape", [((30, 20, 10), 256), ((600, 500), 12)])
def test_no_baseline_sees_the_labels_of_its_test_rows(shape):
    values, classes = samples(*shape)
    splits = five_folds(classes)
    before, test = both(values, classes, splits), splits[0][1]
    classes[test] = classes[test][::-1]
    for one, other in zip(before, both(values, classes, splits), strict=True):
        np.testing.assert_array_equal(one[: len(test)], other[: len(test)])


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("genes", [12, 256])
@pytest.mark.parametrize("kind", ["nested", "holdout"])
def test_both_find_a_clear_signal(missing, genes, kind):
    values, classes = samples(genes=genes, effect=4)
    rng = np.random.default_rng(0)
    values[rng.random(values.shape) < missing] = np.nan
    splits = (
        five_folds(classes) if kind == "nested" else [holdout(classes, np.arange(60), 0.3, rng)]
    )
    truth = classes[np.concatenate([test for _, test in splits])]
    assert all(np.mean(calls == truth) > 0.9 for calls in both(values, classes, splits))


def test_a_model_that_is_done_early_does_not_overflow_while_the_others_go_on():
    values, classes = samples((4, 4), genes=1, seed=14)
    with np.errstate(over="raise", invalid="raise"):
        both(values, classes, five_folds(classes))

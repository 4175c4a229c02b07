import numpy as np
import pytest
from tests import simulated

from lgpsvm.predict import residuals


@pytest.fixture(scope="module")
def centroids():
    return simulated.train(simulated.cohort(effect=1), validation="none").classifier.centroids


@pytest.mark.parametrize("step", [1, 3])
def test_margins_are_mahalanobis_distances_over_the_genes_sent(centroids, step):
    values, sent = simulated.cohort(seed=1).values, np.arange(200) % step == 0
    positions = centroids.place(centroids.ranker.apply(np.where(sent, values, np.nan)))
    means, factors = centroids.means[:, sent].astype(float), centroids.factors[:, sent]
    profile = means.mean(axis=0) - means.mean()
    covariance = np.diag(1 / centroids.weights[sent]) + factors.T @ factors / 5
    precision = np.linalg.inv(covariance + 9 + np.outer(profile, profile))

    def square(difference):
        return ((difference @ precision) * difference).sum(axis=-1)

    ranks = positions.ranks[:, sent]
    for pair, (a, b) in enumerate([means[[0, 1]], means[[0, 2]], means[[1, 2]]]):
        expected = (square(ranks - b) - square(ranks - a)) / square(a - b)
        np.testing.assert_allclose(positions.margins[:, pair], expected, atol=1e-3)


def test_a_training_sample_is_measured_as_if_it_had_been_left_out():
    rng, classes = np.random.default_rng(0), np.arange(20) % 2
    ranks = (rng.normal(size=300) + rng.normal(size=(20, 300))).astype(np.float32)

    def fitted(rows):
        means = np.stack([ranks[rows][classes[rows] == c].mean(axis=0) for c in (0, 1)])
        return means, ((ranks[rows] - means[classes[rows]]) ** 2).sum(axis=0) / 18 + 1

    first = np.arange(1)
    shortcut = residuals.measure(ranks, first, first, *fitted(np.arange(20)), np.array([10, 10]))
    means, variances = fitted(np.arange(1, 20))
    np.testing.assert_allclose(
        shortcut, residuals.measure(ranks, first, first, means, variances), rtol=1e-3
    )
    assert shortcut.likeness[0] == pytest.approx(np.corrcoef(ranks[0], means[0])[0, 1], abs=1e-4)
    assert shortcut.size[0] ** 2 == pytest.approx(
        ((ranks[0] - means[0]) ** 2 / variances).mean(), rel=1e-3
    )

import numpy as np
import pytest
from tests.svm import oracles

from lgpsvm.algebra import dot_products, square_norms
from lgpsvm.svm import compiled
from lgpsvm.svm.space import Parameters


def gram(p, x, z):
    kind, norms = compiled.KERNELS.index(p.kernel), (square_norms(x), square_norms(z))
    return compiled.kernel_matrices(kind, p.row()[None], dot_products(x, z).copy(), *norms)[0]


@pytest.mark.parametrize("kernel", oracles.KERNELS)
def test_kernels_follow_their_formulas(kernel):
    scores, _ = oracles.blobs(41)
    for p in oracles.draw(kernel, 100):
        expected = oracles.gram(p, scores[:22], scores[22:])
        actual = gram(p, scores[:22], scores[22:])
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-10 * np.abs(expected).max())


def test_the_exponential_is_accurate_over_its_range():
    points = np.sqrt(np.r_[0, np.geomspace(1e-12, 299, 5000), 1e300])[:, None]
    values = gram(Parameters("gaussian"), np.zeros((1, 1)), points)[0]
    np.testing.assert_allclose(values, np.exp(-(points[:, 0] ** 2)), rtol=1e-13, atol=1e-130)


@pytest.mark.parametrize("scale", [1e-3, 1, 30, 1e4])
def test_the_lgp_gram_matrix_is_finite_symmetric_and_positive_semidefinite(scale):
    scores = scale * oracles.blobs(20, 50)[0]
    # Copies, and copies but for rounding, are where the bracket cancels.
    scores = np.vstack([scores, scores[:4], scores[:4] * (1 + 2e-16), np.zeros((1, 50))])
    for p in oracles.draw("lgp", 150):
        kernel = gram(p, scores, scores)
        assert np.isfinite(kernel).all()
        np.testing.assert_array_equal(kernel, kernel.T)
        np.testing.assert_allclose(kernel.diagonal(), p.beta1 * (scores**2).sum(axis=1) + p.beta2)
        assert np.linalg.eigvalsh(kernel)[0] > -1e-8 * kernel.max()

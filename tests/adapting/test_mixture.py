import numpy as np
import pytest

from lgpsvm.adapting.mixture import Expected, fit_mixture

CENTRES = np.array([[2.0, 0], [-1, 2], [-1, -2]])
EXPECTED = Expected(CENTRES, np.eye(2), stretch=1, stretch_sd=0.3, variance=0.5)


def test_it_recovers_the_shift_the_stretch_and_an_uneven_mix():
    classes = np.repeat([0, 1, 2], [1600, 300, 100])
    truth = [0.8, -0.5] + 0.7 * CENTRES
    scores = truth[classes] + np.random.default_rng(0).normal(0, 0.6, (2000, 2))
    found = fit_mixture(scores, np.full(2000, -1), EXPECTED)
    assert found.centres == pytest.approx(truth, abs=0.06)
    assert found.variance == pytest.approx(0.36, rel=0.07)
    assert found.memberships.mean(axis=0) == pytest.approx([0.8, 0.15, 0.05], abs=0.01)


def test_with_every_label_and_no_prior_it_is_least_squares():
    classes = np.repeat([0, 1, 2], [5, 3, 2])
    scores = np.random.default_rng(1).normal(size=(10, 2))
    design = np.column_stack([np.tile(np.eye(2), (10, 1)), CENTRES[classes].ravel()])
    *shift, stretch = np.linalg.lstsq(design, scores.ravel())[0]
    vague = EXPECTED._replace(shift=1e8 * np.eye(2), stretch_sd=1e4)
    assert fit_mixture(scores, classes, vague).centres == pytest.approx(shift + stretch * CENTRES)

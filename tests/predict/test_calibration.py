import numpy as np
import pytest
from scipy.special import softmax

from lgpsvm.predict.calibration import Calibration, class_pairs, couple


def test_it_recovers_true_probabilities_from_biased_decisions_and_uneven_classes():
    rng = np.random.default_rng(0)
    classes = np.repeat([0, 1, 2], [6000, 1500, 1500])
    evidence = 1.5 * (1.5 * np.eye(3)[classes] + rng.normal(size=(9000, 3)))  # the log likelihoods
    decisions = (evidence[:, [0, 0, 1]] - evidence[:, [1, 2, 2]]) / 4 + [0.7, 0.5, -0.2]
    calibration = Calibration.fit(decisions, classes, 3)
    assert calibration.slope == pytest.approx(4, rel=0.05)
    assert np.abs(calibration.probabilities(decisions) - softmax(evidence, axis=1)).max() < 0.04


def test_a_few_perfect_decisions_do_not_give_certainty():
    decisions = np.repeat([[1.0], [-1.0]], 5, axis=0)
    chances = Calibration.fit(decisions, np.repeat([0, 1], 5), 2).probabilities(decisions)
    assert 0.9 < chances[0, 0] < 0.995


def test_coupling_gives_back_the_probabilities_that_the_odds_came_from():
    probabilities = np.random.default_rng(0).dirichlet(np.ones(5), 20)
    first, second = class_pairs(10)
    log_odds = np.log(probabilities[:, first] / probabilities[:, second])
    np.testing.assert_allclose(couple(log_odds), probabilities)
    np.testing.assert_allclose(couple(np.array([[1e9], [-1e9]])), np.eye(2), atol=1e-20)

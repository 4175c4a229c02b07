"""Finds the classes among a lab's scores: the model's own, shifted and stretched as a whole."""

from typing import NamedTuple

import numpy as np

from lgpsvm.arrays import Floats, Ints

_ROUNDS = 30
_PRIOR_SAMPLES = 10  # what the expected variance counts for


class Expected(NamedTuple):
    """What is believed before the lab's scores are seen."""

    centres: Floats
    """Classes x score dimensions, with a mean of 0."""
    shift: Floats
    """The covariance of the shift, whose mean is 0."""
    stretch: float
    stretch_sd: float
    variance: float
    """Of the scores within a class, in each dimension."""


class Mixture(NamedTuple):
    centres: Floats
    variance: float
    """Of a new sample about its class's centre, with the doubt about where that centre is."""
    memberships: Floats
    """Samples x classes: probabilities, given the lab's own mix of classes."""


def fit_mixture(scores: Floats, classes: Ints, expected: Expected) -> Mixture:
    """Variational EM for scores ~ N(shift + stretch * centre of the class, variance).

    The classes' shares are fitted too, which is what centring a cohort gets wrong. A class of -1
    is unknown.
    """
    (n, width), n_classes = scores.shape, len(expected.centres)
    known, centres = classes >= 0, expected.centres
    # A class's centre in the lab is its design times (shift, stretch).
    designs = np.concatenate([np.tile(np.eye(width), (n_classes, 1, 1)), centres[:, :, None]], 2)
    prior = np.zeros((width + 1, width + 1))
    prior[:width, :width], prior[width, width] = expected.shift, expected.stretch_sd**2
    precision = np.linalg.inv(prior)

    # At first, the cohort's mean is shared out between the shift and an uneven mix of classes.
    uneven = expected.stretch**2 * centres.T @ centres / n_classes / (n_classes + 1)
    shift = expected.shift @ np.linalg.solve(expected.shift + uneven, scores.mean(axis=0))
    found, doubt = shift + expected.stretch * centres, np.zeros(n_classes)
    variance, counts = expected.variance, np.zeros(n_classes)
    distances = _squared_distances(scores, found)
    for _ in range(_ROUNDS):
        nearest = distances.min(axis=1, keepdims=True)
        memberships = (counts + 1) * np.exp((nearest - distances) / variance / 2)
        memberships /= memberships.sum(axis=1, keepdims=True)
        memberships[known] = np.eye(n_classes)[classes[known]]
        counts = memberships.sum(axis=0)
        information = np.tensordot(designs * counts[:, None, None], designs, ([0, 1], [0, 1]))
        posterior = np.linalg.inv(precision + information / variance)
        evidence = np.tensordot(memberships.T @ scores, designs, 2) / variance
        found = designs @ (posterior @ (evidence + precision[-1] * expected.stretch))
        doubt = (designs @ posterior * designs).sum(axis=(1, 2))
        distances = _squared_distances(scores, found) + doubt
        scatter = (memberships * distances).sum() / width
        variance = (scatter + _PRIOR_SAMPLES * expected.variance) / (n + _PRIOR_SAMPLES)
    return Mixture(found, float(variance + doubt.mean() / width), memberships)


def _squared_distances(scores: Floats, centres: Floats) -> Floats:
    products = scores @ centres.T
    distances: Floats = (scores**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * products
    return distances

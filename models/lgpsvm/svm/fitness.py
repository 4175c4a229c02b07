"""What the swarm maximises: one minus a loss in [0, 1]."""

from typing import Literal

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.svm import pairs

Fitness = Literal["accuracy", "smooth"]

_STEEPNESS = 4.0


def error_rates(decisions: Floats, classes: Ints, n_classes: int) -> Floats:
    """Each machine's share of wrong votes in one fold."""
    wrong = pairs.winners(decisions, n_classes, len(classes)) != classes
    rates: Floats = wrong.sum(axis=1) / max(len(classes), 1)
    return rates


def smooth_losses(toward: Floats, classes: Ints) -> Floats:
    """Each machine's class-balanced mean of sigmoid(-steepness * margin), over all folds.

    `toward` is machines x samples x classes: a sample's decisions for its own class against each.
    They are centred between each pair's class means and scaled to unit size, as calibration will
    do. Left as they are, a machine that never commits would beat a biased one that is right.
    """
    n_classes = toward.shape[2]
    counts = np.bincount(classes, minlength=n_classes)
    weights = 1 / counts[classes] / np.count_nonzero(counts)
    means = np.zeros((len(toward), n_classes, n_classes))
    for c in np.flatnonzero(counts):
        means[:, c] = toward[:, classes == c].mean(axis=1)
    centred = toward - ((means - means.transpose(0, 2, 1)) / 2 * (counts > 0))[:, classes]
    size = np.sqrt(((centred**2).sum(axis=2) * weights).sum(axis=1) / (n_classes - 1))
    centred[:, np.arange(len(classes)), classes] = np.inf
    margins = centred.min(axis=2) / np.maximum(size, 1e-12)[:, None]
    losses: Floats = ((0.5 - 0.5 * np.tanh(_STEEPNESS / 2 * margins)) * weights).sum(axis=1)
    return losses


def from_loss(loss: Floats) -> Floats:
    """Rounded, so that equal accuracies tie whatever the order in which they were summed."""
    return np.round(1 - loss, 12)

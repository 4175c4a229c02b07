"""What the swarm maximises: one minus a weighted mean, over all test samples, of a loss in [0, 1].

No loss is negative, so the folds scored so far give an upper bound on the fitness.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.svm import duels

Fitness = Literal["accuracy", "smooth"]

_STEEPNESS = 4.0


def sample_weights(fitness: Fitness, test_classes: Sequence[Ints]) -> list[Floats]:
    """Each fold's weights. Accuracy counts every fold alike, the smooth fitness every class."""
    if fitness == "accuracy":
        n_folds = sum(len(classes) > 0 for classes in test_classes)
        return [np.ones(len(classes)) / len(classes) / n_folds for classes in test_classes]
    counts = np.bincount(np.concatenate(test_classes))
    return [1 / (counts[classes] * np.count_nonzero(counts)) for classes in test_classes]


def losses(fitness: Fitness, decisions: Floats, classes: Ints, n_classes: int) -> Floats:
    """Machines x samples: 1 for a wrong vote or, if smooth, 1 - sigmoid(steepness * margin)."""
    if fitness == "accuracy":
        return np.where(duels.winners(decisions, n_classes, len(classes)) == classes, 0.0, 1.0)
    margins = duels.margins(decisions, n_classes, classes)
    smooth: Floats = 0.5 - 0.5 * np.tanh(_STEEPNESS / 2 * margins)
    return smooth


def from_loss(loss: Floats) -> Floats:
    """Rounded, so that equal accuracies tie whatever the order in which they were summed."""
    return np.round(1 - loss, 12)

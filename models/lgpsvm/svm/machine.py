"""The one-vs-one support vector classifier."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.svm import compiled
from lgpsvm.svm.space import Parameters

_BATCH = 64  # samples decided together, few enough to stay in the CPU's cache


@dataclass(frozen=True)
class Svm:
    """A fitted C-SVC, laid out as in LIBSVM."""

    parameters: Parameters
    support: Floats
    """The support vectors, sorted by class."""
    starts: Ints
    """Class c has support vectors starts[c] to starts[c + 1]."""
    coefficients: Floats
    """Each support vector's weight against each other class: (classes - 1) x support vectors."""
    biases: Floats
    """One for each pair of classes."""

    @classmethod
    def fit(
        cls,
        scores: Floats,
        classes: Ints,
        n_classes: int,
        parameters: Parameters,
        class_weights: Floats | None = None,
    ) -> Self:
        problem, ordered = pose(scores, classes, scores[:0], n_classes, class_weights)
        coefficients = np.zeros((1, n_classes - 1, len(scores)))
        biases, _ = compiled.fit(
            problem, parameters.kernel, parameters.row()[None], np.arange(1), coefficients
        )
        kept = np.flatnonzero(coefficients[0].any(axis=0))
        starts = np.searchsorted(kept, problem.starts)
        return cls(parameters, ordered[kept], starts, coefficients[0].take(kept, axis=1), biases[0])

    def decide(self, scores: Floats) -> Floats:
        """Samples x pairs (0, 1), (0, 2) ... (1, 2) ...; a positive value favours the first class.

        A sample's values are the same to the last bit in any batch.
        """
        scores = np.ascontiguousarray(scores, dtype=np.float64)
        if scores.shape[1:] != self.support.shape[1:]:
            raise ValueError(f"expected {self.support.shape[1]} scores for each sample")
        kind, row = compiled.KERNELS.index(self.parameters.kernel), self.parameters.row()
        decisions = np.empty((len(scores), len(self.biases)))
        for start in range(0, len(scores), _BATCH):
            batch = slice(start, start + _BATCH)
            rows = compiled.kernel_matrix(kind, row, self.support, scores[batch])
            decisions[batch] = compiled.decide(rows, self.starts, self.coefficients, self.biases).T
        return decisions


def vote(decisions: Floats, n_classes: int) -> Ints:
    """The class that wins most pairs; of several, the first. Pairs lie along the last axis."""
    first, second = np.triu_indices(n_classes, 1)
    winners = np.where(decisions > 0, first, second).reshape(-1, len(first))
    winners += n_classes * np.arange(len(winners))[:, None]
    votes = np.bincount(winners.ravel(), minlength=n_classes * len(winners))
    return votes.reshape(*decisions.shape[:-1], n_classes).argmax(axis=-1)


def pose(
    scores: Floats, classes: Ints, test_scores: Floats, n_classes: int, class_weights: Floats | None
) -> tuple[compiled.Problem, Floats]:
    """The solver's input, and the training scores in its order."""
    order = np.argsort(classes, kind="stable")
    columns = np.concatenate([scores[order], test_scores], dtype=np.float64)
    ordered = columns[: len(order)]
    starts = np.searchsorted(classes[order], np.arange(n_classes + 1))
    weights = np.ones(n_classes) if class_weights is None else np.array(class_weights, np.float64)
    norms = np.einsum("ij,ij->i", columns, columns)
    return compiled.Problem(ordered @ columns.T, norms, starts, weights), ordered

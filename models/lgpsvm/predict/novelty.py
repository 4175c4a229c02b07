"""How far a sample lies from the training samples, in the space that the SVM works in."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm import jit
from lgpsvm.algebra import median, solve_positive
from lgpsvm.arrays import Floats, Ints, doubles

_WIDTH = 2.0  # of the Gaussian kernel: the square distance between two unrelated samples
_RIDGE = 0.1
_NO_SUPPORT = 0.02


@dataclass(frozen=True)
class Novelty:
    """Distances are over all scaled genes, including what PCA drops."""

    centres: Floats
    """Classes x components."""
    usual: float
    """The median training sample's distance to the nearest centre."""
    radius: float
    """A training sample's root mean square distance to the mean of all."""
    anchors: Floats
    anchor_norms: Floats
    """The scores and square norms of some training samples."""
    coefficients: Floats
    """Classes x anchors: kernel ridge regression on belonging to a class, with no intercept."""

    @classmethod
    def fit(cls, scores: Floats, norms: Floats, classes: Ints, n_classes: int, some: Ints) -> Self:
        """`some` are the rows that serve as anchors."""
        members = np.eye(n_classes)[classes]
        centres = members.T @ scores / np.maximum(members.sum(axis=0), 1)[:, None]
        usual = max(median(_nearest(centres, scores, norms)), 1e-6)
        radius = max(float(np.sqrt(norms.mean())), 1e-6)
        anchors, own = doubles(scores[some]), norms[some]
        squares = own[:, None] + own - (2 * anchors) @ anchors.T
        kernel = np.exp(np.maximum(squares, 0) / (-_WIDTH * radius**2))
        np.fill_diagonal(kernel, 1 + _RIDGE)
        coefficients = solve_positive(kernel, members[some]).T.copy()
        return cls(centres, usual, radius, anchors, own, coefficients)

    def distance(self, scores: Floats, norms: Floats) -> Floats:
        """To the nearest class's mean."""
        return _nearest(self.centres, scores, norms)

    def isolation(self, scores: Floats, norms: Floats, classes: Ints) -> Floats:
        """About 0 amid the training samples of a sample's class; it grows as they thin out."""
        out, width = np.empty(len(scores)), _WIDTH * self.radius**2
        own = *_checked(scores, norms, self.anchors), self.coefficients[classes.reshape(len(out))]
        _isolation(self.anchors, self.anchor_norms, width, *own, out)
        return out


def _nearest(centres: Floats, scores: Floats, norms: Floats) -> Floats:
    out = np.empty(len(scores))
    _least_distance(centres, *_checked(scores, norms, centres), out)
    return out


def _checked(scores: Floats, norms: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The compiled code checks no index."""
    if scores.shape != (len(norms), points.shape[1]):
        raise ValueError(f"expected {points.shape[1]} scores and a norm for each sample")
    return doubles(scores), doubles(norms)


# These two are loops because BLAS rounds a sample differently in another batch.
@jit.summing
def _least_distance(centres: Floats, scores: Floats, norms: Floats, out: Floats) -> None:
    for sample in range(len(scores)):
        least = np.inf
        for c in range(len(centres)):
            square = norms[sample]
            for k in range(centres.shape[1]):
                square += centres[c, k] * (centres[c, k] - 2 * scores[sample, k])
            least = square if square < least else least
        out[sample] = math.sqrt(least if least > 0 else 0.0)


@jit.summing
def _isolation(
    anchors: Floats,
    anchor_norms: Floats,
    width: float,
    scores: Floats,
    norms: Floats,
    coefficients: Floats,
    out: Floats,
) -> None:
    for sample in range(len(scores)):
        support = 0.0
        for a in range(len(anchors)):
            square = norms[sample] + anchor_norms[a]
            for k in range(anchors.shape[1]):
                square -= 2 * anchors[a, k] * scores[sample, k]
            support += coefficients[sample, a] * math.exp(-square / width if square > 0 else 0.0)
        out[sample] = -math.log(support if support > _NO_SUPPORT else _NO_SUPPORT)

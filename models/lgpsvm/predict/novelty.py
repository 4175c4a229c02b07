"""How far a sample lies from the training samples, in the space that the SVM works in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Ints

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
        usual = max(float(np.median(_nearest(centres, scores, norms))), 1e-6)
        radius = max(float(np.sqrt(norms.mean())), 1e-6)
        anchors, own = scores[some], norms[some]
        kernel = _gaussian(own[:, None] + own - 2 * anchors @ anchors.T, radius)
        np.fill_diagonal(kernel, 1 + _RIDGE)
        coefficients = np.linalg.solve(kernel, members[some]).T.copy()
        return cls(centres, usual, radius, anchors, own, coefficients)

    def distance(self, scores: Floats, norms: Floats) -> Floats:
        """To the nearest class's mean."""
        return _nearest(self.centres, scores, norms)

    def isolation(self, scores: Floats, norms: Floats, classes: Ints) -> Floats:
        """About 0 amid the training samples of a sample's class; it grows as they thin out."""
        squares = self.anchor_norms + np.einsum("ik,ak->ia", scores, self._doubled)
        kernel = _gaussian(squares + norms[:, None], self.radius)
        support = np.einsum("ia,ia->i", kernel, self.coefficients[classes])
        isolation: Floats = -np.log(np.maximum(support, _NO_SUPPORT))
        return isolation

    @cached_property
    def _doubled(self) -> Floats:
        return -2 * self.anchors


def _gaussian(squares: Floats, radius: float) -> Floats:
    kernel: Floats = np.exp(np.maximum(squares, 0) / (-_WIDTH * radius**2))
    return kernel


def _nearest(centres: Floats, scores: Floats, norms: Floats) -> Floats:
    # einsum, unlike BLAS, gives a row the same bits in any batch.
    squares = (centres**2).sum(axis=1) - 2 * np.einsum("ik,ck->ic", scores, centres)
    distances: Floats = np.sqrt(np.maximum(norms + squares.min(axis=1), 0))
    return distances

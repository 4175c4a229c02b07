"""How far a sample lies from every training class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Ints


@dataclass(frozen=True)
class Novelty:
    """The distance to the nearest class mean over all scaled genes, including what PCA drops."""

    centres: Floats
    """Classes x components."""
    usual: float
    """The median training sample's distance, which is the unit."""

    @classmethod
    def fit(cls, scores: Floats, norms: Floats, classes: Ints, n_classes: int) -> Self:
        centres = np.stack([scores[classes == c].mean(axis=0) for c in range(n_classes)])
        return cls(centres, max(float(np.median(_nearest(centres, scores, norms))), 1e-6))

    def of(self, scores: Floats, norms: Floats) -> Floats:
        return _nearest(self.centres, scores, norms) / self.usual


def _nearest(centres: Floats, scores: Floats, norms: Floats) -> Floats:
    # einsum, unlike BLAS, gives a row the same bits in any batch.
    squares = (centres**2).sum(axis=1) - 2 * np.einsum("ik,ck->ic", scores, centres)
    distances: Floats = np.sqrt(np.maximum(norms + squares.min(axis=1), 0))
    return distances

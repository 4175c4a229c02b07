"""How far a sample lies from every training class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Ints


@dataclass(frozen=True)
class Novelty:
    """The angle, in the scaled gene space, to the nearest class's mean direction."""

    centres: Floats
    """Classes x components, of unit length."""
    usual: float

    @classmethod
    def fit(cls, scores: Floats, norms: Floats, classes: Ints, n_classes: int) -> Self:
        units = scores / np.sqrt(np.maximum(norms, 1e-30))[:, None]
        centres = np.eye(n_classes)[classes].T @ units
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-30)
        return cls(centres, max(float(np.median(cls(centres, 1).of(scores, norms))), 1e-6))

    def of(self, scores: Floats, norms: Floats) -> Floats:
        cosines = (scores[:, None] * self.centres).sum(axis=2) / np.sqrt(norms[:, None] + 1e-30)
        return np.sqrt(np.maximum(1 - cosines.max(axis=1), 0)) / self.usual

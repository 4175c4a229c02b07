"""What a model's own held-out samples were like. Every check is a comparison with them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.predict.residuals import Residuals

_LEAST_SPREAD = 0.02
_FAR_BELOW = -2.0  # standard deviations: being very typical in one way excuses no more than this
_LIKENESS_SPREADS = 4.0
_BY_CHANCE = 3.4  # standard errors: a shuffled profile's likeness hardly ever lies higher


@dataclass(frozen=True)
class Familiarity:
    """Three signs of a new kind of sample are added up: its distance from the nearest class, its
    isolation from that class's samples, and genes that it expresses and they do not.
    """

    means: Floats
    scales: Floats
    """For each sign: the held-out samples' mean, and the inverse of their standard deviation."""
    spread: float
    """The standard deviation of their sum."""
    least_likeness: float
    unevenness: float | None
    """The held-out samples' median. None in a model of format 1, which measured no such samples."""

    @classmethod
    def fit(cls, distance: Floats, isolation: Floats, residuals: Residuals) -> Self:
        """From held-out samples. A sign that is the same for all of them is left out."""
        signs = np.stack([distance, isolation, residuals.excess], axis=1)
        means, spreads = signs.mean(axis=0), signs.std(axis=0)
        scales = (spreads > 0) / np.maximum(spreads, _LEAST_SPREAD)
        # A few samples understate how much the next one can differ.
        spread = max(float(((signs - means) @ scales).std()), 1) * (1 + 2 / len(signs))
        likeness = residuals.likeness
        least = likeness.mean() - _LIKENESS_SPREADS * max(likeness.std(), 0.05)
        return cls(means, scales, spread, float(least), float(np.median(residuals.unevenness)))

    def strangeness(self, distance: Floats, isolation: Floats, excess: Floats) -> Floats:
        """In standard deviations above the held-out samples' mean."""
        signs = (np.array([distance, isolation, excess]).T - self.means) * self.scales
        total: Floats = np.maximum(signs, _FAR_BELOW).sum(axis=1) / self.spread
        return total

    def likeness_needed(self, genes: Floats) -> Floats:
        """Another platform lowers it, so more than chance will do where the genes can show that."""
        needed: Floats = np.minimum(_BY_CHANCE / np.sqrt(genes + 1e-9), self.least_likeness)
        return needed

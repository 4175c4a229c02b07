"""What a model's own held-out samples were like. Every check is a comparison with them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.predict.residuals import Residuals

_LEAST_SPREAD = 0.01
_FAR_BELOW = -2.0  # standard deviations: being very typical in one way excuses no more than this
_LIKENESS_SPREADS = 4.0
_BY_CHANCE = 3.4  # standard errors: a shuffled profile's likeness hardly ever lies higher


@dataclass(frozen=True)
class Familiarity:
    """A sample has five signs. Three tell of a new type: its distance from the nearest class, its
    isolation from that class's samples, and genes that it expresses and they do not. The last of
    these, the size of all its genes' differences and its unlikeness tell of another platform.
    """

    means: Floats
    scales: Floats
    """For each sign: the held-out samples' mean, and the inverse of their standard deviation."""
    spread: float
    """The standard deviation of the first three's sum."""
    least_likeness: float
    unevenness: float | None
    """The held-out samples' median. None in a model of format 1, which measured no such samples."""

    @classmethod
    def fit(cls, distance: Floats, isolation: Floats, residuals: Residuals) -> Self:
        """From held-out samples. A sign that is the same for all of them is left out."""
        signs = _signs(distance, isolation, residuals)
        means, spreads = signs.mean(axis=0), signs.std(axis=0)
        # A few samples understate how much the next one can differ.
        scales = (spreads > 0) / np.maximum(spreads, _LEAST_SPREAD) / (1 + 1 / len(signs))
        spread = max(float(((signs - means) * scales)[:, :3].sum(axis=1).std()), 1)
        likeness = residuals.likeness
        least = likeness.mean() - _LIKENESS_SPREADS * max(likeness.std(), 0.05)
        return cls(means, scales, spread, float(least), float(np.median(residuals.unevenness)))

    def judge(
        self, distance: Floats, isolation: Floats, residuals: Residuals
    ) -> tuple[Floats, Floats]:
        """How much samples look like a new type, and like another platform.

        Both are in standard deviations above the held-out samples' mean.
        """
        signs = (_signs(distance, isolation, residuals) - self.means) * self.scales
        signs = np.maximum(signs, _FAR_BELOW)
        return signs[:, :3].sum(axis=1) / self.spread, signs[:, 2:].sum(axis=1) / 3

    def likeness_needed(self, genes: Floats) -> Floats:
        """Another platform lowers it, so more than chance will do where the genes can show that."""
        needed: Floats = np.minimum(_BY_CHANCE / np.sqrt(genes + 1e-9), self.least_likeness)
        return needed


def _signs(distance: Floats, isolation: Floats, own: Residuals) -> Floats:
    return np.array([distance, isolation, own.excess, own.size, -own.likeness]).T

"""What a model's own held-out samples were like. Every check is a comparison with them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm.algebra import median
from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.predict.residuals import Residuals
from lgpsvm.preprocess.normalise import LARGEST_LOG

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
    shows_direction: bool
    """Whether the genes have a usual profile that tells reversed values from right ones."""
    levels: Floats | None
    """Otherwise, the range in which a sample's mean value has to lie, if there is one."""

    @classmethod
    def fit(
        cls,
        distance: Floats,
        isolation: Floats,
        residuals: Residuals,
        values: Floats | None = None,
        rows: Ints | slice = slice(None),
    ) -> Self:
        """From held-out samples. A sign that is the same for all of them is left out.

        These `rows` of `values` are those samples as they were read.
        """
        signs = _signs(distance, isolation, residuals)
        means, spreads = signs.mean(axis=0), signs.std(axis=0)
        wider = 1 + 3 / len(signs)  # a few samples understate how much the next one can differ
        scales = (spreads > 0) / np.maximum(spreads, _LEAST_SPREAD) / wider
        spread = max(float(((signs - means) * scales)[:, :3].sum(axis=1).std()), 1) * wider
        likeness = residuals.likeness
        least = likeness.mean() - _LIKENESS_SPREADS * max(likeness.std(), 0.05)
        direction = residuals.direction
        lowest = min(direction.min(), direction.mean() - 2.5 * direction.std() - 0.02)
        shows = lowest > 0 and direction.mean() > 2 / np.sqrt(residuals.genes.max())
        levels = None if shows or values is None else _levels(values[rows])
        unevenness = median(residuals.unevenness)
        return cls(means, scales, spread, float(least), unevenness, bool(shows), levels)

    def may_be_reversed(self, values: Floats, residuals: Residuals) -> Mask:
        """Reversed values, such as qPCR cycles, would look like the opposite class."""
        if self.levels is None:
            return (residuals.direction < 0) & self.shows_direction
        level = mean_values(values)
        outside: Mask = (level < self.levels[0]) | (level > self.levels[1])
        return outside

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


def mean_values(values: Floats) -> Floats:
    means: Floats = np.nansum(values, axis=1) / np.maximum((values == values).sum(axis=1), 1)
    return means


def _levels(values: Floats) -> Floats | None:
    own = mean_values(values)
    if np.nanmax(values[:30]) <= LARGEST_LOG:
        margin = float(np.ptp(own)) / 4 + float(np.nan_to_num(np.nanstd(values[:30]))) / 2
        return np.array([own.min() - margin, own.max() + margin])
    if own.min() <= LARGEST_LOG:
        return None
    # Counts and intensities may come at almost any depth, but not as low as their own logs.
    return np.array([min(own.min() / 4, LARGEST_LOG), 10 ** np.ceil(np.log10(own.max()) + 3)])


def _signs(distance: Floats, isolation: Floats, own: Residuals) -> Floats:
    return np.array([distance, isolation, own.excess, own.size, -own.likeness]).T

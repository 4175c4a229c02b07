"""Moves a model's class means to where the classes lie in another lab's samples.

What tells the classes apart travels well, and the boundary between them does not. So the model's
contrasts are kept, and the lab's samples say where they start from and how large they are there.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lgpsvm.adapting.mixture import Expected, fit_mixture
from lgpsvm.arrays import Floats, Ints
from lgpsvm.predict.calibration import class_pairs
from lgpsvm.predict.centroids import Centroids
from lgpsvm.preprocess.normalise import Normaliser

# These were set on pairs of public studies, where halving or doubling any of them changes little.
# How much of a contrast is found again at another lab, give or take:
_STRETCH, _STRETCH_SD = 0.65, 0.2
# The variance of the boundary's shift: so many times what independent genes would give, plus these
# shares of the contrast's own, always and as far as the genes' usual levels are lost.
_GENES_TOGETHER, _SHIFT, _SHIFT_WITHOUT_PROFILE = 3.0, 0.03, 0.15
_MEANS_WORTH, _VARIANCES_WORTH = 20, 5  # what the model's own count for, in the lab's samples
# Classes are never quite the clusters that a lab's samples show. See `Centroids` for their use.
_BIAS, _DOUBT = 0.3, 0.05


class Moved(NamedTuple):
    centroids: Centroids
    class_mix: Floats


class Profile(NamedTuple):
    """A lab's mean sample, as a multiple of the model's, apart from its mix of classes."""

    slope: float
    """Near 1 on a like platform, 0 for log ratios and z-scores, and negative for qPCR cycles."""
    error: float
    offsets: Floats
    """What is left in each gene."""


@dataclass(frozen=True)
class Parent:
    """A model's class means in the genes that the lab measured."""

    centroids: Centroids

    @classmethod
    def of(cls, centroids: Centroids, genes: Ints) -> Self:
        by_gene = ("means", "within", "weights", "factors")
        kept = {name: getattr(centroids, name)[..., genes] for name in by_gene}
        return cls(replace(centroids, **kept))

    @cached_property
    def middle(self) -> Floats:
        middle: Floats = self.centroids.means.mean(axis=0, dtype=np.float64)
        return middle

    @cached_property
    def effects(self) -> Floats:
        """Classes x genes."""
        effects: Floats = self.centroids.means - self.middle
        return effects

    def profile(self, mean: Floats) -> Profile:
        design = np.column_stack([self.middle, np.ones(len(mean)), self.effects[1:].T])
        root = np.sqrt(self.centroids.weights)
        solver = np.linalg.pinv(design * root[:, None]) * root
        offsets = mean - design @ (solver @ mean)
        offsets *= np.sqrt(len(mean) / max(len(mean) - design.shape[1], 1))
        return Profile(float(solver[0] @ mean), float(np.linalg.norm(solver[0] * offsets)), offsets)

    def move(self, ranker: Normaliser, ranks: Floats, classes: Ints) -> Moved:
        """`ranks` are the lab's samples by `ranker`, with no gap. A class of -1 is unknown."""
        old, n, mean = self.centroids, len(ranks), ranks.mean(axis=0, dtype=np.float64)
        centres, loadings = self.effects @ self._axes.T, self._loadings
        scores = (ranks - mean) @ self._axes.T
        rest = ((ranks - mean - scores @ loadings) ** 2).sum(axis=0) / max(n - 1, 1)
        # How far genes vary apart from the classes tells the lab's unit, whatever its classes.
        unit = max(float(rest @ old.weights / (old.within @ old.weights + 1e-9)), 1e-3) ** 0.5
        position = self._locator @ (mean - self.middle)
        found = fit_mixture(scores + position, classes, self._expected(centres, mean, unit))

        mix = found.memberships.mean(axis=0)
        means = mean + (found.centres - position) @ loadings
        # Labelled samples also teach it what each gene does in this lab.
        labelled = (classes == np.arange(len(means))[:, None]).astype(np.float64)
        counts = labelled.sum(axis=1, keepdims=True)
        lessons = (labelled @ ranks - counts * means) / (counts + _MEANS_WORTH)
        means += lessons - mix @ lessons

        squares = ((ranks - found.memberships @ means) ** 2).sum(axis=0)
        within = (squares + _VARIANCES_WORTH * unit**2 * old.within) / (n - 1 + _VARIANCES_WORTH)
        first, second = class_pairs(len(old.noise))
        gaps = ((found.centres[first] - found.centres[second]) ** 2).sum(axis=1)
        centroids = Centroids(
            ranker,
            means.astype(np.float32),
            within.astype(np.float32),
            n * mix,
            old.weights / np.float32(unit**2),
            old.factors * np.float32(unit),
            # It is never surer of a pair of classes than the model was at home.
            np.maximum(4 * found.variance / (gaps + 1e-9), old.noise),
            bias=_BIAS,
            doubt=_DOUBT,
            profile_variance=0.0,
        )
        return Moved(centroids, mix)

    def _expected(self, centres: Floats, mean: Floats, unit: float) -> Expected:
        """The lab's mean sample tells its mix of classes, as far as genes kept their levels."""
        old, axes, profile = self.centroids, self._axes, self.profile(mean)
        by_genes = ((self._locator * profile.offsets) ** 2).sum() / len(axes)
        share = _SHIFT * unit**2 + _SHIFT_WITHOUT_PROFILE * (unit - profile.slope) ** 2
        shift = _GENES_TOGETHER * by_genes * np.eye(len(axes))
        shift += share * centres.T @ centres / len(centres)
        alone = np.maximum(old.within - (old.factors**2).sum(axis=0), 0)
        variance = ((axes**2 @ alone).sum() + ((axes @ old.factors.T) ** 2).sum()) / len(axes)
        return Expected(
            centres, shift, _STRETCH * unit, _STRETCH_SD * unit, unit**2 * max(variance, 1e-3)
        )

    @cached_property
    def _axes(self) -> Floats:
        """Dimensions x genes: the space of the class means, in which distances are plain ones."""
        weights = class_weights(replace(self.centroids, profile_variance=0.0))
        sizes, directions = np.linalg.eigh(self.effects @ weights.T)
        kept = sizes > 1e-6 * sizes[-1]
        axes: Floats = (directions[:, kept] / np.sqrt(sizes[kept])).T @ weights
        return axes

    @cached_property
    def _loadings(self) -> Floats:
        """Dimensions x genes: what a step along an axis does to the genes."""
        loadings: Floats = np.linalg.pinv(self.effects @ self._axes.T) @ self.effects
        return loadings

    @cached_property
    def _locator(self) -> Floats:
        """Like the axes, but blind to a profile that another platform flattens."""
        weights = class_weights(self.centroids)
        locator: Floats = np.linalg.pinv(weights @ self._loadings.T, 1e-9) @ weights
        return locator


def class_weights(centroids: Centroids) -> Floats:
    return centroids.discriminant(np.ones(len(centroids.within), bool).tobytes()).weights

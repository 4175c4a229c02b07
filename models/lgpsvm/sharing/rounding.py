"""Coarse numbers. With exact ones, two models that differ by one sample would give it away."""

from dataclasses import replace

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.predict.centroids import Centroids
from lgpsvm.predict.familiarity import Familiarity
from lgpsvm.predict.novelty import Novelty
from lgpsvm.preprocess.normalise import LARGEST_LOG

_STEP = 0.5  # in standard deviations; for a size, in doublings


def rounded(values: Floats, deviation: Floats) -> Floats:
    """To about half of `deviation`, which broadcasts over `values`. Where that is 0, exact."""
    step = _STEP * rounded_sizes(deviation)
    coarse = np.round(values / np.where(step > 0, step, 1)) * step + 0.0  # no sign on a zero
    return np.where(step > 0, coarse, values).astype(values.dtype)


def rounded_sizes(sizes: Floats) -> Floats:
    """To two levels in each doubling. 0 stays 0."""
    doublings = np.log2(np.where(sizes > 0, sizes, 1))
    return ((sizes > 0) * np.exp2(np.round(doublings / _STEP) * _STEP)).astype(sizes.dtype)


def rounded_centroids(centroids: Centroids) -> Centroids:
    """With every gene's numbers rounded, and without the ways in which a class's samples differ."""
    within = rounded_sizes(centroids.within)
    deviation, ranker = np.sqrt(within), centroids.ranker
    return replace(
        centroids,
        ranker=replace(ranker, profile=rounded(ranker.profile, deviation)),
        means=rounded(centroids.means, deviation),
        within=within,
        weights=rounded_sizes(centroids.weights),
        factors=centroids.factors[:0].copy(),
    )


def rounded_checks(novelty: Novelty, familiarity: Familiarity) -> tuple[Novelty, Familiarity]:
    """A median or an extreme is one sample's own number, by which that sample would be known."""
    levels, unevenness = familiarity.levels, familiarity.unevenness
    if levels is not None:
        levels = rounded(levels, np.minimum(np.diff(levels), LARGEST_LOG) / 8)
    return replace(novelty, usual=float(f"{novelty.usual:.2g}")), replace(
        familiarity,
        levels=levels,
        unevenness=unevenness and round(unevenness, 2),
    )

"""The area under the ROC curve, of each class against the rest."""

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.results.record import Estimate
from lgpsvm.validation.intervals import proportions


def mean_area(scores: Floats, truth: Ints) -> float:
    """The mean AUC alone. `scores` is samples x classes, and every class has a sample."""
    weights = np.ones(len(truth))
    return float(
        np.mean([_area(column, truth == c, weights)[0] for c, column in enumerate(scores.T)])
    )


def areas(
    scores: Floats, truth: Ints, weights: Floats, groups: Ints, sizes: Floats, discount: Floats
) -> tuple[Estimate | None, list[Estimate | None]]:
    """The mean AUC, and each class's.

    `sizes` are the classes' effective sample sizes, and `discount` scales them for the two limits.
    An AUC gets the interval of a proportion with the same variance. That is the larger of DeLong's,
    which is 0 when the classes separate, and Newcombe's (2006), which assumes their shape.
    """
    seen = np.flatnonzero(sizes)
    by_class: list[Estimate | None] = [None] * len(sizes)
    if len(seen) < 2:
        return None, by_class
    found = [_area(scores[:, c], truth == c, weights) for c in seen]
    area = np.array([value for value, _ in found])
    errors = np.array([np.bincount(groups, influence) for _, influence in found])

    own, rest = sizes[seen], sizes.sum() - sizes[seen]
    shape = (1 - area) / (2 - area) + area / (1 + area)
    assumed = own * rest / (1 + ((own + rest) / 2 - 1) * shape)
    # Every error between two classes counts against both, so half the classes are independent.
    assumed = np.r_[assumed, len(seen) / 2 / np.mean(1 / assumed)]
    area, errors = np.r_[area, area.mean()], np.vstack([errors, errors.mean(axis=0)])
    measured = (area * (1 - area) + 1e-12) / ((errors**2).sum(axis=1) + 1e-24)

    *each, mean = proportions(area, np.outer(discount, np.minimum(assumed, measured)))
    for c, estimate in zip(seen, each, strict=True):
        by_class[c] = estimate
    return mean, by_class


def _area(scores: Floats, member: Mask, weights: Floats) -> tuple[float, Floats]:
    """The AUC, and how much each sample moves it. Ties count half."""
    rank = np.unique(scores, return_inverse=True)[1]
    own, rest = weights * member, weights * ~member
    own, rest = own / own.sum(), rest / rest.sum()
    own_at, rest_at = np.bincount(rank, own), np.bincount(rank, rest)
    beats = (rest_at.cumsum() - rest_at / 2)[rank]
    beaten = 1 - (own_at.cumsum() - own_at / 2)[rank]
    area = min(float(own @ beats), 1.0)
    return area, own * (beats - area) + rest * (beaten - area)

"""95% intervals that stay sensible for tiny classes and at 100% accuracy.

They carry Clopper and Pearson's construction over to any statistic of a table of counts: draw each
class's row from its Dirichlet posterior, with one imagined failure for the lower limit and one
imagined success for the upper.
"""

from collections.abc import Callable

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.results.record import Estimate

_DRAWS = 1000


def sample_worth(classes: Ints, groups: Ints, n_classes: int) -> Floats:
    """What one sample of each class counts for, when a group's samples are one observation.

    Below, `worth` has this twice: for the lower limit, then for the upper.
    """
    cells, sizes = np.unique(groups * n_classes + classes, return_counts=True)
    squares = np.bincount(cells % n_classes, sizes**2, n_classes)
    worth: Floats = np.bincount(classes, minlength=n_classes) / np.maximum(squares, 1)
    return worth


Statistics = Callable[[Ints, Ints, Floats], Floats]
"""(rows, columns, draws x cells) -> draws x statistics."""


def estimates(
    counts: Ints, worth: Floats, statistics: Statistics, failure: Ints, success: Ints
) -> list[Estimate]:
    """`counts` has a row for each class. `failure` and `success` name a column in each row."""
    sizes = counts.sum(axis=1)
    seen = np.flatnonzero(sizes)
    # The smaller a class, the more it could be hiding, so the more of the imagined sample it gets.
    imagined = 1 / (sizes[seen] * worth[0, seen])
    imagined /= np.linalg.norm(imagined) ** 0.5 * imagined.sum() ** 0.5

    rng, limits = np.random.default_rng(0), []
    for each, column, quantile in zip(worth, (failure, success), (0.025, 0.975), strict=True):
        shape = counts * each[:, None]
        shape[seen, column[seen]] += imagined
        rows, columns = np.nonzero(shape)
        draws = rng.standard_gamma(shape[rows, columns], (_DRAWS, len(rows))) + 1e-300
        draws *= (sizes / np.maximum(add_up(draws, rows, len(sizes)), 1e-300))[:, rows]
        limits.append(np.quantile(statistics(rows, columns, draws), quantile, axis=0))
    rows, columns = np.nonzero(counts)
    values = statistics(rows, columns, counts[rows, columns][None].astype(np.float64))[0]
    return [
        Estimate(value=value, low=round(min(low, value), 12), high=round(max(high, value), 12))
        for value, low, high in zip(values.round(12), *limits, strict=True)
    ]


def add_up(draws: Floats, bins: Ints, n_bins: int) -> Floats:
    """Draws x bins: the sums of the cells that fall in each bin."""
    sums: Floats = draws @ (bins[:, None] == np.arange(n_bins)).astype(np.float64)
    return sums


def proportion(hits: float, total: float, worth: Floats) -> Estimate | None:
    """Clopper and Pearson's interval."""
    from scipy.special import betaincinv  # slow to import, and prediction never needs it

    if not total:
        return None
    good, bad = hits * worth, (total - hits) * worth
    low = betaincinv(good[0], bad[0] + 1, 0.025) if hits else 0.0
    high = betaincinv(good[1] + 1, bad[1], 0.975) if hits < total else 1.0
    return Estimate(value=hits / total, low=low, high=high)

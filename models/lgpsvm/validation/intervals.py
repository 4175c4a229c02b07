"""95% intervals that stay sensible for tiny classes and at 100% accuracy.

Clopper and Pearson's lower limit for a proportion is a quantile of the posterior after adding one
imagined failure, and their upper limit one after adding an imagined success. The functions here
carry that over to means of several classes, and to any statistic of a confusion matrix.

`information` is always 2 x classes: how many independent samples each class's calls amount to,
first for the lower limit and then for the upper.
"""

from collections.abc import Callable

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.results.record import Estimate

_DRAWS = 500
_LEVELS = np.array([0.025, 0.975])
_IS_UPPER = np.array([[0.0], [1.0]])

Statistics = Callable[[Ints, Ints, Floats], Floats]
"""(rows, columns, draws x cells) -> draws x statistics."""


def effective_sizes(classes: Ints, groups: Ints, weights: Floats, n_classes: int) -> Floats:
    """Kish's effective sample size of each class, when a group's samples are one observation."""
    cells, cell = np.unique(groups * n_classes + classes, return_inverse=True)
    squares = np.bincount(cells % n_classes, np.bincount(cell, weights) ** 2, n_classes)
    sizes: Floats = np.bincount(classes, weights, n_classes) ** 2 / np.maximum(squares, 1e-300)
    return sizes


def proportions(rates: Floats, information: Floats) -> list[Estimate | None]:
    """Clopper and Pearson's interval for each rate. None where it rests on no sample."""
    good, bad = rates * information, (1 - rates) * information
    limits = _beta_limits(good + _IS_UPPER, bad + 1 - _IS_UPPER)
    return [
        bounded(*each) if size > 0 else None
        for size, *each in zip(information[0], rates, *limits, strict=True)
    ]


def class_mean(
    means: Floats, squares: Floats, information: Floats, shares: Floats, spread: float = 0
) -> Estimate:
    """A weighted mean over the classes of an outcome that lies between 0 and 1.

    `means` and `squares` are each class's mean outcome and mean squared outcome, and `shares`
    weigh the classes. `spread` is a standard deviation to add to that of sampling. The limits come
    from the beta distribution with the posterior's mean and variance.
    """
    seen = information[0] > 0
    means, squares, information = means[seen], squares[seen], information[:, seen]
    shares, imagined = shares[seen] / shares[seen].sum(), _imagined(information[0])
    total = information + imagined
    first = (means * information + imagined * _IS_UPPER) / total
    second = (squares * information + imagined * _IS_UPPER) / total
    mean = first @ shares
    variance = ((second - first**2) / (total + 1)) @ shares**2 + spread**2
    size = np.maximum(mean * (1 - mean) / np.maximum(variance, 1e-12) - 1, 1)
    low, high = _beta_limits((mean * size)[:, None], ((1 - mean) * size)[:, None])[:, 0]
    return bounded(means @ shares, low, high)


def simulated(counts: Floats, information: Floats, statistics: Statistics) -> list[Estimate]:
    """Any statistics of a confusion matrix, by drawing each row from its Dirichlet posterior."""
    sizes, own = counts.sum(axis=1), np.arange(len(counts))
    seen = np.flatnonzero(sizes)
    imagined = _imagined(information[0, seen])
    # An imagined error goes where real ones do; failing that, to the smallest other class.
    likely = counts + 0.5 / (1 + sizes)
    likely[own, own] = -1

    rng, limits = np.random.default_rng(0), []
    for each, column, level in zip(information, (likely.argmax(axis=1), own), _LEVELS, strict=True):
        shape = counts * (each / np.maximum(sizes, 1e-300))[:, None]
        shape[seen, column[seen]] += imagined
        rows, columns = np.nonzero(shape)
        draws = rng.standard_gamma(shape[rows, columns], (_DRAWS, len(rows))) + 1e-300
        draws *= (sizes / np.maximum(add_up(draws, rows, len(sizes)), 1e-300))[:, rows]
        limits.append(np.sort(statistics(rows, columns, draws), axis=0)[int(level * _DRAWS)])
    rows, columns = np.nonzero(counts)
    values = statistics(rows, columns, counts[rows, columns][None])[0]
    return [bounded(*each) for each in zip(values, *limits, strict=True)]


def add_up(draws: Floats, bins: Ints, n_bins: int) -> Floats:
    """Draws x bins: the sums of the cells that fall in each bin."""
    sums: Floats = draws @ (bins[:, None] == np.arange(n_bins)).astype(np.float64)
    return sums


def bounded(value: float, low: float, high: float) -> Estimate:
    """An estimate whose interval holds its value, without rounding noise."""
    value, low, high = (round(float(each), 12) for each in (value, low, high))
    return Estimate(value=value, low=min(low, value), high=max(high, value))


def _imagined(sizes: Floats) -> Floats:
    """The smaller a class, the more it could hide, so the more of the imagined sample it gets."""
    shares = 1 / sizes
    imagined: Floats = shares / np.sqrt(np.sqrt(shares @ shares) * shares.sum())
    return imagined


def _beta_limits(good: Floats, bad: Floats) -> Floats:
    """The lower limits of the first row's beta distributions, and the upper of the second's."""
    from scipy.special import betaincinv  # slow to import, and prediction never needs it

    limits: Floats = betaincinv(np.maximum(good, 1e-9), np.maximum(bad, 1e-9), _LEVELS[:, None])
    return limits

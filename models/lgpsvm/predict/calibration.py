"""Probabilities, under equal class priors, from the SVM's pairwise decision values."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from lgpsvm import jit
from lgpsvm.arrays import Floats, Ints, doubles

_DOUBT = 0.3  # samples' worth of label noise: without it, perfect folds would claim certainty
_USUAL_SLOPE = 10.0  # a normal prior's scale, so that a few lucky samples cannot claim much
_LEAST_LOG_ODDS, _SUREST = 0.1, 50.0
_CELLS_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Calibration:
    """With few samples and many genes, an SVM's boundary sits too near the smaller class, whatever
    the class weights. Each pair's offset moves it to the middle of the two classes' mean held-out
    decisions. One slope then turns decisions into log odds.
    """

    offsets: Floats
    slope: float

    @classmethod
    def fit(cls, decisions: Floats, classes: Ints, n_classes: int) -> Self:
        """`decisions` are out of fold: samples x pairs."""
        from scipy.optimize import minimize_scalar  # slow to import, and prediction never needs it

        counts = np.bincount(classes, minlength=n_classes)
        means = _class_means(decisions, classes, n_classes)
        first, second = class_pairs(decisions.shape[1])
        pairs = np.arange(len(first))
        middles = (means[first, pairs] + means[second, pairs]) / 2
        offsets = np.where((counts[first] > 0) & (counts[second] > 0), middles, 0)

        # One slope needs few samples, and each costs classes squared.
        some = np.argsort(classes, kind="stable")[:: max(1, decisions.size // _CELLS_AT_ONCE)]
        decisions, classes = decisions[some] - offsets, classes[some]
        doubt = _DOUBT / len(classes)
        targets = (1 - doubt) * np.eye(n_classes)[classes] + doubt / n_classes
        targets *= len(classes) / n_classes / np.bincount(classes)[classes, None]

        def loss(log_slope: float) -> float:
            slope = math.exp(log_slope)
            fit = np.vdot(targets, np.log(couple(slope * decisions)))
            return (slope / _USUAL_SLOPE) ** 2 / 2 - float(fit)

        best = minimize_scalar(loss, bounds=(-4, 5), method="bounded", options={"xatol": 0.02})
        return cls(offsets, float(np.exp(best.x)))

    def probabilities(self, decisions: Floats) -> Floats:
        return couple(self.slope * (decisions - self.offsets))

    def noise(self, decisions: Floats, classes: Ints) -> Floats:
        """For each pair, the variance of a held-out sample's position, with the classes at ±1.

        It is read off the log odds at a class's mean, which are 2 over that variance.
        """
        first, second = class_pairs(len(self.offsets))
        means = _class_means(decisions, classes, int(second.max()) + 1)
        pairs = np.arange(len(first))
        log_odds = self.slope * (means[first, pairs] - means[second, pairs]) / 2
        noise: Floats = 2 / np.maximum(log_odds, _LEAST_LOG_ODDS)
        return noise


def couple(log_odds: Floats) -> Floats:
    """Pairs to classes, after Price et al. (1995): 1 / p(i) = 1 + sum of the odds against i."""
    out = np.ones((len(log_odds), len(_rivals(log_odds.shape[1])[0])))
    if log_odds.shape[1] != math.comb(out.shape[1], 2):
        raise ValueError("expected log odds for each pair of classes")
    _couple(doubles(log_odds), out)
    return out


@jit.entry
def _couple(log_odds: Floats, out: Floats) -> None:
    n_classes = out.shape[1]
    for sample in range(len(out)):
        own, pair, total = out[sample], 0, 0.0
        for c in range(n_classes):
            for d in range(c + 1, n_classes):
                odds = math.exp(min(max(log_odds[sample, pair], -_SUREST), _SUREST))
                own[c], own[d], pair = own[c] + 1 / odds, own[d] + odds, pair + 1
            own[c] = 1 / own[c]
            total += own[c]
        for c in range(n_classes):
            own[c] /= total


def in_favour(by_pair: Floats) -> Floats:
    """Samples x classes x rivals, from samples x pairs: each value as it favours the class."""
    pairs, signs = _rivals(by_pair.shape[1])
    return by_pair.take(pairs, axis=1) * -signs


@cache
def class_pairs(n_pairs: int) -> tuple[Ints, Ints]:
    """Each pair's first class and second class: (0, 1), (0, 2) ... (1, 2) ..."""
    first, second = np.triu_indices(int((2 * n_pairs) ** 0.5) + 1, 1)
    return first, second


def pair_of(one: int, other: int, n_classes: int) -> int:
    """The place of two classes among the pairs."""
    first, second = sorted((one, other))
    return first * (2 * n_classes - first - 1) // 2 + second - first - 1


def _class_means(decisions: Floats, classes: Ints, n_classes: int) -> Floats:
    members = np.eye(n_classes)[classes].T
    means: Floats = members @ decisions / np.maximum(members.sum(axis=1, keepdims=True), 1)
    return means


@cache
def _rivals(n_pairs: int) -> tuple[Ints, Floats]:
    """For each class, its pairs, and the sign that turns their decisions against it."""
    first, second = class_pairs(n_pairs)
    n_classes = int(second.max()) + 1
    pairs = np.array([np.flatnonzero((first == c) | (second == c)) for c in range(n_classes)])
    return pairs, np.where(first[pairs] == np.arange(n_classes)[:, None], -1.0, 1.0)

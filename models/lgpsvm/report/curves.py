"""The numbers behind the ROC, calibration and call-rate figures.

Probabilities assume equal class priors, so calibration and call rate weight the classes equally.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.results.estimates import HeldOutPrediction

CALIBRATION_BINS = 10
THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Roc:
    false_positive_rate: Floats
    sensitivity: Floats

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.sensitivity, self.false_positive_rate))


@dataclass(frozen=True)
class Calibration:
    """One entry for each bin of top probability that holds a sample."""

    stated: Floats
    observed: Floats
    share: Floats

    @property
    def error(self) -> float:
        return float(self.share @ np.abs(self.observed - self.stated))


@dataclass(frozen=True)
class CallRate:
    """What is called, and how well, when calls below each threshold are withheld."""

    thresholds: Floats
    """Descending."""
    called: Floats
    accuracy: Floats

    def table(self) -> list[tuple[float, float, float]]:
        """Threshold, share called and accuracy, at the round thresholds that leave some call."""
        rows = []
        for threshold in THRESHOLDS:
            if passed := int(np.sum(self.thresholds >= threshold)):
                rows.append((threshold, self.called[passed - 1], self.accuracy[passed - 1]))
        return rows


@dataclass(frozen=True)
class Curves:
    roc: dict[str, Roc]
    """Each tested class against the rest."""
    calibration: Calibration
    call_rate: CallRate


def held_out_curves(
    classes: Sequence[str], predictions: Sequence[HeldOutPrediction]
) -> Curves | None:
    """None where there are no held-out probabilities."""
    rows = [[p.probabilities[name] for name in classes] for p in predictions if p.probabilities]
    if not rows:
        return None
    probabilities = np.array(rows)
    code = {name: k for k, name in enumerate(classes)}
    truth = np.array([code[p.true_class] for p in predictions])
    right = np.array([p.top_class == p.true_class for p in predictions])
    weights = 1 / np.bincount(truth)[truth]
    weights /= weights.sum()
    confidence = probabilities.max(axis=1)

    thresholds, (called, called_right) = _totals_above(confidence, weights, weights * right)
    return Curves(
        roc={classes[k]: _roc(probabilities[:, k], truth, k) for k in np.unique(truth)},
        calibration=_calibration(confidence, weights, weights * right),
        call_rate=CallRate(thresholds, called, called_right / called),
    )


def _totals_above(scores: Floats, *amounts: Floats) -> tuple[Floats, list[Floats]]:
    """The distinct scores, descending, and each amount's total at or above each of them."""
    negated, rank = np.unique(-scores, return_inverse=True)
    return -negated, [np.bincount(rank, amount).cumsum(dtype=float) for amount in amounts]


def _roc(scores: Floats, truth: Ints, positive: int) -> Roc:
    member = (truth == positive).astype(float)
    _, (false, true) = _totals_above(scores, 1 - member, member)
    return Roc(np.r_[0, false / false[-1]], np.r_[0, true / true[-1]])


def _calibration(confidence: Floats, weights: Floats, right_weights: Floats) -> Calibration:
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    _, bins = np.unique(bins, return_inverse=True)
    share = np.bincount(bins, weights).astype(float)
    stated = np.bincount(bins, weights * confidence) / share
    return Calibration(stated, np.bincount(bins, right_weights) / share, share)

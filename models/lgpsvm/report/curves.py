"""The numbers behind the ROC and call-rate figures.

Probabilities assume equal class priors, so the call rate weights the classes equally.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.results.estimates import CalibrationCurve, HeldOutPrediction
from lgpsvm.validation.calibration_curve import calibration_curve

THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Roc:
    false_positive_rate: Floats
    sensitivity: Floats

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.sensitivity, self.false_positive_rate))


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
    """Each tested class against the rest. Empty if only one class was tested."""
    calibration: CalibrationCurve | None
    call_rate: CallRate | None


def held_out_curves(
    classes: Sequence[str],
    predictions: Sequence[HeldOutPrediction],
    calibration: CalibrationCurve | None = None,
) -> Curves:
    """Those that `predictions` allow. `calibration` is worked out if the result stored none."""
    rows = [each.probabilities or each.scores for each in predictions]
    if not rows or not all(rows):
        return Curves({}, calibration, None)
    scores = np.array([[row[name] for name in classes] for row in rows if row])
    code = {name: k for k, name in enumerate(classes)}
    truth = np.array([code[each.true_class] for each in predictions])
    tested = [k for k in range(len(classes)) if 0 < np.sum(truth == k) < len(truth)]
    roc = {classes[k]: _roc(scores[:, k], truth, k) for k in tested}
    if not predictions[0].probabilities:
        return Curves(roc, None, None)

    right = np.array([each.top_class == each.true_class for each in predictions])
    weights = 1 / np.bincount(truth)[truth]
    weights /= weights.sum()
    confidence = scores.max(axis=1)
    thresholds, (called, called_right) = _totals_above(confidence, weights, weights * right)
    calibration = calibration or calibration_curve(scores, truth)
    return Curves(roc, calibration, CallRate(thresholds, called, called_right / called))


def _totals_above(scores: Floats, *amounts: Floats) -> tuple[Floats, list[Floats]]:
    """The distinct scores, descending, and each amount's total at or above each of them."""
    negated, rank = np.unique(-scores, return_inverse=True)
    return -negated, [np.bincount(rank, amount).cumsum(dtype=float) for amount in amounts]


def _roc(scores: Floats, truth: Ints, positive: int) -> Roc:
    member = (truth == positive).astype(float)
    _, (false, true) = _totals_above(scores, 1 - member, member)
    return Roc(np.r_[0, false / false[-1]], np.r_[0, true / true[-1]])

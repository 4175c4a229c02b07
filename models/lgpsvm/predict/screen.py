"""Whether a profile is the kind of data that a model was trained on."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.predict.traits import Reference, Traits
from lgpsvm.preprocess.normalise import Kind, is_unlogged

_MIN_COVERAGE = 0.5  # of the usual training sample's; below it, under 95% of calls stay the same
_SURE = 0.9  # no change among a sample's lowest values overturns a call this probable
_GENES_FOR_SPREAD, _GENES_FOR_SHAPE = 5, 20
_CHANCE_DEVIATIONS = 3.4  # a shuffled profile's likeness hardly ever lies this far above 0
_TRAINING_MISFITS = 0.025  # a likeness check that more of the training samples fail is not used
_FLOOR_SLACK = 0.03
_LARGEST_LOG = 25.0  # 2^25 reads of one gene is more than any assay gives
_UNUSUAL_DEPTH = math.log(3)

_OFF_SCALE = (
    "The values are on another scale than the training data (another unit or depth, or logged on "
    "one side only), and this call may depend on it. Send them on the training data's scale."
)


@dataclass(frozen=True)
class Screen:
    reference: Reference
    usual: Floats
    """The `Traits` of the training samples: lowest, median and highest."""
    least_likeness: float | None
    """None where samples have no profile in common, as in most log ratios or z-scores."""
    class_depths: Floats | None
    """Each class's median log depth, for a model whose calls can depend on depth."""

    @classmethod
    def fit(cls, cohort: Cohort, kind: Kind, influence: Floats) -> Self:
        reference, traits = Reference.fit(cohort, kind, influence)
        informative = [each for each in traits if each.floor < 1] or traits
        class_depths = None
        if kind in ("none", "log") and is_unlogged(cohort.values, np.arange(len(traits))):
            depths = np.array([each.log_depth for each in traits])
            classes = range(cohort.n_classes)
            class_depths = np.array([np.median(depths[cohort.classes == c]) for c in classes])
        return cls(
            reference,
            np.quantile(informative, [0, 0.5, 1], axis=0),
            _least_likeness(np.array([each.likeness for each in informative]), len(influence)),
            class_depths,
        )

    def objection(
        self, sample: Traits, call: int, probability: float | None, recall: Callable[[float], int]
    ) -> str | None:
        """Why the call should be withheld, if it should.

        `recall(factor)` is the class that the sample gets when its values are multiplied by that.
        """
        return self._objection_to_shape(sample) or (
            None if self._scale_is_harmless(sample, call, probability, recall) else _OFF_SCALE
        )

    def _objection_to_shape(self, sample: Traits) -> str | None:
        (_, median, high), least = self._ranges, self.least_likeness
        if sample.coverage < _MIN_COVERAGE * median.coverage:
            return (
                f"Too many genes are missing: those sent carry {sample.coverage:.1%} of the "
                f"model's influence, and a call needs {_MIN_COVERAGE * median.coverage:.1%}."
            )
        if sample.floor == 1 and self._n_genes > 2:
            return "Every gene has the same value, so the profile holds no information."
        if least is not None and sample.likeness < least:
            return (
                f"The profile does not resemble the training data (correlation "
                f"{sample.likeness:.2f}, where {least:.2f} is the least accepted). Check that the "
                f"gene ids match the values, and that genes were not centred or scaled."
            )
        if self._n_genes >= _GENES_FOR_SHAPE and 1 - sample.floor < (1 - high.floor) / 2:
            return (
                f"{sample.floor:.0%} of the genes share the lowest value, against at most "
                f"{high.floor:.0%} in training. Send genes that were not measured as missing."
            )
        return None

    def _scale_is_harmless(
        self, sample: Traits, call: int, probability: float | None, recall: Callable[[float], int]
    ) -> bool:
        low, median, high = self._ranges
        if self.reference.kind == "ranks" and self.least_likeness is not None:
            # Ranks ignore the unit, but not values that were clipped or lost in changing it.
            unclipped = low.floor - _FLOOR_SLACK <= sample.floor <= high.floor + _FLOOR_SLACK
            if (unclipped and sample.coverage == 1) or (probability or 0) >= _SURE:
                return True
        looks_logged = sample.peak < _LARGEST_LOG and low.peak > 2 * _LARGEST_LOG
        if looks_logged or not _near(sample.level, low.level, high.level):
            return False
        if self._n_genes >= _GENES_FOR_SPREAD and not _near(
            sample.log_spread, low.log_spread, high.log_spread
        ):
            return False
        depths = self.class_depths
        if depths is None or abs(sample.log_depth - depths[call]) < _UNUSUAL_DEPTH:
            return True
        return recall(math.exp(median.log_depth - sample.log_depth)) == call

    @property
    def _n_genes(self) -> int:
        return len(self.reference.influence)

    @cached_property
    def _ranges(self) -> list[Traits]:
        return [Traits(*row) for row in self.usual.tolist()]


def _least_likeness(training: Floats, n_genes: int) -> float | None:
    by_chance = min(_CHANCE_DEVIATIONS / math.sqrt(n_genes), 0.6)
    least = max(min(np.median(training) / 2, 0.8 * training.min()), by_chance)
    misfits = np.count_nonzero(training < least)
    if n_genes < _GENES_FOR_SHAPE or misfits > round(_TRAINING_MISFITS * len(training)):
        return None
    return float(least)


def _near(value: float, low: float, high: float) -> bool:
    """The fixed part of the margin is for cohorts whose samples were all made equal in this."""
    margin = min((high - low) / 2 + 0.25, 1.0)
    return low - margin <= value <= high + margin

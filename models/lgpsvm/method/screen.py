"""Whether a profile is the kind of data that a model was trained on."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from lgpsvm.arrays import Floats
from lgpsvm.method.cohort import Cohort
from lgpsvm.method.genes import GeneStats
from lgpsvm.method.normalise import Kind, Normaliser

MIN_COVERAGE = 0.5
"""Below this share of the genes' influence, calls change too often to be given."""

_SURE = 0.9  # no change among a sample's lowest values overturns a call this probable
_LEAST_GENES = 20  # fewer cannot show a shape, and may well all be equal


class Traits(NamedTuple):
    """One value for each sample, taken over the genes that it has."""

    coverage: Floats
    floor: Floats
    """The share of genes tied at the sample's lowest value."""
    level: Floats
    """The mean, less the training mean of the same genes."""
    log_spread: Floats
    """Log of the standard deviation, over the one that training samples have in the same genes."""
    likeness: Floats
    """The correlation of its rank scores with the typical profile."""


@dataclass(frozen=True)
class Screen:
    reference: Floats
    """4 x genes: influence, mean rank score, mean value and mean square value in training."""
    usual: Floats
    """The `Traits` of the training samples: lowest, median and highest."""

    @classmethod
    def fit(cls, cohort: Cohort, influence: Floats) -> Self:
        rows = np.arange(len(cohort.values))
        raw: GeneStats = cohort.stats("none", rows)
        ranks, typical = cohort.normalised("ranks"), cohort.stats("ranks", rows).mean
        reference = np.stack([influence, typical, raw.mean, raw.variance + raw.mean**2])
        # A training sample is part of the typical profile, which would flatter its likeness.
        traits = _traits(cohort.values, ranks, reference, 1 / len(rows))
        measured = traits[:, traits[1] < 1] if (traits[1] < 1).any() else traits
        return cls(reference, np.quantile(measured, [0, 0.5, 1], axis=1))

    @cached_property
    def ranker(self) -> Normaliser:
        return Normaliser("ranks", self.reference[1])

    def traits(self, values: Floats, ranks: Floats) -> Traits:
        return Traits(*_traits(values, ranks, self.reference, 0.0))

    def reasons(self, traits: Traits, kind: Kind, probability: Floats | None) -> list[list[str]]:
        """Why each sample's call should be withheld. `probability` is that of its top class."""
        confidence = [0.0] * len(traits.floor) if probability is None else probability.tolist()
        samples = zip(*(column.tolist() for column in traits), strict=True)
        return [
            self._judge(Traits(*sample), kind, sure >= _SURE)
            for sample, sure in zip(samples, confidence, strict=True)
        ]

    @cached_property
    def _ranges(self) -> list[Traits]:
        return [Traits(*row) for row in self.usual.tolist()]

    @cached_property
    def _least_likeness(self) -> float | None:
        """None where genes have no typical level to be like, as in log ratios or z-scores."""
        low, middle, _ = self._ranges
        if self.reference.shape[1] < _LEAST_GENES or middle.likeness < 0.4:
            return None
        return float(max(min(middle.likeness / 2, 0.8 * low.likeness), middle.likeness / 4))

    def _judge(self, sample: Traits, kind: Kind, sure: bool) -> list[str]:
        low, _, high = self._ranges
        if sample.coverage < MIN_COVERAGE:
            return [
                f"Too many genes are missing: those sent carry {sample.coverage:.0%} of the "
                f"model's influence, and a call needs {MIN_COVERAGE:.0%}."
            ]
        if sample.floor == 1 and self.reference.shape[1] > 2:
            return ["Every gene has the same value, so the profile holds no information."]
        least = self._least_likeness
        if least is not None and sample.likeness < least:
            return [
                f"The profile does not resemble the training data (correlation "
                f"{sample.likeness:.2f}, where {least:.2f} is the least accepted). Check that the "
                f"gene ids match the values, and that genes were not centred or scaled."
            ]
        if sample.floor > max(1 - (1 - high.floor) / 2, 3 / self.reference.shape[1]):
            return [
                f"{sample.floor:.0%} of the genes share the lowest value, against at most "
                f"{high.floor:.0%} in training. Send genes that were not measured as missing."
            ]

        # Ranks ignore the unit, but not values that were clipped or lost in changing it.
        same_floor = low.floor - 0.03 <= sample.floor <= high.floor + 0.03
        same_ranks = same_floor and sample.coverage == 1
        if kind == "ranks" and least is not None and (same_ranks or sure):
            return []
        if self._on_scale(sample, any_depth=kind == "depth_log"):
            return []
        return [
            "The values are on another scale than the training data (another unit or depth, or "
            "logged on one side only), and this call depends on it. Send them as in training."
        ]

    def _on_scale(self, sample: Traits, any_depth: bool) -> bool:
        low, _, high = self._ranges
        if any_depth:  # only the ratio of mean to spread has to look right
            return True
        if self.reference.shape[1] < _LEAST_GENES:
            width = high.level - low.level
            return bool(low.level - width <= sample.level <= high.level + width)
        return _near(sample.level, low.level, high.level) and _near(
            sample.log_spread, low.log_spread - 0.2, high.log_spread + 0.2
        )


def _near(value: float, low: float, high: float) -> bool:
    margin = (high - low) / 2
    return low - margin <= value <= high + margin


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _traits(values: Floats, ranks: Floats, reference: Floats, own_part: float) -> Floats:
    """The fields of `Traits` x samples. `own_part` of a sample is taken out of the typical one."""
    influence, typical, means, squares = reference[0], reference[1], reference[2], reference[3]
    out = np.zeros((5, len(values)))
    for sample in range(len(values)):
        row, scores = values[sample], ranks[sample]
        n = lost = x = xx = m = mm = a = aa = b = bb = ab = 0.0
        for gene in range(len(row)):
            known = row[gene] == row[gene]
            weight = 1.0 if known else 0.0
            value, score = (row[gene] if known else 0.0), (scores[gene] if known else 0.0)
            usual = weight * typical[gene] - own_part * score
            n, lost = n + weight, lost + (1 - weight) * influence[gene]
            x, xx = x + value, xx + value * value
            m, mm = m + weight * means[gene], mm + weight * squares[gene]
            a, aa, b, bb = a + score, aa + score * score, b + usual, bb + usual * usual
            ab += score * usual
        lowest, tied = np.inf, 0
        for value in row:
            lowest = value if value < lowest else lowest
        for value in row:
            tied += value == lowest
        if n == 0:
            out[1, sample] = 1.0
            continue
        own, expected = max(xx / n - (x / n) ** 2, 1e-300), max(mm / n - (m / n) ** 2, 1e-300)
        spreads = max((aa - a * a / n) * (bb - b * b / n), 1e-12)
        out[0, sample] = max(1 - lost, 0.0)
        out[1, sample] = tied / n
        out[2, sample] = (x - m) / n
        out[3, sample] = (np.log(own) - np.log(expected)) / 2
        out[4, sample] = (ab - a * b / n) / np.sqrt(spreads)
    return out

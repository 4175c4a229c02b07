"""Whether a profile is the kind of data that a model was trained on."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lgpsvm import jit
from lgpsvm.arrays import Floats
from lgpsvm.method.cohort import Cohort
from lgpsvm.method.normalise import Kind, Normaliser

MIN_COVERAGE = 0.5
"""Below this share of the genes' influence, calls change too often to be given."""

OFF_SCALE = (
    "The values are on another scale than the training data (another unit or depth, or logged on "
    "one side only), and this call may depend on it. Send them on the training data's scale."
)

_SURE = 0.9  # no change among a sample's lowest values overturns a call this probable
_GENES_FOR_SPREAD, _GENES_FOR_SHAPE = 5, 20
_DEEPER = math.log(3)


class Traits(NamedTuple):
    """One sample, over the genes that it has."""

    coverage: float
    floor: float
    """The share of genes tied at the sample's lowest value."""
    level: float
    """Its mean less the training mean of the same genes, in their standard deviations."""
    log_spread: float
    """Log of its standard deviation over that of the same genes in training."""
    likeness: float
    """The correlation of its rank scores with the typical profile."""


@dataclass(frozen=True)
class Screen:
    """Level and spread are those of the normalised values or, since ranks have none, the raw."""

    kind: Kind
    reference: Floats
    """4 x genes: influence, mean rank score, mean value and mean square value in training."""
    usual: Floats
    """The `Traits` of the training samples: lowest, median and highest."""

    @classmethod
    def fit(cls, cohort: Cohort, kind: Kind, influence: Floats) -> Self:
        rows = np.arange(len(cohort.values))
        scaled: Kind = "none" if kind == "ranks" else kind
        stats, typical = cohort.stats(scaled, rows), cohort.stats("ranks", rows).mean
        reference = np.stack([influence, typical, stats.mean, stats.variance + stats.mean**2])
        # A training sample is part of the typical profile, which would flatter its likeness.
        own_part = 1 / len(rows)
        traits = _traits(cohort.normalised(scaled), cohort.normalised("ranks"), reference, own_part)
        informative = traits[traits[:, 1] < 1]
        usual = np.quantile(informative if len(informative) else traits, [0, 0.5, 1], axis=0)
        return cls(kind, reference, usual)

    def traits(self, values: Floats, normalised: Floats) -> list[Traits]:
        pair = (values, normalised)
        if self.kind != "ranks":
            pair = (normalised, self._ranker.apply(values))
        return [Traits(*row) for row in _traits(*pair, self.reference, 0.0).tolist()]

    def objection(self, sample: Traits, probability: float | None) -> str | None:
        """Why the call should be withheld, if it should. `probability` is the top class's."""
        (low, _, high), n_genes, least = self._ranges, self.reference.shape[1], self._least_likeness
        if sample.coverage < MIN_COVERAGE:
            return (
                f"Too many genes are missing: those sent carry {math.floor(100 * sample.coverage)}%"
                f" of the model's influence, and a call needs {MIN_COVERAGE:.0%}."
            )
        if sample.floor == 1 and n_genes > 2:
            return "Every gene has the same value, so the profile holds no information."
        if least is not None and sample.likeness < least:
            return (
                f"The profile does not resemble the training data (correlation "
                f"{sample.likeness:.2f}, where {least:.2f} is the least accepted). Check that the "
                f"gene ids match the values, and that genes were not centred or scaled."
            )
        if n_genes >= _GENES_FOR_SHAPE and 1 - sample.floor < (1 - high.floor) / 2:
            return (
                f"{sample.floor:.0%} of the genes share the lowest value, against at most "
                f"{high.floor:.0%} in training. Send genes that were not measured as missing."
            )
        if self.kind == "ranks" and least is not None:
            # Ranks ignore the unit, but not values that were clipped or lost in changing it.
            intact = sample.coverage == 1 and low.floor - 0.03 <= sample.floor <= high.floor + 0.03
            if intact or (probability or 0) >= _SURE:
                return None
        on_scale = _near(sample.level, low.level, high.level) and (
            n_genes < _GENES_FOR_SPREAD or _near(sample.log_spread, low.log_spread, high.log_spread)
        )
        return None if on_scale else OFF_SCALE

    def depth_factor(self, sample: Traits) -> float | None:
        """What brings an unusually deep or shallow sample to the usual depth.

        Only for a model that reads values as given, where depth alone can decide a call.
        """
        excess = sample.log_spread - self._ranges[1].log_spread
        if self.kind != "none" or self._least_likeness is None or abs(excess) < _DEEPER:
            return None
        return math.exp(-excess)

    @cached_property
    def _ranker(self) -> Normaliser:
        return Normaliser("ranks", self.reference[1])

    @cached_property
    def _ranges(self) -> list[Traits]:
        return [Traits(*row) for row in self.usual.tolist()]

    @cached_property
    def _least_likeness(self) -> float | None:
        """None where genes have no typical level to be like, as in log ratios or z-scores."""
        low, middle, _ = self._ranges
        n_genes = self.reference.shape[1]
        by_chance = min(3.2 / math.sqrt(n_genes), 0.5)  # a shuffled profile hardly ever has more
        if n_genes < _GENES_FOR_SHAPE or middle.likeness < 1.5 * by_chance:
            return None
        return max(min(middle.likeness / 2, 0.8 * low.likeness), by_chance)


def _near(value: float, low: float, high: float) -> bool:
    """The fixed part of the margin is for cohorts whose samples were all made equal in this."""
    margin = min((high - low) / 2 + 0.25, 1.0)
    return low - margin <= value <= high + margin


@jit.summing
def _traits(values: Floats, ranks: Floats, reference: Floats, own_part: float) -> Floats:
    """Samples x the fields of `Traits`. `own_part` of a sample is taken out of the typical one."""
    influence, typical, means, squares = reference[0], reference[1], reference[2], reference[3]
    out = np.zeros((len(values), 5))
    for sample in range(len(values)):
        row, scores = values[sample], ranks[sample]
        # Sums and sums of squares of: x the values, m training's, a the rank scores, b training's.
        n = lost = x = xx = m = mm = a = aa = b = bb = ab = 0.0
        lowest = np.float32(np.inf)
        for gene in range(len(row)):
            known = 1.0 if row[gene] == row[gene] else 0.0
            value, score = (row[gene] if known else 0.0), (scores[gene] if known else 0.0)
            usual = known * typical[gene] - own_part * score
            n, lost = n + known, lost + (1 - known) * influence[gene]
            x, xx = x + value, xx + value * value
            m, mm = m + known * means[gene], mm + known * squares[gene]
            a, aa, b, bb = a + score, aa + score * score, b + usual, bb + usual * usual
            ab += score * usual
        for score in scores:
            lowest = score if score < lowest else lowest
        tied = 0
        for score in scores:
            tied += score == lowest
        if n == 0:
            out[sample, 1] = 1.0
            continue
        own, expected = max(xx / n - (x / n) ** 2, 1e-100), max(mm / n - (m / n) ** 2, 1e-100)
        out[sample, 0] = max(1 - lost, 0.0)
        out[sample, 1] = tied / n
        out[sample, 2] = (x - m) / n / np.sqrt(expected)
        out[sample, 3] = (np.log(own) - np.log(expected)) / 2
        out[sample, 4] = (ab - a * b / n) / np.sqrt(max((aa - a * a / n) * (bb - b * b / n), 1e-12))
    return out

"""What can be measured of one profile, beside the training data, without classifying it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lgpsvm import jit
from lgpsvm.arrays import Floats, Ints
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.preprocess.normalise import Kind, Normaliser


class Traits(NamedTuple):
    """One sample, over the genes that it has.

    Level and spread are those of the normalised values or, since ranks have none, of the raw ones.
    """

    coverage: float
    level: float
    """Its mean less the training mean of the same genes, in their standard deviations."""
    log_spread: float
    """Log of its standard deviation over that of the same genes in training."""
    log_depth: float
    """Log of its raw values' mean ratio to those in training."""
    peak: float
    """Its largest raw value."""
    floor: float
    """The share of genes tied at its lowest value."""
    likeness: float
    """The correlation of its rank scores with its class's profile or, if higher, the cohort's."""


@dataclass(frozen=True)
class Reference:
    """What the training data says of each gene."""

    kind: Kind
    influence: Floats
    means: Floats
    squares: Floats
    magnitudes: Floats
    """The usual raw value, raised so that a barely expressed gene cannot sway the depth."""
    profiles: Floats
    """Mean rank scores: a row for each class, then one for the cohort."""

    def __post_init__(self) -> None:
        # This may come from a file, and the compiled code checks no index.
        arrays = (self.means, self.squares, self.magnitudes, *self.profiles)
        if any(array.shape != self.influence.shape for array in arrays):
            raise ValueError("the reference's arrays do not fit together")

    @classmethod
    def fit(cls, cohort: Cohort, kind: Kind, influence: Floats) -> tuple[Self, list[Traits]]:
        """The reference, and the training samples' traits."""
        rows = np.arange(len(cohort.values))
        raw = cohort.stats("none", rows)
        scaled = raw if kind in ("ranks", "none") else cohort.stats(kind, rows)
        magnitudes = np.abs(raw.mean) + np.median(np.abs(raw.mean)) + np.abs(raw.mean).mean() / 100
        members = [rows[cohort.classes == c] for c in range(cohort.n_classes)] + [rows]
        profiles = np.stack([cohort.stats("ranks", each).mean for each in members])
        reference = cls(
            kind,
            influence,
            scaled.mean,
            scaled.variance + scaled.mean**2,
            np.maximum(magnitudes, 1e-100),
            profiles,
        )
        # A training sample is part of the profiles, which would flatter its likeness.
        own_parts = 1 / np.array([len(each) for each in members])
        views = cohort.values, cohort.normalised(kind), cohort.normalised("ranks")
        return reference, reference._measure(*views, cohort.classes, own_parts)

    def traits(self, values: Floats, normalised: Floats, classes: Ints) -> list[Traits]:
        """`classes` are the ones that the samples were called."""
        ranks = normalised if self.kind == "ranks" else self._ranker.apply(values)
        return self._measure(values, normalised, ranks, classes, np.zeros(len(self.profiles)))

    def _measure(
        self, values: Floats, normalised: Floats, ranks: Floats, classes: Ints, own_parts: Floats
    ) -> list[Traits]:
        scaled = values if self.kind == "ranks" else normalised
        columns = (
            _scale_traits(
                values, scaled, self.influence, self.means, self.squares, self.magnitudes
            ),
            _rank_traits(values, ranks, self.profiles, classes, own_parts),
        )
        return [Traits(*row) for row in np.hstack(columns).tolist()]

    @cached_property
    def _ranker(self) -> Normaliser:
        return Normaliser("ranks", self.profiles[-1])


@jit.summing
def _scale_traits(
    values: Floats,
    scaled: Floats,
    influence: Floats,
    means: Floats,
    squares: Floats,
    magnitudes: Floats,
) -> Floats:
    """Samples x coverage, level, log spread and log depth."""
    out = np.zeros((len(values), 4))
    for sample in range(len(values)):
        raw, row = values[sample], scaled[sample]
        # Sums and sums of squares: x for the sample, m for the training data.
        n = lost = x = xx = m = mm = ratios = 0.0
        for gene in range(len(row)):
            value, given = row[gene], raw[gene]
            known = 1.0 if value == value else 0.0
            value, given = (value if known else 0.0), (given if known else 0.0)
            n, lost = n + known, lost + (1 - known) * influence[gene]
            x, xx = x + value, xx + value * value
            m, mm = m + known * means[gene], mm + known * squares[gene]
            ratios += abs(given) / magnitudes[gene]
        if n:
            own, usual = max(xx / n - (x / n) ** 2, 1e-100), max(mm / n - (m / n) ** 2, 1e-100)
            out[sample, 0] = max(1 - lost, 0.0)
            out[sample, 1] = (x - m) / n / np.sqrt(usual)
            out[sample, 2] = (np.log(own) - np.log(usual)) / 2
            out[sample, 3] = np.log(max(ratios / n, 1e-100))
    return out


@jit.summing
def _rank_traits(
    values: Floats, ranks: Floats, profiles: Floats, classes: Ints, own_parts: Floats
) -> Floats:
    """Samples x peak, floor and likeness. `own_parts` of a sample come out of the profiles."""
    out = np.empty((len(ranks), 3))
    for sample in range(len(ranks)):
        scores, likeness, n = ranks[sample], -1.0, 0.0
        for which in (classes[sample], len(profiles) - 1):
            profile, own_part = profiles[which], own_parts[which]
            # Sums and sums of squares: a for the sample, b for the profile.
            n = a = aa = b = bb = ab = 0.0
            for gene in range(len(scores)):
                score = scores[gene]
                known = 1.0 if score == score else 0.0
                score = score if known else 0.0
                usual = known * profile[gene] - own_part * score
                n, ab = n + known, ab + score * usual
                a, aa, b, bb = a + score, aa + score * score, b + usual, bb + usual * usual
            n = max(n, 1.0)
            spreads = max((aa - a * a / n) * (bb - b * b / n), 1e-12)
            likeness = max(likeness, (ab - a * b / n) / np.sqrt(spreads))
        low, peak, tied = np.inf, -np.inf, 0
        for value in values[sample]:
            low, peak = (value if value < low else low), (value if value > peak else peak)
        for value in values[sample]:
            tied += value == low
        out[sample, 0], out[sample, 1], out[sample, 2] = peak, tied / n, likeness
    return out

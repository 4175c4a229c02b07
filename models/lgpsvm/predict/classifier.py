"""From values to calls. A sample's result depends on no other sample sent.

A sample that is like the training samples is called by the SVM. The stranger it is, or the more
genes it lacks, the more the class means take over, and then it gets a call only if that is safe.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask, doubles
from lgpsvm.predict import residuals
from lgpsvm.predict.calibration import in_favour
from lgpsvm.predict.centroids import Centroids
from lgpsvm.predict.familiarity import Familiarity
from lgpsvm.predict.novelty import Novelty
from lgpsvm.predict.pipeline import Embedding, Pipeline
from lgpsvm.preprocess.normalise import GENES_FOR_RANKS

STRANGEST = 1.645  # standard deviations: the 95th percentile of the held-out samples
LEAST_COVERED = 2 / 3
LEAST_FOR_A_CALL = 0.2  # with less, the genes cannot even show that it is the same tissue
LEAST_LOG_ODDS = 1.0
"""What a call on an unfamiliar sample needs, against each other class."""
# It also needs this margin, and more the more unevenly its genes differ from the class's. Both
# were set on public cohorts, so that 19 in 20 samples of another tissue fall short.
_MARGIN, _MARGIN_FOR_UNEVENNESS = 0.65, 4.0
_LEAST_MARGIN = 0.4
_SHIFT_ALLOWANCE = 0.2  # the signs of another platform rise together, as in any noisy sample
# The SVM's surest probability falls from 1 to 0.75 as a sample nears STRANGEST, since a type that
# the model never saw can hide there.
_SURE_UP_TO, _LEAST_SURE = 0.4, 0.75
_TRUST_ACROSS_PLATFORMS = 0.3
_CELLS_AT_ONCE = 1 << 20


class Calls(NamedTuple):
    classes: Ints
    probabilities: Floats | None
    scores: Floats
    """Samples x classes, higher for a likelier class: the probabilities or, without, votes."""
    withheld: Mask

    @classmethod
    def joined(cls, parts: Iterable["Calls"]) -> "Calls":
        classes, chances, scores, withheld = zip(*parts, strict=True)
        joined = np.concatenate(scores)
        probabilities = None if chances[0] is None else joined
        return cls(np.concatenate(classes), probabilities, joined, np.concatenate(withheld))

    def by_class(self, names: list[str], row: int) -> dict[str, float] | None:
        if self.probabilities is None:
            return None
        return dict(zip(names, self.probabilities[row].tolist(), strict=True))


class Readings(NamedTuple):
    """What the checks measured, for each sample."""

    coverage: Floats
    """The share of the genes' influence that was sent."""
    covered: Floats
    """That as a share of what training samples had, or less where one class lost much more."""
    novelty: Floats
    strangeness: Floats
    is_flat: Mask
    may_be_reversed: Mask
    direction: Floats
    likeness: Floats
    likeness_needed: Floats
    trust: Floats
    """The SVM's part in the result, from 0 to 1. The class means have the rest."""
    margin: Floats
    margin_needed: Floats
    log_odds: Floats
    """These three are by the class means, and NaN where they had no part."""


class _FirstLook(NamedTuple):
    """Calls as if every sample were familiar, and the signs of whether it is."""

    classes: Ints
    scores: Floats
    own: residuals.Residuals
    novelty: Floats
    distance: Floats
    isolation: Floats
    measured: Floats


@dataclass(frozen=True)
class Classifier:
    pipeline: Pipeline | None
    novelty: Novelty | None
    """Both are None in an adapted model, which calls by its class means alone."""
    centroids: Centroids
    familiarity: Familiarity
    influence: Floats
    """Classes x genes: each gene's share of what separates a class from the others."""
    usual_coverage: float = 1.0

    @property
    def has_probabilities(self) -> bool:
        return self.pipeline is None or self.pipeline.calibration is not None

    @property
    def can_travel(self) -> bool:
        """Whether the class means can vouch for an unfamiliar sample."""
        return self.familiarity.unevenness is not None

    def batches(self, count: int) -> Iterator[slice]:
        """Slices of `count` samples that are small enough to classify in little memory."""
        step = _CELLS_AT_ONCE // max(self.influence.shape[1], len(self.centroids.noise)) + 1
        return (slice(start, start + step) for start in range(0, count, step))

    def classify(self, values: Floats) -> Calls:
        return Calls.joined(self.examine(values[rows])[0] for rows in self.batches(len(values)))

    def examine(
        self, values: Floats, embedded: tuple[Floats, Embedding] | None = None
    ) -> tuple[Calls, Readings]:
        """The calls for one of the `batches`, and what the checks measured.

        `embedded` is the samples' rank scores and embedding, for a caller that has them.
        """
        values, count = doubles(values), len(values)
        ranks, sent = embedded or (self.centroids.ranker.apply(values), None)
        first = self._by_svm(values, ranks, sent) if self.pipeline else self._by_means(ranks)
        classes, scores, own, novel, distance, isolation, measured = first
        new_type, shift = self.familiarity.judge(distance, isolation, own)
        shift *= self._ranks_show_shift
        strangeness = np.maximum(new_type, shift - _SHIFT_ALLOWANCE)
        coverage, covered = self._coverage(ranks, own.genes, measured)
        familiar = (strangeness <= STRANGEST) & (covered >= LEAST_COVERED)
        trust = _trust(new_type, shift, covered) * self._most_trust
        blends = self.can_travel and self.has_probabilities
        if blends:
            scores = _softened(scores, strangeness)

        likeness = own.likeness
        margin, needed, log_odds = np.full((3, count), np.nan)
        if self.can_travel and len(far := np.flatnonzero(trust < 1)):
            positions = self.centroids.place(ranks[far])
            if blends:
                elsewhere = self.centroids.probabilities(positions.log_odds)
                scores[far] = elsewhere + trust[far, None] * (scores[far] - elsewhere)
                classes[far] = scores[far].argmax(axis=1)
            called = np.arange(len(far)), classes[far]
            margin[far] = in_favour(positions.margins)[called].min(axis=1)
            log_odds[far] = in_favour(positions.log_odds * positions.is_real)[called].min(axis=1)
            there = self._residuals(positions.ranks, classes[far])
            uneven = there.unevenness - (self.familiarity.unevenness or 0)
            needed[far] = np.maximum(_MARGIN + _MARGIN_FOR_UNEVENNESS * uneven, _LEAST_MARGIN)
            likeness[far] = there.likeness

        is_flat = (own.variance < 1e-4) & (ranks.shape[1] > 2)
        turned = self.familiarity.may_be_reversed(values, own)
        least = self.familiarity.likeness_needed(own.genes)
        safe = (margin >= needed) & (log_odds >= LEAST_LOG_ODDS) & (covered >= LEAST_FOR_A_CALL)
        withheld = ~(familiar | safe) | is_flat | turned | (likeness < least)
        calls = Calls(classes, scores if self.has_probabilities else None, scores, withheld)
        return calls, Readings(
            coverage=coverage,
            covered=covered,
            novelty=novel,
            strangeness=strangeness,
            is_flat=is_flat,
            may_be_reversed=turned,
            direction=own.direction,
            likeness=likeness,
            likeness_needed=least,
            trust=trust * (self.pipeline is not None) if blends else np.ones(count),
            margin=margin,
            margin_needed=needed,
            log_odds=log_odds,
        )

    def _by_svm(self, values: Floats, ranks: Floats, sent: Embedding | None) -> _FirstLook:
        pipeline, novelty = self.pipeline, self.novelty
        assert pipeline and novelty
        on_ranks = pipeline.normaliser.kind == "ranks"
        sent = sent or pipeline.embed(ranks if on_ranks else pipeline.normaliser.apply(values))
        classes, scores = pipeline.call(sent.scores, sent.norms)
        own = self._residuals(
            sent.values if on_ranks and pipeline.offsets is not None else ranks, classes
        )
        distance = novel = novelty.distance(sent.scores, sent.norms)
        if own.genes.min() < values.shape[1]:
            sent = self._completed(pipeline, novelty, sent, classes)
            distance = novelty.distance(sent.scores, sent.norms)
        isolation = novelty.isolation(sent.scores, sent.norms, classes)
        novel, distance = novel / novelty.usual, distance / novelty.radius
        return _FirstLook(classes, scores, own, novel, distance, isolation, sent.measured)

    def _by_means(self, ranks: Floats) -> _FirstLook:
        positions, zeros = self.centroids.place(ranks), np.zeros(len(ranks))
        scores = self.centroids.probabilities(positions.log_odds)
        classes = scores.argmax(axis=1)
        own = self._residuals(positions.ranks, classes)
        novel = own.size / max(self.familiarity.means[0], 1e-6)
        return _FirstLook(classes, scores, own, novel, own.size, zeros, zeros + 1)

    def _residuals(self, ranks: Floats, classes: Ints) -> residuals.Residuals:
        rows = np.arange(len(ranks))
        means, (variances, middle) = self.centroids.means, self._genes
        return residuals.measure(ranks, rows, classes, means, variances, middle=middle)

    @staticmethod
    def _completed(
        pipeline: Pipeline, novelty: Novelty, sent: Embedding, classes: Ints
    ) -> Embedding:
        """With their class's mean in the genes that they lack, so that no gap looks novel."""
        projection, values = pipeline.projection, sent.values.astype(np.float64)
        for called in np.unique(classes):
            rows = classes == called
            usual = projection.restore(novelty.centres[called])
            values[rows] = np.where(np.isnan(values[rows]), usual, values[rows])
        scores, norms, _ = projection.apply(values)
        gaps = np.isnan(sent.values.sum(axis=1))
        scores, norms = (
            np.where(gaps[:, None], scores, sent.scores),
            np.where(gaps, norms, sent.norms),
        )
        return sent._replace(scores=scores, norms=norms)

    def _coverage(self, ranks: Floats, genes: Floats, measured: Floats) -> tuple[Floats, Floats]:
        coverage, covered = np.ones((2, len(ranks)))
        if genes.min() < ranks.shape[1]:
            lost = np.einsum("ig,cg->ic", np.isnan(ranks).astype(np.float32), self.influence)
            coverage = np.maximum(1 - lost.mean(axis=1, dtype=np.float64), 0)
            kept = (
                np.minimum(coverage, 2 * np.maximum(1 - lost.max(axis=1), 0)) / self.usual_coverage
            )
            covered = np.where(genes < ranks.shape[1], np.minimum(kept, measured), 1)
        return coverage, covered

    @property
    def _ranks_show_shift(self) -> bool:
        """Where the SVM's values keep their level, or genes are very few, distance does better."""
        kind = self.pipeline.normaliser.kind if self.pipeline else "ranks"
        enough = self.influence.shape[1] >= GENES_FOR_RANKS
        return kind == "ranks" or (kind == "panel_log" and enough)

    @property
    def _most_trust(self) -> float:
        """Among samples of several platforms, one more platform does not look strange."""
        pipeline = self.pipeline
        is_mixed = pipeline and pipeline.offsets is not None and not pipeline.normaliser.fills_gaps
        return _TRUST_ACROSS_PLATFORMS if is_mixed else 1.0

    @cached_property
    def _genes(self) -> tuple[Floats, Floats]:
        return residuals.gene_variances(self.centroids.within), self.centroids.means.mean(axis=0)


def _trust(new_type: Floats, shift: Floats, covered: Floats) -> Floats:
    """The class means take over quickly on another platform, where they are much better than the
    SVM, and slowly for a sample that is merely unusual, where they are not.
    """
    trust = np.minimum(1 - (new_type - STRANGEST) / 2, 1 - 2 * (shift - STRANGEST))
    trust = np.minimum(trust, 0.5 + 4 * (covered - LEAST_COVERED))
    within_bounds: Floats = np.maximum(np.minimum(trust, 1), 0)
    return within_bounds


def _softened(probabilities: Floats, strangeness: Floats) -> Floats:
    """Mixes in just enough of even odds to keep the top class under its ceiling."""
    nearness = (strangeness - _SURE_UP_TO) / (STRANGEST - _SURE_UP_TO)
    if nearness.max() <= 0:
        return probabilities
    ceiling, even = 1 - (1 - _LEAST_SURE) * np.minimum(nearness, 1), 1 / probabilities.shape[1]
    top = probabilities.max(axis=1)
    mixed = np.maximum(top - ceiling, 0) / np.maximum(top - even, 1e-9)
    softened: Floats = probabilities + mixed[:, None] * (even - probabilities)
    return softened

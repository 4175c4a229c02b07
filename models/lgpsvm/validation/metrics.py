"""Metrics of calls against the truth. Classes with no sample are left out of the means."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.results.estimates import Baseline, ClassMetrics, ConfusionMatrix, Metrics
from lgpsvm.results.record import Estimate
from lgpsvm.validation.auc import areas
from lgpsvm.validation.intervals import (
    add_up,
    bounded,
    class_mean,
    effective_sizes,
    proportions,
    simulated,
)


@dataclass(frozen=True)
class Scorecard:
    """Calls on labelled samples. Classes are numbered as in `names`."""

    names: list[str]
    truth: Ints
    calls: Ints
    groups: Ints
    """Samples that share a number count as one observation in the intervals."""
    scores: Floats | None = None
    """Samples x classes, for the AUC."""
    discount: tuple[float, float] = (1, 1)
    """What an observation counts for in a lower limit and an upper, if they are not independent."""
    weights: Floats | None = None
    """Each sample's weight against the others of its class."""

    def subset(self, rows: Ints | Mask) -> Self:
        """Some of the samples, without their scores."""
        kept = {name: getattr(self, name)[rows] for name in ("truth", "calls", "groups")}
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, scores=None, weights=weights, **kept)

    @cached_property
    def class_sizes(self) -> Ints:
        return np.bincount(self.truth, minlength=len(self.names))

    @cached_property
    def sample_weights(self) -> Floats:
        """`weights`, scaled so that a class's add up to its size, unless they are all 0."""
        if self.weights is None:
            return np.ones(len(self.truth))
        totals = np.bincount(self.truth, self.weights, len(self.names))
        weights: Floats = self.weights * (self.class_sizes / np.maximum(totals, 1e-300))[self.truth]
        return weights

    def confusion_matrix(self) -> ConfusionMatrix:
        return ConfusionMatrix(classes=self.names, counts=self._table(None).tolist())

    def balanced_accuracy(self, spread: float = 0) -> Estimate:
        """`spread` is a standard deviation by which to widen the interval."""
        return self._mean(self.calls == self.truth, np.ones(len(self.names)), spread)

    def accuracy(self) -> Estimate:
        return self._mean(self.calls == self.truth, self.class_sizes.astype(float))

    def metrics(self) -> Metrics:
        f_score, g_mean, mcc = simulated(self._counts, self._information, self._statistics)
        return Metrics(
            balanced_accuracy=self.balanced_accuracy(),
            accuracy=self.accuracy(),
            f_score=f_score,
            g_mean=g_mean,
            mcc=mcc,
            auc=self._areas[0],
        )

    def per_class(self) -> dict[str, ClassMetrics]:
        counts = self._counts
        sizes, called, hits = counts.sum(axis=1), counts.sum(axis=0), counts.diagonal()
        rest = sizes.sum() - sizes
        per_sample = self._information.sum(axis=1, keepdims=True) / max(sizes.sum(), 1)

        def rates(good: Floats, total: Floats, information: Floats) -> list[Estimate | None]:
            return proportions(np.clip(good / np.maximum(total, 1e-300), 0, 1), information)

        sensitivity = rates(hits, sizes, self._information)
        specificity = rates(rest - called + hits, rest, per_sample * rest)
        precision = rates(hits, called, per_sample * called)
        return {
            name: ClassMetrics(
                samples=self.class_sizes[c],
                sensitivity=sensitivity[c],
                specificity=specificity[c],
                precision=precision[c],
                auc=self._areas[1][c],
            )
            for c, name in enumerate(self.names)
        }

    def baseline(self, calls: Ints) -> Baseline:
        """Another method's calls on the same samples."""
        right = calls == self.truth
        own = self._mean(right, np.ones(len(self.names)))
        return Baseline(balanced_accuracy=own, difference=self.difference(right))

    def difference(self, others_right: Mask) -> Estimate:
        """The balanced accuracy less that of other calls on the same samples."""
        # 0 where only the other is right, 1 where only this is, and a half for a tie.
        outcomes = (1.0 + (self.calls == self.truth) - others_right) / 2
        shares, both_limits = np.ones(len(self.names)), self._information[[0, 0]]
        found = class_mean(
            self._by_class(outcomes), self._by_class(outcomes**2), both_limits, shares
        )
        return bounded(*(2 * each - 1 for each in (found.value, found.low, found.high)))

    @cached_property
    def _effective_sizes(self) -> Floats:
        return effective_sizes(self.truth, self.groups, self.sample_weights, len(self.names))

    @cached_property
    def _information(self) -> Floats:
        return np.outer(self.discount, self._effective_sizes)

    @cached_property
    def _counts(self) -> Floats:
        return self._table(self.sample_weights)

    @cached_property
    def _areas(self) -> tuple[Estimate | None, list[Estimate | None]]:
        if self.scores is None:
            return None, [None] * len(self.names)
        weights, sizes = self.sample_weights, self._effective_sizes
        return areas(self.scores, self.truth, weights, self.groups, sizes, np.array(self.discount))

    def _table(self, weights: Floats | None) -> Floats:
        width = len(self.names)
        cells = np.bincount(self.truth * width + self.calls, weights, width**2)
        return cells.reshape(width, width)  # type: ignore[return-value]

    def _by_class(self, outcomes: Floats | Mask) -> Floats:
        totals = np.bincount(self.truth, self.sample_weights * outcomes, len(self.names))
        means: Floats = np.minimum(totals / np.maximum(self.class_sizes, 1), 1)
        return means

    def _mean(self, right: Mask, shares: Floats, spread: float = 0) -> Estimate:
        rates = self._by_class(right)
        return class_mean(rates, rates, self._information, shares, spread)

    def _statistics(self, rows: Ints, columns: Ints, draws: Floats) -> Floats:
        """The F score, G-mean and MCC of each drawn confusion matrix."""
        sizes, own = self._counts.sum(axis=1), rows == columns
        seen, total = sizes > 0, float(sizes.sum())
        hits = add_up(draws[:, own], rows[own], len(sizes))
        called = add_up(draws, columns, len(sizes))
        f_score = (2 * hits[:, seen] / (called[:, seen] + sizes[seen])).mean(axis=1)
        with np.errstate(divide="ignore"):
            g_mean = np.exp(np.log(hits[:, seen] / sizes[seen]).mean(axis=1))
        covariance = hits.sum(axis=1) * total - called @ sizes
        spreads = (total**2 - (called**2).sum(axis=1)) * (total**2 - sizes @ sizes)
        defined = spreads > 1e-12 * total**4
        mcc = np.where(defined, covariance / np.sqrt(np.where(defined, spreads, 1)), 0)
        return np.stack([f_score, g_mean, mcc], axis=1)

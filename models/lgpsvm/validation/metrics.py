"""Metrics of calls against the truth. Classes with no sample are left out of the means."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.results.estimates import Baseline, ClassMetrics, ConfusionMatrix, Metrics
from lgpsvm.validation.intervals import add_up, estimates, proportion


@dataclass(frozen=True)
class Scorecard:
    names: list[str]
    truth: Ints
    calls: Ints
    worth: Floats
    """2 x classes: what a sample counts for in an interval's lower limit, and in its upper."""

    @cached_property
    def counts(self) -> Ints:
        return self._table(self.calls, len(self.names))

    def confusion_matrix(self) -> ConfusionMatrix:
        return ConfusionMatrix(classes=self.names, counts=self.counts.tolist())

    def metrics(self) -> Metrics:
        own = np.arange(len(self.names))
        # An imagined error goes where real ones do; failing that, to the smallest other class.
        likely = self.counts + 0.5 / (1 + self.counts.sum(axis=1))
        likely[own, own] = -1
        found = estimates(self.counts, self.worth, self._statistics, likely.argmax(axis=1), own)
        return Metrics(**dict(zip(Metrics.model_fields, found, strict=False)))

    def per_class(self) -> dict[str, ClassMetrics]:
        sizes, called, hits = (
            self.counts.sum(axis=1),
            self.counts.sum(axis=0),
            self.counts.diagonal(),
        )
        rest, worth = sizes.sum() - sizes, np.average(self.worth, axis=1, weights=sizes)
        return {
            name: ClassMetrics(
                samples=sizes[c],
                sensitivity=proportion(hits[c], sizes[c], self.worth[:, c]),
                specificity=proportion(rest[c] - called[c] + hits[c], rest[c], worth),
                precision=proportion(hits[c], called[c], worth),
            )
            for c, name in enumerate(self.names)
        }

    def baseline(self, calls: Ints) -> Baseline:
        """Another method's calls on the same samples."""
        # Columns: only the baseline is right, they tie, only the model is right.
        outcomes = self._table(1 + (self.calls == self.truth) - (calls == self.truth), 3)
        sizes = outcomes.sum(axis=1)

        def difference(rows: Ints, columns: Ints, draws: Floats) -> Floats:
            gains: Floats = (columns - 1) / sizes[rows] / np.count_nonzero(sizes)
            return draws @ gains[:, None]

        worse, better = np.full(len(sizes), 0), np.full(len(sizes), 2)
        own = Scorecard(self.names, self.truth, calls, self.worth).metrics()
        return Baseline(
            balanced_accuracy=own.balanced_accuracy,
            difference=estimates(outcomes, self.worth[[0, 0]], difference, worse, better)[0],
        )

    def _table(self, columns: Ints, width: int) -> Ints:
        cells = np.bincount(self.truth * width + columns, minlength=len(self.names) * width)
        return cells.reshape(-1, width)

    def _statistics(self, rows: Ints, columns: Ints, draws: Floats) -> Floats:
        """The fields of `Metrics`, in order."""
        sizes, own = self.counts.sum(axis=1), rows == columns
        seen, total = sizes > 0, float(sizes.sum())
        hits = add_up(draws[:, own], rows[own], len(sizes))
        called = add_up(draws, columns, len(sizes))
        recall = hits[:, seen] / sizes[seen]
        f_score = (2 * hits[:, seen] / (called[:, seen] + sizes[seen])).mean(axis=1)
        with np.errstate(divide="ignore"):
            g_mean = np.exp(np.log(recall).mean(axis=1))
        covariance = hits.sum(axis=1) * total - called @ sizes
        spreads = (total**2 - (called**2).sum(axis=1)) * (total**2 - sizes @ sizes)
        mcc = np.where(spreads > 1e-6, covariance / np.sqrt(np.maximum(spreads, 1e-6)), 0)
        return np.stack([recall.mean(axis=1), hits.sum(axis=1) / total, f_score, g_mean, mcc], 1)

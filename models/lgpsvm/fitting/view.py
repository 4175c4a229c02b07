"""One fold's view of a cohort: whatever is fitted here comes from its training rows alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.fitting.cohort import Cohort, centred_gram
from lgpsvm.preprocess.harmonise import BatchEffects, without_batch
from lgpsvm.preprocess.normalise import Kind
from lgpsvm.preprocess.pca import gram_matrix, scaled, scaled_blocks
from lgpsvm.preprocess.weights import GeneStats, Markers, inverse
from lgpsvm.threads import lazy_property


@dataclass(frozen=True, eq=False)
class View:
    cohort: Cohort
    kind: Kind
    train: Ints
    test: Ints
    values: Floats
    """The whole cohort, normalised. The fold's rows have lost their batches' offsets."""
    stats: GeneStats
    effects: BatchEffects | None

    @classmethod
    def of(cls, cohort: Cohort, kind: Kind, train: Ints, test: Ints | None = None) -> Self:
        values, test = cohort.normalised(kind), train[:0] if test is None else test
        batches, effects = cohort.batches[train], None
        if batches.min() < batches.max():
            effects = BatchEffects.fit(values, train, cohort.classes, cohort.batches)
            values = values.copy()
            values[train] -= effects.offsets[np.searchsorted(effects.batches, batches)]
        stats = GeneStats.of(values, train, cohort.classes, cohort.n_classes)
        if effects and len(test):
            values[test] = without_batch(values[test], effects.offsets, stats.mean, effects.core)
        return cls(cohort, kind, train, test, values, stats, effects)

    @lazy_property
    def rows(self) -> Ints:
        return np.concatenate([self.train, self.test])

    @lazy_property
    def classes(self) -> Ints:
        """Of the training rows."""
        return self.cohort.classes[self.train]

    @lazy_property
    def class_weights(self) -> Floats:
        """They make every class count the same."""
        counts = np.bincount(self.classes, minlength=self.cohort.n_classes)
        return len(self.train) / len(counts) / np.maximum(counts, 1)

    @lazy_property
    def usable(self) -> Mask:
        """The genes that vary and, of several cohorts, that all measured."""
        varies = self.stats.variance > 0
        return varies & self.effects.core if self.effects else varies

    def scale(self, marker_share: float) -> Floats:
        """Each gene's factor. The scaled training rows have a mean square norm of 1."""
        squares = self.usable * ((1 - marker_share) * self._even_square)
        squares[self.markers.genes] += marker_share * self.markers.scales**2
        scale: Floats = np.sqrt(squares)
        return scale

    @lazy_property
    def markers(self) -> Markers:
        return Markers.of(self.stats, self.usable)

    @lazy_property
    def grams(self) -> Floats:
        """The rows' dot products with `scale(0)` and with `scale(1)`. Any other is their mix."""
        rows, (genes, scales) = self.rows, self.markers
        grams = np.empty((2, len(rows), len(rows)), np.float32)
        # Genes on one common scale let all folds cut their part from the cohort's Gram matrix.
        if not self.effects and (whole := self.cohort.gram_for(self.kind, rows)) is not None:
            shared = whole.take(rows, axis=0).take(rows, axis=1)
            np.multiply(centred_gram(shared, len(self.train)), self._even_square, out=grams[0])
        else:
            grams[0] = gram_matrix(scaled_blocks(self.values, rows, self.stats.mean, self.scale(0)))
        block = scaled(self.values.take(genes, axis=1)[rows], self.stats.mean[genes], scales)
        np.matmul(block, block.T, out=grams[1])
        return grams

    @lazy_property
    def _even_square(self) -> float:
        return float(inverse(self.stats.variance @ self.usable))

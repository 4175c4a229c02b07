"""A fitted pipeline, and the steps of fitting one that both recipes share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lgpsvm.arrays import Floats, Ints, doubles
from lgpsvm.fitting.calibration import Calibration
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.splits import Split
from lgpsvm.options import Recipe
from lgpsvm.preprocess.normalise import Kind, Normaliser
from lgpsvm.preprocess.pca import Pca, Projection
from lgpsvm.svm.machine import Svm, vote
from lgpsvm.svm.search import Fold
from lgpsvm.svm.space import Parameters

_MOST_COMPONENTS = 200  # beyond one for each class; later ones cost time and hold only noise
_CELLS_AT_ONCE = 1 << 20


class Calls(NamedTuple):
    classes: Ints
    probabilities: Floats | None

    def by_class(self, names: list[str], row: int) -> dict[str, float] | None:
        if self.probabilities is None:
            return None
        return dict(zip(names, self.probabilities[row].tolist(), strict=True))


@dataclass(frozen=True)
class Pipeline:
    recipe: Recipe
    normaliser: Normaliser
    projection: Projection
    svm: Svm
    calibration: Calibration | None

    @property
    def n_classes(self) -> int:
        return len(self.svm.starts) - 1

    def batches(self, count: int) -> list[slice]:
        """Slices of `count` samples that are small enough to classify in little memory."""
        step = _CELLS_AT_ONCE // max(len(self.projection.centre), len(self.svm.biases)) + 1
        return [slice(start, start + step) for start in range(0, count, step)]

    def classify(self, values: Floats) -> Calls:
        values = doubles(values)
        parts = [self.call(*self.embed(values[batch])) for batch in self.batches(len(values))]
        chances = [part.probabilities for part in parts if part.probabilities is not None]
        classes = np.concatenate([part.classes for part in parts])
        return Calls(classes, np.concatenate(chances) if chances else None)

    def embed(self, values: Floats) -> tuple[Floats, Floats]:
        return self.projection.apply(self.normaliser.apply(values))

    def call(self, scores: Floats, norms: Floats) -> Calls:
        decisions = self.svm.decide(_svm_input(self.recipe, scores, norms))
        if self.calibration is None:
            return Calls(vote(decisions, self.n_classes), None)
        probabilities = self.calibration.probabilities(decisions)
        return Calls(probabilities.argmax(axis=1), probabilities)


@dataclass(frozen=True)
class Steps:
    """Normalise, scale, PCA: what a recipe does to a cohort before the SVM."""

    cohort: Cohort
    recipe: Recipe
    kind: Kind

    def pca(self, train: Ints, test: Ints) -> Pca:
        values, stats = self.cohort.normalised(self.kind), self.cohort.stats(self.kind, train)
        if self.recipe == "paper":
            return Pca.fit(values, train, test, stats, stats.min_max_scale(), 0.95)
        most = _MOST_COMPONENTS + self.cohort.n_classes
        return Pca.fit(values, train, test, stats, stats.weighted_scale(), 0.99, most, np.float32)

    def fold(self, split: Split) -> Fold:
        train, test = split
        pca, classes = self.pca(train, test), self.cohort.classes
        scores = _svm_input(self.recipe, pca.scores, pca.norms)
        return Fold(
            scores[: len(train)],
            classes[train],
            scores[len(train) :],
            classes[test],
            self.cohort.n_classes,
            self._class_weights(train),
        )

    def pipelines(
        self, pca: Pca, tuned: list[tuple[Parameters, Calibration | None]]
    ) -> list[Pipeline]:
        """A pipeline fitted on the PCA's rows for each tuned SVM."""
        rows, cohort = pca.train, self.cohort
        normaliser, projection = Normaliser(self.kind, pca.stats.mean), pca.projection()
        scores, weights = _svm_input(self.recipe, pca.scores, pca.norms), self._class_weights(rows)
        return [
            Pipeline(
                self.recipe,
                normaliser,
                projection,
                Svm.fit(scores, cohort.classes[rows], cohort.n_classes, parameters, weights),
                calibration,
            )
            for parameters, calibration in tuned
        ]

    def _class_weights(self, rows: Ints) -> Floats | None:
        if self.recipe == "paper":
            return None
        counts = np.bincount(self.cohort.classes[rows], minlength=self.cohort.n_classes)
        return len(rows) / len(counts) / np.maximum(counts, 1)


def _svm_input(recipe: Recipe, scores: Floats, norms: Floats) -> Floats:
    """Recipe auto draws samples toward the unit sphere, so a noisy one is not an extreme one."""
    return scores if recipe == "paper" else scores / np.sqrt((1 + norms[:, None]) / 2)

"""A trained model: what it knows, and what can be asked of it."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from lgpsvm import bundle
from lgpsvm.arrays import Floats
from lgpsvm.data.dataset import Dataset
from lgpsvm.data.genes import GeneIndex
from lgpsvm.errors import DataError
from lgpsvm.evaluation.explain import Overview
from lgpsvm.evaluation.external import evaluate
from lgpsvm.method.normalise import DESCRIPTIONS
from lgpsvm.method.novelty import Novelty
from lgpsvm.method.pipeline import Pipeline
from lgpsvm.method.screen import Screen
from lgpsvm.options import TrainOptions
from lgpsvm.results import DatasetSummary, Evaluation, Prediction, TrainingResult


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The fields, here and in the classes they hold, are the bundle's format."""

    genes: list[str]
    classes: list[str]
    options: TrainOptions
    dataset: DatasetSummary
    source: dict[str, str]
    checksum: str
    repeated_genes: str
    versions: dict[str, str]
    result: TrainingResult
    overview: Overview
    pipeline: Pipeline
    screen: Screen
    novelty: Novelty

    def __post_init__(self) -> None:
        # Compiled code checks no bounds, so a bundle's arrays have to fit together.
        pipeline, n_genes, n_classes = self.pipeline, len(self.genes), len(self.classes)
        svm, n_pairs = pipeline.svm, n_classes * (n_classes - 1) // 2
        n_vectors, n_components = svm.support.shape
        shapes = [
            (pipeline.normaliser.profile, (n_genes,)),
            (pipeline.projection.centre, (n_genes,)),
            (pipeline.projection.scale, (n_genes,)),
            (pipeline.projection.loadings, (n_components, n_genes)),
            (self.screen.reference, (4, n_genes)),
            (svm.starts, (n_classes + 1,)),
            (svm.coefficients, (n_classes - 1, n_vectors)),
            (svm.biases, (n_pairs,)),
        ]
        in_order = (np.diff([0, *svm.starts, n_vectors]) >= 0).all()
        if not in_order or any(array.shape != shape for array, shape in shapes):
            raise ValueError("the model's arrays do not fit together")

    def __repr__(self) -> str:
        return f"<lgpsvm.Model: {len(self.classes)} classes, {len(self.genes):,} genes>"

    @property
    def normalisation(self) -> str:
        return DESCRIPTIONS[self.pipeline.normaliser.kind]

    @property
    def nbytes(self) -> int:
        """About how much memory the model holds."""
        svm = self.pipeline.svm
        arrays = (self.pipeline.projection.loadings, svm.support, svm.coefficients)
        per_sample = 1000 + 100 * len(self.classes)
        names = 300 * len(self.genes) + per_sample * self.dataset.samples
        return sum(array.nbytes for array in arrays) + names

    def predict(self, dataset: Dataset, min_probability: float | None = None) -> list[Prediction]:
        """One prediction for each sample, in order. Genes are matched by name."""
        if min_probability is not None and self.pipeline.calibration is None:
            raise DataError(
                "min_probability needs probabilities, and recipe paper has none. "
                "Leave it out, or train with recipe auto."
            )
        values = np.require(self._gene_index.align(dataset), np.float64, "CW")
        return [
            prediction
            for batch in self.pipeline.batches(len(values))
            for prediction in self._predict(dataset.samples[batch], values[batch], min_probability)
        ]

    def evaluate(self, dataset: Dataset) -> Evaluation:
        """Metrics on a labelled cohort that the model has not seen."""
        return evaluate(dataset, self.classes, self.predict)

    def report(self) -> str:
        """A self-contained HTML page."""
        from lgpsvm.report.page import render_report  # matplotlib is slow to import

        return render_report(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        bundle.write(self, Path(path))

    @cached_property
    def _gene_index(self) -> GeneIndex:
        return GeneIndex(self.genes)

    def _predict(
        self, samples: list[str], values: Floats, min_probability: float | None
    ) -> list[Prediction]:
        pipeline, kind = self.pipeline, self.pipeline.normaliser.kind
        normalised = pipeline.normaliser.apply(values)
        ranks = normalised if kind == "ranks" else self.screen.ranker.apply(values)
        projected = pipeline.projection.apply(normalised)
        calls, traits = pipeline.call(*projected), self.screen.traits(values, ranks)
        top = None if calls.probabilities is None else calls.probabilities.max(axis=1)
        reasons, novelty = self.screen.reasons(traits, kind, top), self.novelty.of(*projected)
        if top is not None and min_probability is not None:
            for row in np.flatnonzero(top < min_probability):
                reasons[row].append(
                    f"The top class has probability {top[row]:.3f}, "
                    f"below min_probability ({min_probability:g})."
                )
        return [
            Prediction(
                sample=sample,
                label=None if reasons[row] else self.classes[calls.classes[row]],
                top_class=self.classes[calls.classes[row]],
                probabilities=calls.by_class(self.classes, row),
                gene_coverage=traits.coverage[row],
                novelty=novelty[row],
                reasons=reasons[row],
            )
            for row, sample in enumerate(samples)
        ]


def load_model(path: str | os.PathLike[str]) -> Model:
    """Opens a bundle. No code in the file is run."""
    return bundle.read(Model, Path(path))

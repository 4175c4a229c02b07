"""A trained model: what it knows, and what can be asked of it."""

import os
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from lgpsvm import bundle
from lgpsvm.arrays import Floats, doubles
from lgpsvm.card import ModelCard
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError
from lgpsvm.fitting.pipeline import Pipeline
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.options import PredictOptions
from lgpsvm.predict.novelty import Novelty
from lgpsvm.predict.screen import Screen
from lgpsvm.preprocess.normalise import DESCRIPTIONS
from lgpsvm.results.estimates import Evaluation
from lgpsvm.results.prediction import Prediction
from lgpsvm.threads import in_parallel, thread_count
from lgpsvm.validation.external import Called, evaluate
from lgpsvm.validation.recognition import fingerprints


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(ModelCard):
    """The fields, here and in the classes they hold, are the bundle's format."""

    repeated_genes: str
    fingerprints: list[str]
    pipeline: Pipeline
    screen: Screen
    novelty: Novelty

    def __post_init__(self) -> None:
        # Compiled code checks no bounds, so a bundle's arrays have to fit together.
        pipeline, n_genes, n_classes = self.pipeline, len(self.genes), len(self.classes)
        n_components = pipeline.svm.support.shape[1]
        shapes = [
            (pipeline.normaliser.profile, (n_genes,)),
            (pipeline.projection.centre, (n_genes,)),
            (pipeline.projection.scale, (n_genes,)),
            (pipeline.projection.shares, (n_genes,)),
            (pipeline.projection.loadings, (n_components, n_genes)),
            (pipeline.svm.starts, (n_classes + 1,)),
            (self.screen.reference.profiles, (n_classes + 1, n_genes)),
            (self.novelty.centres, (n_classes, n_components)),
        ]
        if any(array.shape != shape for array, shape in shapes):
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
        per_gene = (self.pipeline.projection.loadings, self.screen.reference.profiles)
        arrays = (*per_gene, svm.support, svm.coefficients)
        per_sample = 1000 + 100 * len(self.classes)
        names = 300 * len(self.genes) + per_sample * self.dataset.samples
        return sum(array.nbytes for array in arrays) + names

    def predict(self, dataset: Dataset, min_probability: float | None = None) -> list[Prediction]:
        """One prediction for each sample, in order. Genes are matched by name."""
        if min_probability is not None:
            PredictOptions.checked(min_probability=min_probability)
            if self.pipeline.calibration is None:
                raise DataError(
                    "min_probability needs probabilities, and recipe paper has none. "
                    "Leave it out, or train with recipe auto."
                )
        values = doubles(self._gene_index.align(dataset))
        batches = self.pipeline.batches(len(values))
        parts = in_parallel(
            lambda batch: self._predict(dataset.samples[batch], values[batch], min_probability),
            batches,
            thread_count(None) if len(batches) > 1 else 1,
        )
        return [prediction for part in parts for prediction in part]

    def evaluate(self, dataset: Dataset) -> Evaluation:
        """Metrics on a labelled cohort that the model has not seen."""
        dataset, own = dataset.labelled(), set(self.fingerprints)
        aligned = replace(dataset, values=self._gene_index.align(dataset), genes=self.genes)
        seen = np.array([each in own for each in fingerprints(aligned.values)])
        return evaluate(dataset, Called(self.classes, self.predict(aligned), seen))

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
        normalised = self.pipeline.normaliser.apply(values)
        projected = self.pipeline.projection.apply(normalised)
        calls, novelty = self.pipeline.call(*projected), self.novelty.of(*projected)

        def recall(row: int, factor: float) -> int:
            return int(self.pipeline.classify(values[[row]] * factor).classes[0])

        predictions = []
        for row, traits in enumerate(
            self.screen.reference.traits(values, normalised, calls.classes)
        ):
            call, chances = int(calls.classes[row]), calls.by_class(self.classes, row)
            top = self.classes[call]
            probability = chances[top] if chances else None
            objection = self.screen.objection(traits, call, probability, partial(recall, row))
            reasons = [objection] if objection else []
            if chances and chances[top] < (min_probability or 0):
                reasons.append(
                    f"The top class has probability {chances[top]:.3f}, "
                    f"below min_probability ({min_probability:g})."
                )
            predictions.append(
                Prediction(
                    sample=samples[row],
                    label=None if reasons else top,
                    top_class=top,
                    probabilities=chances,
                    gene_coverage=traits.coverage,
                    novelty=novelty[row],
                    reasons=reasons,
                )
            )
        return predictions


def load_model(path: str | os.PathLike[str]) -> Model:
    """Opens a bundle. No code in the file is run."""
    return bundle.read(Model, Path(path))

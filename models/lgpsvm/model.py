"""A trained model: what it knows, and what can be asked of it."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import PrivateAttr

from lgpsvm.arrays import Floats, Mask, doubles
from lgpsvm.bundle import container
from lgpsvm.card import ModelCard
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.options import PredictOptions
from lgpsvm.predict.checks import Verdicts, percentile
from lgpsvm.predict.classifier import Classifier
from lgpsvm.predict.explain import ClassRanges, Explainer
from lgpsvm.results.estimates import Evaluation
from lgpsvm.results.prediction import Explanation, Prediction, Predictions
from lgpsvm.sharing.form import SharedForm, totals
from lgpsvm.threads import in_parallel, thread_count
from lgpsvm.validation.external import Called, evaluate
from lgpsvm.validation.recognition import Signatures, recognise_format1


class ModelEvaluation(Evaluation):
    """An `Evaluation` that knows its model, and so can draw its report."""

    _card: ModelCard = PrivateAttr()

    def report(self) -> str:
        """A self-contained HTML page."""
        from lgpsvm.report.evaluation import render_evaluation  # matplotlib is slow to import

        return render_evaluation(self._card, self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Evaluation) and vars(self) == vars(other)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(ModelCard):
    """What `lgpsvm.train` and `lgpsvm.load_model` return. It never changes."""

    classifier: Classifier
    ranges: ClassRanges | None = None
    """For explanations, where the SVM's values are not rank scores."""
    signatures: list[Signatures] = field(default_factory=list)
    fingerprints: list[str] = field(default_factory=list)
    """How it knows its training samples: by their signatures, one set for training and one for
    each adapting, or in format 1 by their hashes."""
    shared_form: SharedForm | None = None
    """What `shareable` is made of. None in a model that is shareable itself, or cannot be."""

    def __repr__(self) -> str:
        return f"<lgpsvm.Model: {len(self.classes)} classes, {len(self.genes):,} genes>"

    @property
    def nbytes(self) -> int:
        """About how much memory the model holds."""
        pipeline, n_classes = self.classifier.pipeline, len(self.classes)
        per_gene, per_sample = 500 + 40 * n_classes, 1300 + 100 * n_classes
        arrays = [pipeline.projection.loadings, pipeline.svm.support] if pipeline else []
        genes = len(self.genes) + (len(self.shared_form.genes) if self.shared_form else 0)
        rest = per_gene * genes + per_sample * self.dataset.samples
        return sum(array.nbytes for array in arrays) + rest

    def predict(
        self, dataset: Any, min_probability: float | None = None, explain: bool = False
    ) -> Predictions:
        """One prediction for each sample, in order. Genes are matched by name.

        Args:
            dataset: A `Dataset`, a data frame or an AnnData object.
            min_probability: Also withhold calls whose probability is lower than this.
            explain: List the genes for and against each call, and its checks.
        """
        if min_probability is not None:
            options = PredictOptions.checked(min_probability=min_probability)
            min_probability = options.min_probability
            if not self.classifier.has_probabilities:
                raise DataError(
                    "min_probability needs probabilities, and recipe paper has none. "
                    "Leave it out, or train with recipe auto."
                )
        explainer = self._explainer() if explain else None
        dataset = self._read(dataset)
        values = doubles(self._gene_index.align(dataset))
        batches = list(self.classifier.batches(len(values)))
        parts = in_parallel(
            lambda rows: self._predict(
                dataset.samples[rows], values[rows], min_probability, explainer
            ),
            batches,
            thread_count(None) if len(batches) > 1 else 1,
        )
        return Predictions(prediction for part in parts for prediction in part)

    def evaluate(self, dataset: Any, against: "Model | None" = None) -> ModelEvaluation:
        """Metrics on a labelled cohort that the model has not seen.

        Args:
            dataset: A `Dataset`, a data frame or an AnnData object, with labels.
            against: Another model to compare this one with, sample by sample.
        """
        dataset = self._gene_index.noted(self._read(dataset).labelled())
        if against and not dataset.measure and against._takes_cycles and not self._takes_cycles:
            raise DataError(
                "Only the second model was trained on qPCR cycles, and the data does not say what "
                "it holds. Set measure to ct if it is cycles, and otherwise to expression."
            )
        found = evaluate(
            dataset, self._called(dataset), against._called(dataset) if against else None
        )
        evaluation = ModelEvaluation.model_construct(**vars(found))
        evaluation._card = self
        return evaluation

    def adapt(self, dataset: Any, name: str | None = None) -> "Model":
        """A new model for the lab that measured these samples. This one stays as it is.

        Args:
            dataset: That lab's samples, as a `Dataset`, a data frame or an AnnData object. Any or
                none of them may have a label.
            name: The new model's name.
        """
        from lgpsvm.adapting.parts import adapted_parts  # a prediction needs none of it

        self._require_format_2("adapt it")
        dataset = self._read(dataset)
        aligned, seen = self._gene_index.aligned(dataset), self._was_trained_on(dataset)
        parts = adapted_parts(self, self.classifier, aligned, seen, name)
        parts["signatures"] = self.signatures + parts["signatures"]
        adapted = replace(self, **parts, shared_form=None)
        if self.is_shareable:
            return replace(adapted, shared_form=adapted._as_shared_form())
        try:
            small = self.shareable()
            aligned = small._gene_index.aligned(aligned)
            parts = adapted_parts(small, small.classifier, aligned, seen, name, vouched=True)
        except DataError:  # the lab lacks that form's genes, which `shareable` will say
            return adapted
        return replace(adapted, shared_form=replace(small, **parts)._as_shared_form())

    def shareable(self) -> "Model":
        """A linear form of this model, which holds no sample's id or profile.

        It takes fewer genes, and its `result` is its own estimate.
        """
        if self.is_shareable:
            return self
        self._require_format_2("make and test a shareable form")
        if self.shared_form is None:
            raise DataError(
                "This model has no shareable form, since the lab that it was adapted to measured "
                "too few of that form's genes that tell the classes apart. Share its parent, or "
                "train on this lab's samples."
            )
        return Model(**self.shared_form.fields(self))

    def report(self) -> str:
        """A self-contained HTML page."""
        from lgpsvm.report.page import render_report  # matplotlib is slow to import

        return render_report(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a bundle, which `lgpsvm.load_model` opens.

        It holds the training samples' ids and profiles, unless the model is `shareable()`.

        Args:
            path: Where to write it. A file that is there is replaced.
        """
        container.write(self, Path(path))

    @cached_property
    def _gene_index(self) -> GeneIndex:
        return GeneIndex(self.genes)

    @property
    def _takes_cycles(self) -> bool:
        from lgpsvm.io.measures import CYCLES, measure_kind  # a prediction never needs it

        return measure_kind(self.measure) == CYCLES

    def _read(self, data: Any) -> Dataset:
        if isinstance(data, Dataset):
            return data
        from lgpsvm.io.read import as_dataset  # a single prediction never needs the reader

        return as_dataset(data, known_genes=self.genes, preferred_measure=self.measure)

    def _as_shared_form(self) -> SharedForm:
        """For a model that was adapted from a shareable one, and so holds no profile."""
        result = totals(vars(self.result))
        return SharedForm(self.genes, self.classifier, self.ranges, self.gene_weights, result)

    def _require_format_2(self, purpose: str) -> None:
        if not self.classifier.can_travel:
            raise DataError(
                f"This model is of format 1, which never stored what is needed to {purpose}. "
                f"Train it again."
            )

    def _explainer(self) -> Explainer:
        self._require_format_2("explain a call")
        return Explainer(self.classifier, self.ranges, self.genes, self.classes, self.symbols)

    def _predict(
        self, samples: list[str], values: Floats, least: float | None, explainer: Explainer | None
    ) -> list[Prediction]:
        calls, readings = self.classifier.examine(values)
        verdicts, predictions = Verdicts(self.classifier, self.genes, values, readings), []
        for row, call in enumerate(calls.classes.tolist()):
            top, chances = self.classes[call], calls.by_class(self.classes, row)
            reasons = verdicts.reasons(row) if calls.withheld[row] else []
            if chances and chances[top] < (least or 0):
                reasons.append(
                    f"The top class has probability {chances[top]:.3f}, below min_probability "
                    f"({least:g}). Lower that to get the call."
                )
            explanation = None
            if explainer:
                rival = next(int(c) for c in np.argsort(-calls.scores[row]) if c != call)
                sides = explainer.evidence(values[row], call, rival, readings.trust[row] >= 0.5)
                explanation = Explanation(
                    runner_up=self.classes[rival],
                    genes_for=sides[0],
                    genes_against=sides[1],
                    checks=verdicts.checks(row),
                )
            strangeness = readings.strangeness[row] if self.classifier.can_travel else None
            predictions.append(
                Prediction(
                    sample=samples[row],
                    label=None if reasons else top,
                    top_class=top,
                    probabilities=chances,
                    gene_coverage=readings.coverage[row],
                    novelty=readings.novelty[row],
                    novelty_percentile=None if strangeness is None else percentile(strangeness),
                    reasons=reasons,
                    explanation=explanation,
                )
            )
        return predictions

    def _called(self, dataset: Dataset) -> Called:
        aligned, classifier = self._gene_index.aligned(dataset), self.classifier
        votes = None if classifier.has_probabilities else classifier.classify(aligned.values).scores
        seen = self._was_trained_on(dataset)
        return Called(
            self.classes, self.predict(aligned), seen, votes, self.identity, self.options.name
        )

    def _was_trained_on(self, dataset: Dataset) -> Mask:
        pipeline, seen = self.classifier.pipeline, np.zeros(len(dataset.samples), bool)
        if pipeline and self.fingerprints:
            values = doubles(self._gene_index.align(dataset))
            plane = pipeline.embed(pipeline.normaliser.apply(values)).scores[:, :2]
            return recognise_format1(
                values, dataset.samples, self.fingerprints, self.overview, plane
            )
        for each in self.signatures:
            seen |= each.recognise(dataset)
        return seen


def load_model(path: str | os.PathLike[str]) -> Model:
    """Opens a bundle of any released format. No code in the file is run.

    Args:
        path: A file that `Model.save`, `lgpsvm train` or the service wrote.
    """
    return Model(**container.read(Path(path)))

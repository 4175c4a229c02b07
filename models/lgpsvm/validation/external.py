"""Scores a model's predictions on a labelled cohort from elsewhere."""

import hashlib
from dataclasses import replace

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote_some
from lgpsvm.results.estimates import Evaluation, HeldOutPrediction
from lgpsvm.results.prediction import Prediction
from lgpsvm.validation.intervals import sample_worth
from lgpsvm.validation.metrics import Scorecard


def fingerprints(values: Floats) -> list[str]:
    """A short hash of each sample, by which a model knows the ones it was trained on."""
    some = np.nan_to_num(values[:, :: values.shape[1] // 1000 + 1]).astype("<f8")
    return [hashlib.sha256(row.tobytes()).hexdigest()[:16] for row in some]


def evaluate(
    dataset: Dataset, classes: list[str], predictions: list[Prediction], seen: int
) -> Evaluation:
    """`seen` of the samples were in the model's training data."""
    if not dataset.labels:
        raise DataError("Evaluation needs labels. Add a label column or a labels file.")
    numbers = {_spelling(name): number for number, name in enumerate(classes)}
    numbers = {label: numbers.get(_spelling(label), -1) for label in set(dataset.labels)}
    numbers |= {name: number for number, name in enumerate(classes)}
    unknown = sorted(label for label, number in numbers.items() if number < 0)
    if unknown:
        raise DataError(
            f"The model has no class {quote_some(unknown)}; its classes are {quote_some(classes)}. "
            f"Rename those labels, or leave their samples out."
        )
    truth = np.array([numbers[label] for label in dataset.labels])
    calls = np.array([classes.index(each.top_class) for each in predictions])
    groups = np.unique(dataset.groups or np.arange(len(truth)), return_inverse=True)[1]
    worth = sample_worth(truth, groups, len(classes))
    scorecard = Scorecard(classes, truth, calls, np.stack([worth, worth]))
    labels, notes = [classes[number] for number in truth], list(dataset.notes)
    if seen:
        notes.append(f"{seen:,} of the samples were in the training data, so the metrics flatter.")
    return Evaluation(
        dataset=replace(dataset, labels=labels, notes=notes).summary(),
        metrics=scorecard.metrics(),
        per_class=scorecard.per_class(),
        confusion_matrix=scorecard.confusion_matrix(),
        withheld=sum(each.label is None for each in predictions),
        predictions=[
            HeldOutPrediction(
                sample=each.sample,
                true_class=classes[number],
                top_class=each.top_class,
                probabilities=each.probabilities,
                fold=None,
            )
            for each, number in zip(predictions, truth, strict=True)
        ],
    )


def _spelling(label: str) -> str:
    return "".join(label.casefold().split())

"""Scores a model's predictions on a labelled cohort from elsewhere."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lgpsvm.data.dataset import Dataset
from lgpsvm.errors import DataError, quote_some
from lgpsvm.evaluation.intervals import sample_worth
from lgpsvm.evaluation.metrics import Scorecard
from lgpsvm.results import Evaluation, HeldOutPrediction, Prediction


def evaluate(
    dataset: Dataset, classes: list[str], predict: Callable[[Dataset], list[Prediction]]
) -> Evaluation:
    if not dataset.labels:
        raise DataError("Evaluation needs labels. Add a label column or a labels file.")
    numbers = {_spelling(name): number for number, name in enumerate(classes)}
    unknown = sorted({label for label in dataset.labels if _spelling(label) not in numbers})
    if unknown:
        raise DataError(
            f"The model has no class {quote_some(unknown)}; its classes are {quote_some(classes)}. "
            f"Rename those labels, or leave their samples out."
        )
    truth = np.array([numbers[_spelling(label)] for label in dataset.labels])
    predictions = predict(dataset)
    calls = np.array([classes.index(each.top_class) for each in predictions])
    groups = np.unique(dataset.groups or np.arange(len(truth)), return_inverse=True)[1]
    worth = sample_worth(truth, groups, len(classes))
    scorecard = Scorecard(classes, truth, calls, np.stack([worth, worth]))
    return Evaluation(
        dataset=replace(dataset, labels=[classes[number] for number in truth]).summary(),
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

"""Checks, before any work is queued, that a dataset can be trained on or predicted."""

from dataclasses import replace

import numpy as np

from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, LimitError, quote, quote_some
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.splits import groups_per_class
from lgpsvm.limits import DEFAULT_LIMITS, SMALL_CLASS_ADVICE, SMALLEST_CLASS, Limits
from lgpsvm.options import TrainOptions


def check_trainable(
    dataset: Dataset, options: TrainOptions, limits: Limits = DEFAULT_LIMITS, threads: int = 1
) -> tuple[Cohort, list[str]]:
    """The cohort and its class names, or a DataError that says what is in the way."""
    values, labels = dataset.values, dataset.labels
    if not labels:
        raise DataError("Training needs labels. Add a label column or a labels file.")
    names = sorted(set(labels))
    for what, count, most in (
        ("training samples", len(values), limits.samples),
        ("genes", values.shape[1], limits.features),
        ("classes", len(names), limits.classes),
    ):
        if count > most:
            raise LimitError(f"The data has {count:,} {what}, past the limit of {most:,}.")
    if len(names) < 2:
        raise DataError(
            f"Every sample has the label {quote(names[0])}. Training needs two classes or more."
        )
    _check_values(dataset)

    numbers = {name: number for number, name in enumerate(names)}
    classes = np.array([numbers[label] for label in labels])
    cohort = Cohort.of(values, classes, dataset.groups, dataset.batches, threads)
    if dataset.cohorts and len(set(dataset.cohorts)) > 1:
        cohort = replace(cohort, cohorts=np.unique(dataset.cohorts, return_inverse=True)[1])
    _check_class_sizes(cohort, names, options)
    return cohort, names


def check_predictable(samples: int, genes: int, classes: int, limits: Limits) -> None:
    """Refuses too many `samples` for a model of so many `genes` and `classes`.

    However few genes were sent, each sample grows to the model's width.
    """
    most = min(limits.features, limits.values // genes, limits.probabilities // classes)
    if samples > most:
        raise LimitError(
            f"The data has {samples:,} samples, and for a model of {genes:,} genes and {classes:,} "
            f"classes the limit is {most:,} at a time. Send them in several parts."
        )


def _check_values(dataset: Dataset) -> None:
    low, high = np.fmin.reduce(dataset.values, axis=0), np.fmax.reduce(dataset.values, axis=0)
    if np.isinf(low).any() or np.isinf(high).any():
        samples = np.array(dataset.samples)[np.isinf(dataset.values).any(axis=1)].tolist()
        raise DataError(
            f"Sample {quote_some(samples)} has an infinite value. Correct or remove it."
        )
    if not (low < high).any():
        raise DataError("No gene differs between samples, so there is nothing to learn from.")


def _check_class_sizes(cohort: Cohort, names: list[str], options: TrainOptions) -> None:
    needed = SMALLEST_CLASS - (options.validation == "none")
    independent = groups_per_class(cohort.classes, cohort.groups, cohort.n_classes)
    small = np.flatnonzero(independent < needed)
    if not len(small):
        return
    grouped = (independent[small] < np.bincount(cohort.classes)[small]).any()
    raise DataError(
        f"Too few samples in class {quote_some([names[c] for c in small])}: "
        f"validation={options.validation} needs {needed} in each class"
        f"{', counting near-identical samples or those of one group once' if grouped else ''}. "
        f"{SMALL_CLASS_ADVICE}"
    )

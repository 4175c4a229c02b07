"""Reruns the whole procedure inside outer folds, beside the baselines and the final fit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.dataset import Dataset
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.fit import Fit
from lgpsvm.fitting.splits import Split, holdout, k_folds, levelled
from lgpsvm.fitting.tuner import Tuner
from lgpsvm.options import TrainOptions
from lgpsvm.threads import Tasks
from lgpsvm.validation import baselines
from lgpsvm.validation.batches import left_out_splits
from lgpsvm.validation.held_out import HeldOut, OuterFold

Advance = Callable[[float], None]
Step = Callable[[Advance], Any]


def fit_and_validate(
    dataset: Dataset,
    cohort: Cohort,
    names: list[str],
    options: TrainOptions,
    threads: int,
    report: Callable[[str, float], None] | None,
) -> tuple[Fit, dict[str, Any]]:
    """The final fit, and the fields of `TrainingResult` that validation fills."""
    # The final fit gets the seed itself, so that it does not depend on the kind of validation.
    final_rng = np.random.default_rng(options.seed)
    rng = final_rng.spawn(1)[0]
    splits = outer_splits(cohort, options, rng)
    left_out = left_out_splits(cohort) if options.validation == "nested" else []
    work = Work(cohort, options, max(1, threads // (1 + len(splits) + len(left_out))))

    def folds(splits: list[Split]) -> list[Step]:
        pairs = zip(splits, final_rng.spawn(len(splits)), strict=True)
        return [partial(work.fold, *pair) for pair in pairs]

    blocks = baselines.Blocks.of(cohort, splits, rng) if splits else None
    (fit,), outer, away, others = _run(
        [
            ("fitting", [partial(work.final, final_rng)]),
            ("validating", folds(splits)),
            ("validating", folds(left_out)),
            ("validating", [partial(work.baselines, blocks)] if blocks else []),
        ],
        threads,
        report,
    )
    fields: dict[str, Any] = {"folds": len(outer)}
    if outer:
        fields |= HeldOut(dataset, cohort, names, outer).fields(others[0], away)
    return fit, fields


def outer_splits(cohort: Cohort, options: TrainOptions, rng: np.random.Generator) -> list[Split]:
    if options.validation == "nested":
        splits = k_folds(np.arange(len(cohort.classes)), cohort.classes, cohort.groups, rng)
        return levelled(splits, cohort.classes, cohort.groups, rng)
    if options.validation == "holdout":
        return [holdout(cohort.classes, cohort.groups, options.test_fraction, rng)]
    return []


@dataclass(frozen=True)
class Work:
    """The parts of a job. They need nothing from each other, so they run side by side."""

    cohort: Cohort
    options: TrainOptions
    threads: int
    """For each fit."""

    def final(self, rng: np.random.Generator, advance: Advance) -> Fit:
        rows = np.arange(len(self.cohort.classes))
        return Tuner(self.cohort, rows, self.options, rng, self.threads, advance).fit()

    def fold(self, split: Split, rng: np.random.Generator, advance: Advance) -> OuterFold:
        train, test = split
        tuner = Tuner(self.cohort, train, self.options, rng, self.threads, advance)
        fit = tuner.fit()
        others = {
            "majority_class": np.full(len(test), np.bincount(self.cohort.classes[train]).argmax()),
            "linear_svm": fit.linear_classes(test),
        }
        return OuterFold(test, *fit.classify(test), others)

    def baselines(self, blocks: baselines.Blocks, advance: Advance) -> dict[str, Ints]:
        cohort = self.cohort
        values = cohort.normalised("ranks")

        def gram() -> Floats:
            filled = np.nan_to_num(values - np.nanmean(values, axis=0))
            products: Floats = filled @ filled.T
            return products

        centroids = baselines.shrunken_centroids(values, cohort, blocks)
        advance(0.5)
        return {
            "shrunken_centroids": centroids,
            "logistic_regression": baselines.logistic_regression(values, gram, cohort, blocks),
        }


def _run(
    stages: list[tuple[str, list[Step]]], threads: int, report: Callable[[str, float], None] | None
) -> list[list[Any]]:
    """Each stage's answers."""
    steps = [step for _, each in stages for step in each]
    tasks = Tasks(report, [name for name, each in stages for _ in each])
    answers = iter(tasks.run(lambda number, advance: steps[number](advance), threads))
    return [list(islice(answers, len(each))) for _, each in stages]

"""Reruns the whole procedure inside outer folds, and gathers what the held-out samples got."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from lgpsvm.arrays import Ints
from lgpsvm.dataset import Dataset
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.pipeline import Calls
from lgpsvm.fitting.recipes import Fit, Tuner
from lgpsvm.fitting.splits import Split, holdout, k_folds, levelled
from lgpsvm.options import TrainOptions
from lgpsvm.results.estimates import Baseline, HeldOutPrediction
from lgpsvm.threads import Tasks
from lgpsvm.validation.intervals import sample_worth
from lgpsvm.validation.metrics import Scorecard

_CONFIDENT = 0.9
# What a held-out call counts for, set by simulation. Folds share training samples, so their errors
# go together. And the shipped model has seen more samples than theirs, so it may well be better.
_WORTH_ACROSS_FOLDS = 0.75
_WORTH_FOR_LIMITS = (1.0, 0.55)


class OuterFold(NamedTuple):
    rows: Ints
    calls: Calls
    baselines: dict[str, Ints]


def fit_and_validate(
    dataset: Dataset,
    cohort: Cohort,
    names: list[str],
    options: TrainOptions,
    threads: int,
    report: Callable[[str, float], None] | None,
) -> tuple[Fit, dict[str, Any]]:
    """The final fit and the outer folds need nothing from each other, so they run side by side."""
    # The final fit gets the seed itself, so that it does not depend on the kind of validation.
    final_rng = np.random.default_rng(options.seed)
    splits = outer_splits(cohort, options, final_rng.spawn(1)[0])
    rngs = [final_rng, *final_rng.spawn(len(splits))]
    rows = [np.arange(len(cohort.classes)), *(train for train, _ in splits)]
    tasks = Tasks(report, ["fitting"] + ["validating"] * len(splits))

    def run(number: int, advance: Callable[[float], None]) -> Any:
        spare = max(1, threads // len(rows))
        tuner = Tuner(cohort, rows[number], options, rngs[number], spare, advance)
        return run_fold(tuner, splits[number - 1][1]) if number else tuner.fit()[0]

    fit, *folds = tasks.run(run, threads)
    held_out = HeldOut.gather(folds, cohort, dataset.samples, names).fields() if folds else {}
    return fit, {"folds": len(folds), **held_out}


def outer_splits(cohort: Cohort, options: TrainOptions, rng: np.random.Generator) -> list[Split]:
    if options.validation == "nested":
        splits = k_folds(np.arange(len(cohort.classes)), cohort.classes, cohort.groups, rng)
        return levelled(splits, cohort.classes, cohort.groups, rng)
    if options.validation == "holdout":
        return [holdout(cohort.classes, cohort.groups, options.test_fraction, rng)]
    return []


def run_fold(tuner: Tuner, test: Ints) -> OuterFold:
    fits, values = tuner.fit(with_linear=True), tuner.cohort.values[test]
    majority = np.bincount(tuner.cohort.classes[tuner.rows]).argmax()
    # The model and its baseline differ only in the SVM.
    model, linear = fits[0].pipeline, fits[-1].pipeline
    projected = model.embed(values)
    baselines = {
        "majority_class": np.full(len(test), majority),
        "linear_svm": linear.call(*projected).classes,
    }
    return OuterFold(test, model.call(*projected), baselines)


@dataclass(frozen=True)
class HeldOut:
    scorecard: Scorecard
    baselines: dict[str, Baseline]
    predictions: list[HeldOutPrediction]

    @classmethod
    def gather(
        cls, folds: list[OuterFold], cohort: Cohort, samples: list[str], names: list[str]
    ) -> Self:
        rows = np.concatenate([fold.rows for fold in folds])
        truth = cohort.classes[rows]
        worth = sample_worth(truth, cohort.groups[rows], cohort.n_classes)
        worth = np.outer(_WORTH_FOR_LIMITS, worth) * (_WORTH_ACROSS_FOLDS if len(folds) > 1 else 1)
        calls = np.concatenate([fold.calls.classes for fold in folds])
        scorecard = Scorecard(names, truth, calls, worth)
        baselines = {
            name: scorecard.baseline(np.concatenate([fold.baselines[name] for fold in folds]))
            for name in folds[0].baselines
        }
        predictions = [
            HeldOutPrediction(
                sample=samples[row],
                true_class=names[cohort.classes[row]],
                top_class=names[fold.calls.classes[place]],
                probabilities=fold.calls.by_class(names, place),
                fold=number,
            )
            for number, fold in enumerate(folds, 1)
            for place, row in enumerate(fold.rows)
        ]
        return cls(scorecard, baselines, [predictions[place] for place in np.argsort(rows)])

    def fields(self) -> dict[str, Any]:
        """Its part of a `TrainingResult`."""
        metrics = self.scorecard.metrics()
        beats_chance = metrics.balanced_accuracy.low > 1 / len(self.scorecard.names)
        return {
            "metrics": metrics,
            "per_class": self.scorecard.per_class(),
            "confusion_matrix": self.scorecard.confusion_matrix(),
            "baselines": self.baselines,
            "predictions": self.predictions,
            "possible_label_errors": self._suspects() if beats_chance else [],
        }

    def _suspects(self) -> list[HeldOutPrediction]:
        """Another class is nine times as likely as the label. The least likely label first."""

        def label_share(each: HeldOutPrediction) -> float:
            chances = each.probabilities
            if not chances:
                return 1.0
            return chances[each.true_class] / (chances[each.true_class] + chances[each.top_class])

        suspects = [each for each in self.predictions if label_share(each) < 1 - _CONFIDENT]
        return sorted(suspects, key=label_share)

"""Reruns the whole procedure inside outer folds, and gathers what the held-out samples got."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from lgpsvm.arrays import Ints
from lgpsvm.evaluation.intervals import sample_worth
from lgpsvm.evaluation.metrics import Scorecard
from lgpsvm.method.cohort import Cohort
from lgpsvm.method.folds import Split, holdout, k_folds, levelled
from lgpsvm.method.pipeline import Calls
from lgpsvm.method.recipes import Tuner
from lgpsvm.options import TrainOptions
from lgpsvm.results import Baseline, HeldOutPrediction

_CONFIDENT = 0.9
# What a held-out call counts for, set by simulation. Folds share training samples, so their errors
# go together. And the shipped model has seen more samples than theirs, so it may well be better.
_WORTH_ACROSS_FOLDS = 0.75
_WORTH_FOR_LIMITS = (1.0, 0.55)


class OuterFold(NamedTuple):
    rows: Ints
    calls: Calls
    baselines: dict[str, Ints]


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

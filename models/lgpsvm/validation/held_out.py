"""Turns what the held-out samples got into the estimates of a `TrainingResult`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.dataset import NO_BATCH, Dataset
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.predict.classifier import Calls
from lgpsvm.results.estimates import Batches, HeldOutPrediction, claim_of
from lgpsvm.validation import batches
from lgpsvm.validation.calibration_curve import calibration_curve
from lgpsvm.validation.metrics import Scorecard

_CONFIDENT = 0.9
# What a held-out call counts for in an interval, set by simulation. Folds share training samples,
# so their errors go together. And the final model has seen more samples, so it may well be better.
_ACROSS_FOLDS, _FOR_UPPER_LIMIT = 0.75, 0.55

Key = TypeVar("Key")


class OuterFold(NamedTuple):
    """What one model made of its test rows."""

    rows: Ints
    calls: Calls
    baselines: dict[str, Ints]
    genes: Ints
    """The columns that it uses."""
    by_size: dict[int, Ints]
    """Its classes with the first so many of them."""
    shared: Calls | None = None
    """The calls of its shareable form."""

    def as_shared(self) -> "OuterFold":
        """What its shareable form made of the same rows, with the full model as a baseline."""
        assert self.shared
        baselines = self.baselines | {"full_model": self.calls.classes}
        return self._replace(calls=self.shared, baselines=baselines)


@dataclass(frozen=True)
class HeldOut:
    dataset: Dataset
    cohort: Cohort
    names: list[str]
    folds: list[OuterFold]

    @cached_property
    def rows(self) -> Ints:
        return np.concatenate([fold.rows for fold in self.folds])

    @cached_property
    def plain(self) -> Scorecard:
        """With the samples of a class weighed equally."""
        discount = _ACROSS_FOLDS if len(self.folds) > 1 else 1
        return Scorecard(
            self.names,
            self.cohort.classes[self.rows],
            np.concatenate([fold.calls.classes for fold in self.folds]),
            self.cohort.groups[self.rows],
            np.concatenate([fold.calls.scores for fold in self.folds]),
            (discount, discount * _FOR_UPPER_LIMIT),
        )

    @cached_property
    def card(self) -> Scorecard:
        """What the estimates rest on: `plain`, unless batch predicts class."""
        if not self._batch_alone[1]:
            return self.plain
        known = np.array([not name.endswith(NO_BATCH) for name in self.dataset.batches or []])
        return batches.apart_from_batch(
            self.plain, self.cohort.batches[self.rows], known[self.rows]
        )

    def fields(self, baselines: dict[str, Ints], left_out: list[OuterFold]) -> dict[str, Any]:
        """`baselines` are further calls on the same rows. `left_out` tested whole batches."""
        card, predictions = self.card, self._predictions()
        withheld = np.concatenate([fold.calls.withheld for fold in self.folds])
        summary = self._batches(left_out) if self.cohort.batches.any() else None
        fields = {
            "per_class": card.per_class(),
            "confusion_matrix": card.confusion_matrix(),
            "withheld": withheld.sum(),
            "batches": summary,
            "predictions": [predictions[place] for place in np.argsort(self.rows)],
        }
        if not card.sample_weights.any():
            return fields

        baselines = _joined([fold.baselines for fold in self.folds]) | baselines
        metrics, chance = card.metrics(), self._chance()
        called = card.subset(~withheld)
        fields |= {
            "metrics": metrics,
            "chance": chance,
            "accuracy_when_called": called.accuracy() if called.sample_weights.any() else None,
            "baselines": {name: card.baseline(calls) for name, calls in baselines.items()},
        }
        calls = [fold.calls for fold in self.folds]
        if chances := [each.probabilities for each in calls if each.probabilities is not None]:
            probabilities = np.concatenate(chances)
            fields["calibration"] = calibration_curve(probabilities, card.truth)
            if claim_of(metrics, chance) == "better_than_chance":
                suspects = _suspects(probabilities, card.truth)
                fields["possible_label_errors"] = [predictions[place] for place in suspects]
        return fields

    def chosen_shares(self, genes: Ints) -> dict[str, float]:
        """For each of these columns, the share of the folds that use it too."""
        counts = sum((np.isin(genes, fold.genes) for fold in self.folds), np.zeros(len(genes)))
        shares = (counts / max(len(self.folds), 1)).tolist()
        return {self.dataset.genes[gene]: share for gene, share in zip(genes, shares, strict=True)}

    def accuracy_by_size(self) -> dict[int, float]:
        return {
            size: replace(self.card, calls=calls).balanced_accuracy().value
            for size, calls in _joined([fold.by_size for fold in self.folds]).items()
        }

    @cached_property
    def _batch_alone(self) -> tuple[float, bool]:
        if not self.cohort.batches.any():
            return 1 / len(self.names), False
        return batches.batch_alone(self.cohort)

    def _chance(self) -> float:
        if self.card is self.plain:
            return 1 / np.count_nonzero(self.card.class_sizes)
        return batches.chance_within_batches(self.card, self.cohort.batches[self.rows])

    def _batches(self, left_out: list[OuterFold]) -> Batches:
        cohort, (alone, adjusted) = self.cohort, self._batch_alone
        unadjusted, new_lab, away = self.plain.balanced_accuracy(), None, {}
        if left_out:
            other = replace(self, folds=left_out)
            card, batch = other.plain, cohort.batches[other.rows]
            new_lab = batches.new_lab(card, cohort.labs[other.rows], unadjusted.value)
            away = batches.by_batch(card, batch)
        table = batches.cross_table(cohort.batches, cohort.classes, cohort.n_classes)
        home = batches.by_batch(self.plain, cohort.batches[self.rows])
        names = dict(zip(cohort.batches.tolist(), self.dataset.batches or [], strict=True))
        confounded = batches.confounded_classes(cohort).tolist() if adjusted else []
        return Batches(
            rows=batches.batch_rows(
                [names[b] for b in sorted(names)], self.names, table, home, away
            ),
            batch_alone=alone,
            adjusted=adjusted,
            unadjusted=unadjusted,
            confounded_classes=[self.names[c] for c in confounded],
            new_lab=new_lab,
        )

    def _predictions(self) -> list[HeldOutPrediction]:
        names, dataset, found = self.names, self.dataset, []
        truth = self.cohort.classes.tolist()
        for number, fold in enumerate(self.folds, 1):
            calls, has_chances = fold.calls, fold.calls.probabilities is not None
            numbers = calls.scores if calls.probabilities is None else calls.probabilities
            columns = (x.tolist() for x in (fold.rows, calls.classes, numbers, calls.withheld))
            for row, call, values, withheld in zip(*columns, strict=True):
                by_class = dict(zip(names, values, strict=True))
                found.append(
                    HeldOutPrediction(
                        sample=dataset.samples[row],
                        true_class=names[truth[row]],
                        top_class=names[call],
                        probabilities=by_class if has_chances else None,
                        fold=number,
                        scores=None if has_chances else by_class,
                        withheld=withheld,
                        batch=dataset.batches[row] if dataset.batches else None,
                    )
                )
        return found


def _joined(parts: list[dict[Key, Ints]]) -> dict[Key, Ints]:
    """The folds' calls one after another, under each key that they all have."""
    keys = [key for key in parts[0] if all(key in part for part in parts)]
    return {key: np.concatenate([part[key] for part in parts]) for key in keys}


def _suspects(probabilities: Floats, truth: Ints) -> Ints:
    """Samples that were confidently given another class, with the least likely label first."""
    own, top = probabilities[np.arange(len(truth)), truth], probabilities.max(axis=1)
    found = np.flatnonzero((top >= _CONFIDENT) & (own < top))
    return found[np.argsort(own[found], kind="stable")]

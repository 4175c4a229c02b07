"""Scores a model's predictions on a labelled cohort from elsewhere, or compares two models'."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote_some
from lgpsvm.results.estimates import (
    BatchRow,
    Comparison,
    Disagreement,
    Evaluation,
    HeldOutPrediction,
    OtherClass,
)
from lgpsvm.results.prediction import Prediction
from lgpsvm.spelling import class_key
from lgpsvm.validation.batches import batch_rows, by_batch, cross_table
from lgpsvm.validation.calibration_curve import calibration_curve
from lgpsvm.validation.metrics import Scorecard


@dataclass(frozen=True)
class Called:
    """What one model made of the cohort."""

    classes: list[str]
    predictions: list[Prediction]
    seen: Mask
    """Which samples it was trained on."""
    scores: Floats | None = None
    """Samples x classes, for the AUC of a model that has no probabilities."""
    identity: str = ""
    name: str | None = None

    @property
    def withheld(self) -> Mask:
        return np.array([each.label is None for each in self.predictions])

    def numbers(self, labels: list[str]) -> Ints:
        return class_numbers(labels, self.classes)

    def scorecard(self, truth: Ints, groups: Ints, rows: Ints) -> Scorecard:
        chosen = [self.predictions[row] for row in rows]
        scores = None if self.scores is None else self.scores[rows]
        if chances := [each.probabilities for each in chosen if each.probabilities]:
            scores = np.array([[each[name] for name in self.classes] for each in chances])
        calls = self.numbers([each.top_class for each in chosen])
        return Scorecard(self.classes, truth[rows], calls, groups[rows], scores)


def class_numbers(labels: list[str], classes: list[str]) -> Ints:
    """Each label's place among a model's classes, however it is spelled, or -1."""
    keys = {class_key(name): number for number, name in enumerate(classes)}
    places = {label: keys.get(class_key(label), -1) for label in set(labels)}
    places |= {name: number for number, name in enumerate(classes)}
    return np.array([places[label] for label in labels], np.int64)


def evaluate(dataset: Dataset, own: Called, other: Called | None = None) -> Evaluation:
    """Scores the samples of classes that the model has, and compares it with `other`, if given."""
    if not dataset.labels:
        raise DataError("Evaluation needs labels. Add a label column or a labels file.")
    truth = own.numbers(dataset.labels)
    if (truth < 0).all():
        raise DataError(
            f"The model has no class {quote_some(sorted(set(dataset.labels)))}; its classes are "
            f"{quote_some(own.classes)}. Match the labels to them with rename_classes."
        )
    labels = [own.classes[c] if c >= 0 else x for c, x in zip(truth, dataset.labels, strict=True)]
    groups = _numbered_patients(dataset)
    scored = (truth >= 0) & ~own.seen
    scored = scored if scored.any() else truth >= 0
    rows, withheld = np.flatnonzero(scored), own.withheld[scored]

    card, calls = own.scorecard(truth, groups, rows), _held_out(dataset, labels, own)
    others = _other_classes([calls[row] for row in np.flatnonzero(truth < 0)])
    notes = [*dataset.notes, *_notes(own.seen, scored, others)]
    probabilities = card.scores if own.predictions[0].probabilities else None
    return Evaluation(
        dataset=dataset.changed(labels=labels, notes=notes).summary(),
        metrics=card.metrics(),
        chance=1 / np.count_nonzero(card.class_sizes),
        per_class=card.per_class(),
        confusion_matrix=card.confusion_matrix(),
        calibration=None if probabilities is None else calibration_curve(probabilities, card.truth),
        withheld=withheld.sum(),
        accuracy_when_called=None if withheld.all() else card.subset(~withheld).accuracy(),
        batches=_batches(card, [calls[row].batch or "" for row in rows]),
        predictions=[calls[row] for row in rows],
        training_samples=[dataset.samples[row] for row in np.flatnonzero(own.seen)],
        other_classes=others,
        unscored=[calls[row] for row in np.flatnonzero(~scored)],
        comparison=_compare(labels, groups, scored, own, other) if other else None,
    )


def _numbered_patients(dataset: Dataset) -> Ints:
    numbers: dict[str | int, int] = {}
    patients = dataset.groups or [""] * len(dataset.samples)
    return np.array([numbers.setdefault(name or row, row) for row, name in enumerate(patients)])


def _held_out(dataset: Dataset, labels: list[str], own: Called) -> list[HeldOutPrediction]:
    return [
        HeldOutPrediction(
            sample=each.sample,
            true_class=labels[row],
            top_class=each.top_class,
            probabilities=each.probabilities,
            fold=None,
            scores=None
            if each.probabilities or own.scores is None
            else dict(zip(own.classes, own.scores[row].tolist(), strict=True)),
            withheld=each.label is None,
            batch=dataset.batches[row] if dataset.batches else None,
        )
        for row, each in enumerate(own.predictions)
    ]


def _other_classes(calls: list[HeldOutPrediction]) -> dict[str, OtherClass]:
    sizes = Counter(each.true_class for each in calls)
    called: dict[str, Counter[str]] = {name: Counter() for name in sorted(sizes)}
    for each in calls:
        if not each.withheld:
            called[each.true_class][each.top_class] += 1
    return {
        name: OtherClass(
            samples=sizes[name],
            withheld=sizes[name] - counts.total(),
            called=dict(counts.most_common()),
        )
        for name, counts in called.items()
    }


def _notes(seen: Mask, scored: Mask, others: dict[str, OtherClass]) -> list[str]:
    notes = []
    if count := int(seen.sum()):
        effect = "the metrics flatter" if (seen & scored).any() else "they are not scored"
        notes.append(f"{count:,} of the samples were in the training data, so {effect}.")
    if others:
        count = sum(each.samples for each in others.values())
        notes.append(
            f"The model has no class {quote_some(list(others))}, so {count:,} of the samples are "
            f"not scored. If that is another name for one of its classes, use rename_classes."
        )
    return notes


def _batches(card: Scorecard, batches: list[str]) -> dict[str, BatchRow]:
    names, numbers = np.unique(batches, return_inverse=True)
    if len(names) < 2:
        return {}
    table = cross_table(numbers, card.truth, len(card.names))
    return batch_rows(names.tolist(), card.names, table, by_batch(card, numbers), {})


def _compare(
    labels: list[str], groups: Ints, scored: Mask, own: Called, other: Called
) -> Comparison:
    """On the samples of a class that both models have, and that neither was trained on."""
    truth, other_truth = own.numbers(labels), other.numbers(labels)
    shared = scored & (other_truth >= 0)
    if not shared.any():
        raise DataError(
            f"The other model has none of these samples' classes; its classes are "
            f"{quote_some(other.classes)}. Compare models that were trained on the same classes."
        )
    fresh = shared & ~own.seen & ~other.seen
    rows = np.flatnonzero(fresh if fresh.any() else shared)
    card, rival = own.scorecard(truth, groups, rows), other.scorecard(other_truth, groups, rows)
    right, rival_right = card.calls == card.truth, rival.calls == rival.truth
    differs = card.calls != own.numbers(other.classes)[rival.calls]
    return Comparison(
        other=other.identity,
        other_name=other.name,
        samples=len(rows),
        trained_on=not fresh.any(),
        metrics=card.metrics(),
        other_metrics=rival.metrics(),
        other_withheld=other.withheld[rows].sum(),
        difference=card.difference(rival_right),
        only_this_right=(right & ~rival_right).sum(),
        only_other_right=(rival_right & ~right).sum(),
        disagreements=[
            Disagreement(
                sample=own.predictions[row].sample,
                true_class=labels[row],
                top_class=own.predictions[row].top_class,
                other_top_class=other.predictions[row].top_class,
            )
            for row in rows[differs]
        ],
    )

"""Keeps batch from passing for class, and estimates how a model does at a new lab."""

from dataclasses import replace

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.splits import Split, groups_per_class
from lgpsvm.results.estimates import BatchRow
from lgpsvm.results.record import Estimate
from lgpsvm.validation.intervals import effective_sizes
from lgpsvm.validation.metrics import Scorecard

_MOST_LEFT_OUT_ALONE, _SETS = 10, 5
_GROUPS_TO_TRAIN = 2  # of each class: one to fit on and one to tune on
_HALF_WEIGHT = 2  # a batch with so many samples of a class has half a large batch's say
# Between public studies, the lab explains about this share of the variance in whether a call is
# right. That belief counts as much as so many labs of the user's own.
_USUAL_SHARE, _USUAL_LABS = 0.06, 4
_LEAST_VARIANCE = 0.04  # a few perfect labs do not promise another


def cross_table(batches: Ints, classes: Ints, n_classes: int) -> Ints:
    """Batches x classes: the number of samples."""
    cells = np.bincount(batches * n_classes + classes, minlength=(batches.max() + 1) * n_classes)
    return cells.reshape(-1, n_classes)


def batch_alone(cohort: Cohort) -> tuple[float, bool]:
    """The balanced accuracy of guessing class from batch, and whether that beats guessing.

    Each sample gets the class that has the largest share of its members in that batch, leaving its
    own patient out of the count. To beat guessing is to do so by a standard error.
    """
    classes, n_classes = cohort.classes, cohort.n_classes
    group = np.unique(cohort.groups, return_inverse=True)[1]
    cell = np.unique(group * len(classes) + cohort.batches, return_inverse=True)[1]

    def members(keys: Ints) -> Ints:
        return cross_table(keys, classes, n_classes)[keys]

    others = np.bincount(classes, minlength=n_classes) - members(group)
    shares = (members(cohort.batches) - members(cell)) / np.maximum(others, 1)
    best = shares == shares.max(axis=1, keepdims=True)

    def score_of(bets: Floats) -> float:
        credit = bets[np.arange(len(classes)), classes] / bets.sum(axis=1)
        return float(np.mean(np.bincount(classes, credit) / np.bincount(classes)))

    # In an evenly mixed batch, leaving a sample out makes its own class the rarest. Those sure
    # misses could hide the other batches' hits, which betting in proportion never does.
    score, guessing = max(score_of(1.0 * best), score_of(shares + 1e-12)), 1 / n_classes
    sizes = effective_sizes(classes, group, np.ones(len(classes)), n_classes)
    error = np.sqrt(guessing * (1 - guessing) * np.sum(1 / sizes)) / n_classes
    return max(score, guessing), bool(score > guessing + error)


def apart_from_batch(card: Scorecard, batches: Ints, known: Mask | bool = True) -> Scorecard:
    """Weighs the samples so that the classes of a batch count equally.

    A batch counts by the harmonic mean of its class sizes, which is how precisely it compares them.
    One that holds a single class compares nothing, and gets no weight. Nor do samples whose batch
    is not `known`, since they may be from several.
    """
    table = cross_table(batches, card.truth, len(card.names))
    present = table > 0
    inverses = (present / np.maximum(table, 1)).sum(axis=1)
    precision = np.maximum(present.sum(axis=1) - 1, 0) / np.maximum(inverses, 1e-300)
    return replace(card, weights=known * precision[batches] / table[batches, card.truth])


def chance_within_batches(card: Scorecard, batches: Ints) -> float:
    """The balanced accuracy that these calls would get if each batch's were shuffled.

    That is one over the number of classes, unless some batches lack some classes.
    """
    n_classes = len(card.names)
    weights = card.sample_weights / card.class_sizes[card.truth]
    tested = round(weights.sum())
    held, called = np.zeros((2, batches.max() + 1, n_classes))
    np.add.at(held, (batches, card.truth), weights / tested)
    np.add.at(called, (batches, card.calls), weights)
    called /= np.maximum(called.sum(axis=1, keepdims=True), 1e-300)
    return max(round(float(np.vdot(held, called)), 12), 1 / tested)


def confounded_classes(cohort: Cohort) -> Ints:
    """The classes outside the one largest set that shared batches link together."""
    present = (cross_table(cohort.batches, cohort.classes, cohort.n_classes) > 0).astype(float)
    linked = present.T @ present > 0
    for _ in range(cohort.n_classes.bit_length()):
        linked = linked.astype(float) @ linked > 0
    reach = linked.sum(axis=1)
    largest = reach == reach.max()
    is_one_set = largest.sum() == reach.max()
    return np.flatnonzero(~largest | ~is_one_set)


def left_out_splits(cohort: Cohort) -> list[Split]:
    """Tests each lab on a model of the others, wherever they hold every class.

    Many labs are left out in a few sets instead, which bounds the cost.
    """
    sizes = np.bincount(cohort.labs)
    if len(sizes) == 1:
        return []
    sets = len(sizes) if len(sizes) <= _MOST_LEFT_OUT_ALONE else _SETS
    # Dealt in order of commonest class and then of size, so that the sets are alike.
    commonest = cross_table(cohort.labs, cohort.classes, cohort.n_classes).argmax(axis=1)
    fold = (np.lexsort((sizes, commonest)).argsort() % sets)[cohort.labs]
    splits = []
    for number in range(sets):
        test = np.flatnonzero(fold == number)
        train = np.flatnonzero(~np.isin(cohort.groups, cohort.groups[test]))
        left = groups_per_class(cohort.classes[train], cohort.groups[train], cohort.n_classes)
        if len(test) and left.min() >= _GROUPS_TO_TRAIN:
            splits.append((train, test))
    return splits


def by_batch(card: Scorecard, batches: Ints) -> dict[int, Estimate]:
    """Each batch's balanced accuracy, over the classes that it holds."""
    return {int(b): card.subset(batches == b).balanced_accuracy() for b in np.unique(batches)}


def batch_rows(
    names: list[str],
    classes: list[str],
    table: Ints,
    held_out: dict[int, Estimate],
    left_out: dict[int, Estimate],
) -> dict[str, BatchRow]:
    """A row for each batch that is named in `names` and counted in `table`."""
    return {
        name: BatchRow(
            classes=dict(zip(classes, counts, strict=True)),
            balanced_accuracy=held_out.get(number),
            left_out=left_out.get(number),
        )
        for number, (name, counts) in enumerate(zip(names, table.tolist(), strict=True))
    }


def new_lab(card: Scorecard, batches: Ints, at_home: float) -> Estimate | None:
    """The balanced accuracy to expect at one new lab, from calls on batches that were left out.

    Labs count about equally, whatever their size. The interval includes how much they differ.
    `at_home` is the balanced accuracy on samples from batches that were trained on.
    """
    if np.count_nonzero(card.class_sizes) < 2:
        return None
    table = cross_table(batches, card.truth, len(card.names))
    card = replace(card, weights=1 / (table[batches, card.truth] + _HALF_WEIGHT))
    score, labs = card.balanced_accuracy().value, np.count_nonzero(table.any(axis=1))
    # A few labs show little of how labs differ, so what is usual weighs in. And the loss from
    # travelling varies about as much as its own size.
    usual = _USUAL_SHARE * max(score * (1 - score), _LEAST_VARIANCE)
    seen = _between_batches(card, batches, table)
    variance = (_USUAL_LABS * usual + (labs - 1) * seen) / (_USUAL_LABS + labs - 1)
    spread = float(np.sqrt(variance * (1 + 1 / labs)))
    return card.balanced_accuracy(spread=max(spread, at_home - score))


def _between_batches(card: Scorecard, batches: Ints, table: Ints) -> float:
    """The variance of the batches' balanced accuracies, beyond that of sampling."""
    right, tested = card.calls == card.truth, table.any(axis=1)
    if tested.sum() < 2:
        return 0
    usual: Floats = np.bincount(card.truth, right) / np.maximum(np.bincount(card.truth), 1)
    rates = usual[card.truth]
    share = 1 / (table[batches, card.truth] * np.count_nonzero(table, axis=1)[batches])
    gaps = np.bincount(batches, share * (right - rates))[tested]
    sampling = np.bincount(batches, share**2 * rates * (1 - rates))[tested]
    return max(float(gaps.var(ddof=1) - sampling.mean()), 0)

"""Stratified splits that keep each group of samples on one side."""

import numpy as np

from lgpsvm.arrays import Ints

FOLDS = 5
Split = tuple[Ints, Ints]
"""Training rows and test rows."""


def groups_per_class(classes: Ints, groups: Ints, n_classes: int) -> Ints:
    """How many independent samples each class has."""
    return np.bincount(np.unique(groups * n_classes + classes) % n_classes, minlength=n_classes)


def k_folds(rows: Ints, classes: Ints, groups: Ints, rng: np.random.Generator) -> list[Split]:
    """Up to five folds of `rows`. A class with fewer groups than folds is tested in some of them.

    A group that holds all there is of a class is never tested, so every fold trains on every class.
    """
    group, members = _members(classes[rows], groups[rows])
    sizes = np.count_nonzero(members, axis=0)
    count = min(FOLDS, int(sizes.max()))
    order = [each for each, rarest in _in_turn(members, rng) if sizes[rarest] > 1]
    fold_of = np.full(len(members), -1)
    # Single samples, which come class by class, need only be dealt round.
    is_single = len(members) == len(rows)
    fold_of[order] = np.arange(len(order)) % count if is_single else _packed(members, order, count)
    fold = fold_of[group]
    return [(rows[fold != k], rows[fold == k]) for k in range(count) if (fold == k).any()]


def levelled(
    splits: list[Split], classes: Ints, groups: Ints, rng: np.random.Generator
) -> list[Split]:
    """The same tests, with every fold training on equally many groups of each small class.

    Otherwise a class of three would have two in training exactly when it is tested, and a model
    that only reacts to class sizes would score above or below chance.
    """
    n_classes = int(classes.max()) + 1
    sizes = np.array([groups_per_class(classes[t], groups[t], n_classes) for t, _ in splits])
    least = sizes.min(axis=0)
    out = []
    for (train, test), own in zip(splits, sizes, strict=True):
        for c in np.flatnonzero((own > least) & (least > 0) & (least < 2 * FOLDS)):
            members = classes[train] == c
            spare = rng.choice(np.unique(groups[train][members]))
            train = train[~(members & (groups[train] == spare))]
        out.append((train, test))
    return out


def holdout(classes: Ints, groups: Ints, fraction: float, rng: np.random.Generator) -> Split:
    """Tests about `fraction` of every class, leaving each at least two groups to train on."""
    group, members = _members(classes, groups)
    exact = members.sum(axis=0) * fraction
    wanted = np.floor(exact)
    spare = round(len(classes) * fraction) - int(wanted.sum())
    wanted[np.argsort(wanted - exact, kind="stable")[:spare]] += 1
    wanted = np.maximum(wanted, 1)
    left, taken = np.count_nonzero(members, axis=0), np.zeros(len(wanted))
    tested = np.zeros(len(members), bool)
    for each in rng.permutation(len(members)):
        own = members[each] > 0
        nearer = np.abs(taken + members[each] - wanted).sum() < np.abs(taken - wanted).sum()
        if (nearer or not taken[own].all()) and left[own].min() > 2:
            tested[each] = True
            taken += members[each]
            left -= own
    return np.flatnonzero(~tested[group]), np.flatnonzero(tested[group])


def thinned(rows: Ints, classes: Ints, most: int) -> Ints:
    """At most `most` of `rows`, in order. The largest classes give up theirs first."""
    if len(rows) <= most:
        return rows
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(classes[rows], kind="stable")]
    places = np.arange(len(rows)) - np.searchsorted(classes[rows], classes[rows])
    return np.sort(rows[np.argsort(places, kind="stable")[:most]])


def _packed(members: Ints, order: list[int], count: int) -> Ints:
    """Puts each group into the fold with least of its classes; of equals, the smallest."""
    sizes, totals = np.count_nonzero(members, axis=0), members.sum(axis=0)
    filled, folds = np.zeros((count, members.shape[1]), np.int64), np.zeros(len(order), np.int64)
    for place, own in enumerate(members[order]):
        empties_a_class = (filled + own == totals) & (own > 0)
        crowding = filled @ (own / np.maximum(sizes, 1) ** 2)
        folds[place] = np.lexsort((filled.sum(axis=1), crowding, empties_a_class.any(axis=1)))[0]
        filled[folds[place]] += own
    return folds


def _members(classes: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Each sample's group, numbered from 0, and the counts as groups x classes."""
    group = np.unique(groups, return_inverse=True)[1]
    members = np.zeros((group.max() + 1, classes.max() + 1), np.int64)
    np.add.at(members, (group, classes), 1)
    return group, members


def _in_turn(members: Ints, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Each group with its rarest class: rare classes and large groups first, else at random."""
    sizes = np.count_nonzero(members, axis=0)
    rarest = np.where(members > 0, sizes, len(members) + 1).argmin(axis=1)
    keys = (rng.permutation(len(members)), -members.sum(axis=1), rarest, sizes[rarest])
    order = np.lexsort(keys)
    return list(zip(order.tolist(), rarest[order].tolist(), strict=True))

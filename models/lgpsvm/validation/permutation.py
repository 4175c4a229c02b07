"""A p-value for the whole procedure, from repeating it on shuffled labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.results.estimates import PermutationTest
from lgpsvm.validation.auc import mean_area
from lgpsvm.validation.batches import cross_table

_FOLDS = 3

Procedure = Callable[[Cohort, Ints, Ints], Floats]
"""(cohort, training rows, test rows) -> the test rows' scores for each class."""


@dataclass(frozen=True)
class Shuffler:
    """Exchanges labels only between samples that would be alike if the genes said nothing.

    A patient of one class trades it, for all their samples, with another such patient of the same
    batches. A patient of several classes keeps them, and their samples in a batch trade labels.
    """

    unit: Ints
    """For each sample, the set of samples whose label moves as one."""
    labels: Ints
    strata: Ints
    """For each unit, its label, and the set of units that it may trade with."""
    scheme: str

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        classes, batches, n = cohort.classes, cohort.batches, len(cohort.classes)
        group = np.unique(cohort.groups, return_inverse=True)[1]
        mixed = (np.count_nonzero(cross_table(group, classes, cohort.n_classes), axis=1) > 1)[group]
        first, last = np.full(n, n), np.zeros(n, np.int64)
        np.minimum.at(first, group, batches)
        np.maximum.at(last, group, batches)
        # A batch of one patient is no more than that patient, so it need not hold their label.
        patients = np.bincount(np.unique(batches * n + group) // n)
        shared = np.where(patients[first[group]] > 1, first[group] * n + last[group], n * n)

        units = np.where(mixed, -1 - cohort.copies * cohort.n_classes - classes, group)
        _, member, unit = np.unique(units, return_index=True, return_inverse=True)
        strata = np.where(mixed, -1 - group * n - batches, shared)[member]
        parts = ["Labels were shuffled"]
        parts += ["within each batch,"] * bool(batches.any())
        if mixed.any():
            parts += ["between the samples of a patient who has several classes, and otherwise"]
        parts += ["between whole patients." if group.max() < n - 1 else "between samples."]
        return cls(unit, classes[member], strata, " ".join(parts))

    def shuffled(self, rng: np.random.Generator) -> Ints:
        labels = np.empty_like(self.labels)
        order = np.lexsort((rng.random(len(labels)), self.strata))
        labels[np.argsort(self.strata, kind="stable")] = self.labels[order]
        return labels[self.unit]


def held_out_auc(cohort: Cohort, procedure: Procedure, rng: np.random.Generator) -> float:
    """The test statistic. The folds are drawn afresh, so true and shuffled labels fare alike."""
    fold = _folds(cohort, rng)
    scores = np.zeros((len(fold), cohort.n_classes))
    for number in range(_FOLDS):
        train, test = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        if len(test) and np.bincount(cohort.classes[train], minlength=cohort.n_classes).all():
            found = procedure(cohort, train, test)
            scores[test] = found - found.mean(axis=0)  # each fold's model has its own offset
    return mean_area(scores, cohort.classes)


def permutation_test(observed: float, shuffled: list[float], scheme: str) -> PermutationTest:
    """The true labels count as one of the shuffles, so the p-value is never 0."""
    null = np.array(shuffled)
    return PermutationTest(
        permutations=len(null),
        p_value=(1 + np.count_nonzero(null >= observed - 1e-12)) / (1 + len(null)),
        observed=observed,
        null_mean=null.mean(),
        null_95=np.quantile(null, 0.95),
        scheme=scheme,
    )


def _folds(cohort: Cohort, rng: np.random.Generator) -> Ints:
    """Deals the groups out in order of their rarest class. `k_folds` would be too slow here."""
    groups, group = np.unique(cohort.groups, return_inverse=True)
    rarity = np.bincount(cohort.classes).argsort(kind="stable").argsort()
    rarest = np.full(len(groups), cohort.n_classes)
    np.minimum.at(rarest, group, rarity[cohort.classes])
    fold: Ints = np.lexsort((rng.random(len(groups)), rarest)).argsort()[group] % _FOLDS
    return fold

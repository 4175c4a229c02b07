"""The training data as the method sees it."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np

from lgpsvm.algebra import median
from lgpsvm.arrays import Floats, Ints, doubles
from lgpsvm.fitting.duplicates import connect, duplicate_links, same_key_links
from lgpsvm.preprocess.normalise import Kind, normalise
from lgpsvm.preprocess.pca import gram_matrix, scaled_blocks
from lgpsvm.threads import in_parallel

_TRIAL_GENES = 1000
_FARTHEST_ORIGIN = 30  # times the usual square distance between two samples
_CELLS_AT_ONCE = 1 << 17

Shared = TypeVar("Shared")


class _Memo:
    """Work that no label and no split affects, done once by whichever thread asks first."""

    def __init__(self) -> None:
        self._done: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, key: Hashable, work: Callable[[], Shared]) -> Shared:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._done:
                self._done[key] = work()
        done: Shared = self._done[key]
        return done


@dataclass(frozen=True, eq=False)
class Cohort:
    values: Floats
    classes: Ints
    """Numbered from 0."""
    n_classes: int
    copies: Ints
    """Near-identical samples share a number."""
    groups: Ints
    """Samples that share a number stay in one fold: copies, and samples of one patient."""
    batches: Ints
    """Each sample's batch or study, numbered from 0. All 0 where none is named."""
    threads: int = 1
    """For the work that all folds wait for. It changes no result."""
    cohorts: Ints | None = None
    """Each sample's cohort, where those have batches of their own."""
    _memo: _Memo = field(default_factory=_Memo)

    @classmethod
    def of(
        cls,
        values: Floats,
        classes: Ints,
        patients: list[str] | None = None,
        batches: list[str] | None = None,
        threads: int = 1,
    ) -> Self:
        values = doubles(values)
        links = duplicate_links(values, classes, threads)
        copies = connect(len(values), links)
        named = [patient or row for row, patient in enumerate(patients or [])]
        groups = connect(len(values), links + same_key_links(named))
        batch = np.unique(batches or [""] * len(values), return_inverse=True)[1]
        return cls(values, classes, int(classes.max()) + 1, copies, groups, batch, threads)

    @property
    def labs(self) -> Ints:
        """The largest units that samples came in, which are what a new lab is compared to."""
        return self.batches if self.cohorts is None else self.cohorts

    def relabelled(self, classes: Ints) -> Self:
        """The same samples in other classes, sharing the work that labels do not affect."""
        return replace(self, classes=classes)

    def of_genes(self, genes: Ints) -> Self:
        """The same samples, as if no other gene had been measured."""
        return replace(self, values=self.values.take(genes, axis=1), _memo=_Memo())

    def shared_part(self, kind: Kind, rows: Ints) -> Self:
        """The genes that all batches of these rows have, which are all that the SVM uses.

        They stay normalised among all of a sample's genes.
        """
        batches = self.batches[rows]
        if kind != "ranks" or batches.min() == batches.max() or not self.missing.any():
            return self
        known = ~np.isnan(self.normalised(kind)[rows])
        measuring = sum(known[batches == batch].any(axis=0) for batch in np.unique(batches))
        genes = np.flatnonzero(measuring == np.max(measuring))
        part = self.of_genes(genes)
        part._memo.get(kind, lambda: self.normalised(kind).take(genes, axis=1))
        return part

    def normalised(self, kind: Kind) -> Floats:
        """Each row depends on that sample alone, so all folds can share one matrix."""

        def work() -> Floats:
            out = np.empty(self.values.shape, np.float32)
            step = _CELLS_AT_ONCE // self.values.shape[1] + 1

            def fill(first: int) -> None:
                out[first : first + step] = normalise(self.values[first : first + step], kind)

            in_parallel(fill, range(0, len(out), step), self.threads)
            return out

        return self._memo.get(kind, work)

    @property
    def missing(self) -> Ints:
        """How many values each sample lacks."""
        return self._memo.get(
            "missing", lambda: np.array([np.count_nonzero(row != row) for row in self.values])
        )

    def gram(self, kind: Kind) -> Floats:
        """The samples' dot products, about a point that `centred_gram` takes out again.

        A missing value counts as that point, so this is exact only where none is missing.
        """

        def work() -> Floats:
            values = self.normalised(kind)
            # Near the samples, or single precision would lose their differences.
            some = np.sort(values[:: len(values) // 5 + 1], axis=0)
            origin, rows = np.nan_to_num(some[len(some) // 2]), np.arange(len(values))
            spread = float(np.median(np.nan_to_num(some[-1] - some[0]))) or 1.0
            scale, half = np.full(len(origin), 1 / spread), (len(origin) + 1) // 2

            def part(first: int) -> Floats:
                genes = slice(first, first + half)
                return gram_matrix(
                    scaled_blocks(values[:, genes], rows, origin[genes], scale[genes])
                )

            gram, *rest = in_parallel(part, range(0, len(origin), half), self.threads)
            for each in rest:
                gram += each
            gram *= spread**2
            return gram

        return self._memo.get(("gram", kind), work)

    def gram_for(self, kind: Kind, rows: Ints) -> Floats | None:
        """`gram`, if it is small enough to be worth having and true to these rows' distances."""
        samples, genes = self.values.shape
        if samples > 2 * genes or self.missing[rows].any():
            return None
        gram, others = self.gram(kind), rows[::-1]
        # Odd samples can draw its origin so far from the rest that rounding swamps them.
        norms = gram.diagonal()
        apart = norms[rows] + norms[others] - 2 * gram[rows, others]
        return gram if median(norms[rows]) <= _FARTHEST_ORIGIN * median(apart) else None

    @property
    def trial(self) -> Self:
        """An even spread of the genes: enough to compare samples and normalisations quickly."""
        n_genes = self.values.shape[1]
        if n_genes <= _TRIAL_GENES:
            return self
        genes = np.linspace(0, n_genes - 1, _TRIAL_GENES).astype(np.int64)
        some = self._memo.get("trial", lambda: self.of_genes(genes))
        return replace(some, classes=self.classes, batches=self.batches)


def centred_gram(gram: Floats, n_train: int) -> Floats:
    """The dot products about the mean of the first `n_train` samples. Overwrites `gram`."""
    toward_mean = gram[:, :n_train].mean(axis=1)
    toward_mean -= toward_mean[:n_train].mean() / 2
    gram -= toward_mean
    gram -= toward_mean[:, None]
    return gram

"""The training data as the method sees it."""

import threading
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Ints, doubles
from lgpsvm.fitting.duplicates import connect, duplicate_links, same_key_links
from lgpsvm.preprocess.normalise import Kind, normalise
from lgpsvm.preprocess.weights import GeneStats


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
    _normalised: dict[Kind, Floats] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(
        cls,
        values: Floats,
        classes: Ints,
        patients: list[str] | None = None,
        batches: list[str] | None = None,
    ) -> Self:
        values = doubles(values)
        links = duplicate_links(values, classes)
        copies = connect(len(values), links)
        named = [patient or row for row, patient in enumerate(patients or [])]
        groups = connect(len(values), links + same_key_links(named))
        batch = np.unique(batches or [""] * len(values), return_inverse=True)[1]
        return cls(values, classes, int(classes.max()) + 1, copies, groups, batch)

    def normalised(self, kind: Kind) -> Floats:
        """Each row depends on that sample alone, so all folds can share one matrix."""
        with self._lock:
            if kind not in self._normalised:
                self._normalised[kind] = normalise(self.values, kind)
            return self._normalised[kind]

    def stats(self, kind: Kind, rows: Ints) -> GeneStats:
        return GeneStats.of(self.normalised(kind), rows, self.classes, self.n_classes)

"""An expression matrix with its names and labels, however it arrived."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.results import DatasetSummary

REPEATED_GENES = "max"
"""A repeated gene id takes each sample's largest value, whatever the order or the unit."""


@dataclass(frozen=True, eq=False)
class Dataset:
    values: Floats
    """Samples by genes, float64. NaN is missing; nothing is infinite."""
    samples: list[str]
    genes: list[str]
    labels: list[str] | None = None
    groups: list[str] | None = None
    """Each sample's patient, where `group_column` gave one."""
    notes: list[str] = field(default_factory=list)
    source: dict[str, str] = field(default_factory=dict)
    """What reads it again: the file names `data` and `labels`, and the reading options given."""

    def summary(self) -> DatasetSummary:
        return DatasetSummary(
            samples=len(self.samples),
            genes=len(self.genes),
            classes=dict(sorted(Counter(self.labels or []).items())),
            notes=self.notes,
        )

    def checksum(self) -> str:
        """SHA-256 of the data as read, so it is the same for every format and orientation."""
        names = json.dumps([self.samples, self.genes, self.labels, self.groups])
        digest = hashlib.sha256(names.encode())
        for row in self.values:
            plain = np.where(np.isnan(row), np.nan, row + 0.0)  # one NaN, and no negative zero
            digest.update(np.ascontiguousarray(plain, dtype="<f8").data)
        return digest.hexdigest()

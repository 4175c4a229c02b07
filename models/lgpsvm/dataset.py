"""An expression matrix with its names and labels, however it arrived."""

import hashlib
import json
import math
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.errors import DataError, quote_some
from lgpsvm.results.data import DatasetSummary

REPEATED_GENES = "max"
"""A repeated gene id takes each sample's largest value, whatever the order or the unit."""


@dataclass(frozen=True, eq=False)
class Dataset:
    values: Floats
    """Samples by genes, float64. NaN is missing; nothing is infinite."""
    samples: list[str]
    genes: list[str]
    labels: list[str] | None = None
    """Empty for a sample that has none. `labelled` leaves those samples out."""
    groups: list[str] | None = None
    """Each sample's patient, where `group_column` gave one."""
    notes: list[str] = field(default_factory=list)
    source: dict[str, str] = field(default_factory=dict)
    """What reads it again: the file names `data` and `labels`, and the reading options given."""
    batches: list[str] | None = None
    """Each sample's batch, site or study."""

    def labelled(self) -> "Dataset":
        """Without the samples that lack a label or all their values, which the notes then count."""
        if not self.labels:
            return self  # whoever needs labels says so
        if not any(self.labels):
            raise DataError("No sample has a label. Fill in the labels, or choose another column.")
        has_label = np.array([label != "" for label in self.labels])
        missing = np.array([np.count_nonzero(np.isnan(row)) for row in self.values])
        keep = has_label & (missing < len(self.genes))
        if keep.all():
            return self
        if not keep.any():
            raise DataError("Every value is missing. Check the file's columns.")
        outdated = missing_note(int(missing.sum()))
        return replace(
            self,
            values=self.values[keep],
            samples=list(compress(self.samples, keep)),
            labels=list(compress(self.labels, keep)),
            groups=self.groups and list(compress(self.groups, keep)),
            batches=self.batches and list(compress(self.batches, keep)),
            notes=[note for note in self.notes if note not in outdated]
            + _left_out_note("label", list(compress(self.samples, ~has_label)))
            + _left_out_note("values", list(compress(self.samples, has_label & ~keep)))
            + missing_note(int(missing[keep].sum())),
        )

    def __post_init__(self) -> None:
        """Takes any array-like values and names, such as a data frame and its index."""
        object.__setattr__(self, "values", np.asarray(self.values, np.float64))
        for name in ("samples", "genes", "labels", "groups"):
            names = getattr(self, name)
            # Genes are many, and a list of them that starts with text is taken at its word.
            is_text = name == "genes" and type(names) is list and names and type(names[0]) is str
            if names is not None and not is_text:
                object.__setattr__(self, name, [_text(each) for each in names])
        rows = {len(each) for each in (self.samples, self.labels, self.groups) if each is not None}
        if len(rows) > 1 or self.values.shape != (len(self.samples), len(self.genes)):
            raise DataError(
                f"The values have shape {self.values.shape}, but need a row for each sample, label "
                f"and group and a column for each of the {len(self.genes):,} genes."
            )

    def summary(self) -> DatasetSummary:
        return DatasetSummary(
            samples=len(self.samples),
            genes=len(self.genes),
            classes=dict(sorted(Counter(filter(None, self.labels or [])).items())),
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


def missing_note(count: int) -> list[str]:
    values = "value is" if count == 1 else "values are"
    return [f"{count:,} missing {values} imputed from the training samples."] if count else []


def _left_out_note(lack: str, samples: list[str]) -> list[str]:
    if len(samples) == 1:
        return [f"1 sample has no {lack} and is left out: {quote_some(samples)}."]
    counted = f"{len(samples):,} samples have no {lack}"
    return [f"{counted} and are left out: {quote_some(samples, 3)}."] if samples else []


def _text(name: object) -> str:
    is_missing = name is None or (isinstance(name, float) and math.isnan(name))
    return "" if is_missing else str(name)

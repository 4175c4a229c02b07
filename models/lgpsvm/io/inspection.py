"""How data would be read for training, for the user to check before a job is queued."""

from collections import Counter, defaultdict
from typing import Any

from pydantic import Field

from lgpsvm.dataset import Dataset
from lgpsvm.errors import quote_some
from lgpsvm.limits import SMALL_CLASS_ADVICE, SMALLEST_CLASS
from lgpsvm.notes import Note
from lgpsvm.options import Orientation
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.record import Record


class CohortSummary(Record):
    name: str
    samples: int
    genes: int
    classes: dict[str, int]
    format: str
    orientation: Orientation


class Inspection(DatasetSummary):
    """How the files would be read for training."""

    format: str = Field(description="That of the first cohort.")
    orientation: Orientation
    label_column: str | None = Field(None, description="Where the classes were taken from.")
    label_candidates: list[str] = Field([], description="What label_column could be set to.")
    group_column: str | None = Field(None, description="Where the patients were taken from.")
    group_candidates: list[str] = Field([], description="What group_column could be set to.")
    batch_column: str | None = Field(None, description="Where the batches were taken from.")
    batch_candidates: list[str] = Field([], description="What batch_column could be set to.")
    measure: str | None = Field(description="What the values are, where the file says so.")
    measures: list[str] = Field([], description="What measure could be set to.")
    patients: int | None = Field(description="How many there are, if samples are grouped.")
    batches: dict[str, dict[str, int]] = Field(description="Each batch's samples in each class.")
    small_classes: list[str] = Field(description="The classes that are too small to validate.")
    cohorts: list[CohortSummary] = Field(
        [], description="Each as read, before classes are changed."
    )
    unlabelled: int = Field(
        description="Samples without a label. Unless a model is named, `samples` leaves them out."
    )
    first_samples: list[str]
    first_genes: list[str]


def inspection_of(whole: Dataset, *, for_model: bool, **found: Any) -> Inspection:
    """`found` holds the fields of `Inspection` that only the files can tell."""
    dataset = whole if for_model else whole.labelled()
    labels = dataset.labels or [""] * len(dataset.samples)
    patients = Counter(
        label for label, _ in {*zip(labels, dataset.groups or dataset.samples, strict=True)}
    )
    small = sorted(label for label, count in patients.items() if label and count < SMALLEST_CLASS)
    if small := [] if for_model else small:
        text = f"Too few samples to validate in class {quote_some(small)}. {SMALL_CLASS_ADVICE}"
        dataset = dataset.changed(notes=[*dataset.notes, Note(text, "small_classes")])
    batches: dict[str, Counter[str]] = defaultdict(Counter)
    for batch, label in sorted(zip(dataset.batches or [], labels, strict=False)):
        batches[batch][label] += 1
    return Inspection(
        **dataset.summary().model_dump(),
        **found,
        measure=dataset.measure,
        patients=len(set(dataset.groups)) if dataset.groups else None,
        batches={batch: dict(counts) for batch, counts in batches.items()},
        small_classes=small,
        unlabelled=len(whole.samples) - len(dataset.samples) + (dataset.labels or []).count(""),
        first_samples=dataset.samples[:5],
        first_genes=dataset.genes[:5],
    )

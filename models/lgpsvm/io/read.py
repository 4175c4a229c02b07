"""A file becomes a `Dataset`. HTTP, the command line and Python all read through here."""

from collections.abc import Sequence

from pydantic import Field

from lgpsvm.cleaning.samples import clean_samples
from lgpsvm.dataset import Dataset
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.io.label_file import read_label_file
from lgpsvm.io.labels import ChosenFields, choose_fields
from lgpsvm.io.reader import MatrixReader
from lgpsvm.io.source import File, errors_about
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.options import Orientation, ReadOptions
from lgpsvm.results.data import DatasetSummary


class Inspection(DatasetSummary):
    """How a file would be read for training."""

    format: str
    orientation: Orientation
    label_column: str | None = Field(description="Where the classes were taken from.")
    label_candidates: list[str] = Field(description="What label_column could be set to.")
    unlabelled: int = Field(description="Samples left out, which `samples` does not count.")
    first_samples: list[str]
    first_genes: list[str]


def read_dataset(
    data: File,
    labels: File | None = None,
    *,
    label_column: str | None = None,
    group_column: str | None = None,
    orientation: Orientation | None = None,
    known_genes: Sequence[str] | None = None,
    labelled: bool | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Dataset:
    """Reads an expression matrix in any supported format, with its labels.

    `known_genes` are a model's genes, which settle the orientation and the column of ids.

    With `labelled=True` there must be labels, and samples without one are left out. With `False`
    labels are ignored and every sample is kept. By default, naming `labels` or `label_column`
    means `True`. Otherwise every sample is kept, with any labels that the file clearly has, so the
    result serves both for training and for prediction.
    """
    if labelled is None and (labels is not None or label_column):
        labelled = True
    if labelled is False:
        labels = None
    reading = _Reading(data, labels, label_column, group_column, orientation, known_genes, limits)
    if labelled is False:
        return reading.dataset(None)
    chosen = reading.choose()
    if labelled and chosen.labels is None:
        raise chosen.no_labels()
    return reading.dataset(chosen, labelled_only=bool(labelled))


def inspect_dataset(
    data: File,
    labels: File | None = None,
    *,
    label_column: str | None = None,
    group_column: str | None = None,
    orientation: Orientation | None = None,
    known_genes: Sequence[str] | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Inspection:
    """Reads as for training, except that absent or ambiguous labels are no error."""
    reading = _Reading(data, labels, label_column, group_column, orientation, known_genes, limits)
    chosen = reading.choose()
    chosen.labels = chosen.labels if any(chosen.labels or []) else None
    dataset = reading.dataset(chosen, labelled_only=True)
    return Inspection(
        **dataset.summary().model_dump(),
        format=reading.matrix.format,
        orientation=reading.matrix.orientation,
        label_column=chosen.label_column if dataset.labels else None,
        label_candidates=chosen.label_candidates,
        unlabelled=len(reading.samples) - len(dataset.samples),
        first_samples=dataset.samples[:5],
        first_genes=dataset.genes[:5],
    )


class _Reading:
    """The files as read and laid out, before the labels are chosen."""

    def __init__(
        self,
        data: File,
        labels: File | None,
        label_column: str | None,
        group_column: str | None,
        orientation: Orientation | None,
        known_genes: Sequence[str] | None,
        limits: Limits,
    ) -> None:
        self.options = ReadOptions.checked(
            label_column=label_column, group_column=group_column, orientation=orientation
        )
        self.label_files = [] if labels is None else [read_label_file(labels, limits)]
        known = GeneIndex(known_genes) if known_genes else None
        reader = MatrixReader(
            self.options, known=known, label_files=self.label_files, limits=limits
        )
        self.matrix = reader.read(data)
        with errors_about(self.matrix.fields.file):
            self.samples = clean_samples(self.matrix.samples, len(self.matrix.values))

    def choose(self) -> ChosenFields:
        own, has_ids = self.matrix.fields, self.matrix.samples is not None
        return choose_fields(self.samples, own, self.label_files, self.options, has_ids=has_ids)

    def dataset(self, chosen: ChosenFields | None, *, labelled_only: bool = False) -> Dataset:
        matrix, chosen = self.matrix, chosen or ChosenFields("", {}, [], [])
        source = {"data": matrix.fields.file}
        if self.label_files:
            source["labels"] = self.label_files[0].name
        with errors_about(matrix.fields.file):
            dataset = Dataset(
                matrix.values,
                self.samples,
                matrix.genes,
                chosen.labels if labelled_only or any(chosen.labels or []) else None,
                chosen.groups,
                matrix.notes + chosen.notes,
                source | self.options.model_dump(exclude_none=True),
                chosen.batches,
                chosen.fields,
                matrix.descriptions,  # type: ignore[arg-type]
                matrix.measure,
                overwrite=True,
            )
            return dataset.labelled() if labelled_only else dataset

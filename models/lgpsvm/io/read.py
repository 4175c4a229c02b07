"""A file becomes a `Dataset`. HTTP, the command line and Python all read through here.

The format's reader gives a `Table`, `lay_out` finds the matrix in it, the labels are chosen from
what the files offer, and `assemble` cleans the result.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from pydantic import Field

from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.io.assemble import assemble
from lgpsvm.io.formats import read_table
from lgpsvm.io.formats.request import Request
from lgpsvm.io.label_file import LabelFile
from lgpsvm.io.labels import Offer, clean_classes, from_sample_names, not_found
from lgpsvm.io.layout import lay_out
from lgpsvm.io.matrix import clean_samples
from lgpsvm.io.names import is_class
from lgpsvm.io.source import File, errors_about, name_of, opened
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.options import Orientation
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
        return reading.dataset(None, None)
    _, classes = reading.classes()
    if labelled and classes is None:
        raise reading.no_labels()
    if not labelled and not any(classes or []):
        classes = None
    return reading.dataset(classes, reading.groups(), labelled_only=bool(labelled))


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
    name, classes = reading.classes()
    classes = classes if classes and any(classes) else None
    dataset = reading.dataset(classes, reading.groups(), labelled_only=True)
    return Inspection(
        **dataset.summary().model_dump(),
        format=reading.format,
        orientation=reading.layout.orientation,
        label_column=name if classes else None,
        label_candidates=reading.candidates(),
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
        if orientation not in (None, *get_args(Orientation)):
            raise DataError(f"orientation must be one of {quote_some(get_args(Orientation))}.")
        self.label_column, self.group_column, self.limits = label_column, group_column, limits
        self.name = name_of(data, "data")
        labels_name = None if labels is None else name_of(labels, "labels")
        given = {"data": self.name, "labels": labels_name, "orientation": orientation}
        given |= {"label_column": label_column, "group_column": group_column}
        self.source = {option: value for option, value in given.items() if value}

        label_file = None
        if labels is not None and labels_name:
            with errors_about(labels_name), opened(labels) as file:
                label_file = LabelFile(read_table(file, Request(labels_name, limits, True)))
        with errors_about(self.name), opened(data) as file:
            table = read_table(file, Request(self.name, limits))
            asked = {n.strip().casefold() for n in (label_column, group_column, table.label) if n}
            known = GeneIndex(known_genes) if known_genes else None
            self.layout = lay_out(table, orientation, asked, known, label_file)
            ids, count = self.layout.matrix.samples, len(self.layout.matrix.sample_lines)
            self.samples = clean_samples(ids, count)
        self.format, self.notes = table.format, table.notes + self.layout.notes

        minor = table.minor_fields | from_sample_names(self.samples)
        # By the name of its file. The first is where the labels are expected.
        self.offers = [(self.name, Offer(self.layout.fields, minor, table.label))]
        if label_file and labels_name:
            with errors_about(labels_name):
                offer = label_file.join(ids and self.samples, count, self.notes)
            self.offers.insert(0, (labels_name, offer))

    def candidates(self) -> list[str]:
        return list(dict.fromkeys(name for _, offer in self.offers for name in offer.candidates()))

    def classes(self) -> tuple[str | None, list[str] | None]:
        """The field that is asked for or evident, and each sample's class in it."""
        if self.label_column:
            return self._field("label_column", self.label_column, "Labels")
        likely = [offer.likely(self.group_column) for _, offer in self.offers]
        # A second file that only gives the groups leaves the labels to the matrix.
        found = likely[0] or (likely[-1] if self.group_column else [])
        if len(found) != 1:
            return None, None
        if len(likely) > 1 and all(likely):
            self.notes.append("The labels are those of the second file, not the matrix's own.")
        if not is_class(found[0]):
            self.notes.append(f"The labels are taken from {quote(found[0])}.")
        return self._field("label_column", found[0], "Labels")

    def groups(self) -> list[str] | None:
        name = self.group_column
        return self._field("group_column", name, "Groups")[1] if name else None

    def no_labels(self) -> DataError:
        name, candidates = quote(self.offers[0][0], 80), self.candidates()
        if candidates:
            return DataError(
                f"{name}: It is not clear which field holds the labels. Set label_column to one "
                f"of {quote_some(candidates, 15)}, or send the labels in a file of their own."
            )
        sheets = " Only one sheet of a workbook is read." if self.format == "xlsx" else ""
        return DataError(
            f"{name}: No labels were found.{sheets} Add a column or row named label, name yours "
            f"with label_column, or send a labels file of sample ids and classes."
        )

    def dataset(
        self, classes: list[str] | None, groups: list[str] | None, *, labelled_only: bool = False
    ) -> Dataset:
        with errors_about(self.name):
            matrix = self.layout.matrix
            dataset = assemble(matrix, self.samples, classes, groups, self.notes, self.limits)
            return replace(dataset.labelled() if labelled_only else dataset, source=self.source)

    def _field(self, option: str, asked: str, what: str) -> tuple[str, list[str]]:
        for file_name, offer in self.offers:
            if (name := offer.find(asked)) is not None:
                with errors_about(file_name):
                    return name, clean_classes(offer.cells(name), what, self.notes)
        with errors_about(self.offers[0][0]):
            raise not_found(option, asked, [offer for _, offer in self.offers])

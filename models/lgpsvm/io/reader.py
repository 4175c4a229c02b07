"""One file becomes a `Matrix`, in two stages.

1. `formats.read_table` turns the file's bytes into a `Table` of cells.
2. `detect.find_matrix` finds the samples, the genes and the values in that table.

`labels.choose_fields` then picks the classes, patients and batches, and `Dataset` cleans it all.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import IO

from lgpsvm.errors import DataError, quote_some
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.io.detect import find_matrix
from lgpsvm.io.detect.ids import Hints
from lgpsvm.io.formats import read_table
from lgpsvm.io.label_file import LabelFile
from lgpsvm.io.measures import STRANDS, choose_strand
from lgpsvm.io.request import Request
from lgpsvm.io.same_layout import SameLayout
from lgpsvm.io.source import File, errors_about, name_of, opened, sample_name
from lgpsvm.io.table import Matrix, SampleFields, Table
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.notes import without
from lgpsvm.options import ReadOptions


class MatrixReader:
    """Reads the files of one request, all with the same options.

    Files of one sample that are laid out like the first such file are read much faster, and share
    its list of genes. Several threads may read at once.

    Args:
        options: The user's reading options.
        known: A model's genes, which settle the orientation and the column of ids.
        preferred_measure: The measure that the model was trained on.
        label_files: The labels files, whose sample ids settle the orientation.
        limits: How large a file may be.
    """

    def __init__(
        self,
        options: ReadOptions,
        *,
        known: GeneIndex | None = None,
        preferred_measure: str | None = None,
        label_files: Sequence[LabelFile] = (),
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        self._hints = Hints(options, known, label_files)
        self._preferred_measure, self._limits = preferred_measure, limits
        self._unseen = {
            n.strip() for n in (options.keep_columns or []) + (options.drop_columns or [])
        }
        self._first: tuple[Matrix, SameLayout] | None = None

    def read(self, file: File) -> Matrix:
        request = self._request(name_of(file, "data"), sample_name(file))
        with errors_about(request.name), opened(file) as stream:
            if matrix := self._like_the_first(stream, request):
                return matrix
            matrix = self._find(read_table(stream, request), request)
            if matrix.places and not self._first:
                with suppress(ValueError):
                    layout = SameLayout(stream, matrix.places)
                    self._first = replace(matrix, notes=[*matrix.notes]), layout
            return matrix

    def from_table(self, table: Table, name: str) -> Matrix:
        """The second stage alone, for a table that is in memory already."""
        with errors_about(name):
            return self._find(table, self._request(name, "sample"))

    def check_options(self) -> None:
        """Refuses names in keep_columns and drop_columns that no file had. Call it last."""
        for file in self._hints.label_files:
            self._cross_off(file.table.header)
        if unseen := sorted(filter(None, self._unseen)):
            raise DataError(
                f"No column or row is named {quote_some(unseen)}, which keep_columns or "
                f"drop_columns asks for. Check the spelling."
            )

    def _request(self, name: str, sample: str) -> Request:
        measure = self._hints.options.measure
        return Request(name, self._limits, False, measure, self._preferred_measure, sample)

    def _find(self, table: Table, request: Request) -> Matrix:
        if self._unseen:
            self._cross_off([*table.header, *(table.row_names or []), *table.texts.cells])
            self._cross_off(list(table.fields.cells))
        try:
            return find_matrix(table, request, self._hints)
        except DataError as error:
            if any(file.is_like_matrix() for file in self._hints.label_files):
                raise type(error)(f"{error} The data and the labels look swapped.") from None
            raise

    def _cross_off(self, line_names: list[str]) -> None:
        present = {name.strip().casefold() for name in line_names}
        self._unseen = {name for name in self._unseen if name.casefold() not in present}

    def _like_the_first(self, stream: IO[bytes], request: Request) -> Matrix | None:
        if not self._first:
            return None
        first, layout = self._first
        try:
            columns = layout.read(stream)
        except ValueError:  # a full read then takes the file, or says what is wrong with it
            return None
        notes, measure = list(first.notes), next(iter(columns))
        if list(columns) == STRANDS:  # each library may have been made another way
            notes = without(notes, "measure")
            measure = choose_strand([column.sum() for column in columns.values()], request, notes)
        return replace(
            first,
            values=columns[measure][None],
            samples=[request.sample],
            fields=SampleFields(file=request.name),
            notes=notes,
            measure=measure if len(columns) > 1 else first.measure,
        )

"""One file becomes a `Matrix`, in two stages.

1. `formats.read_table` turns the file's bytes into a `Table` of cells.
2. `detect.find_matrix` finds the samples, the genes and the values in that table.

`labels.choose_fields` then picks the classes, patients and batches, and `Dataset` cleans it all.
"""

from collections.abc import Sequence

from lgpsvm.genes.matching import GeneIndex
from lgpsvm.io.detect import find_matrix
from lgpsvm.io.detect.ids import Hints
from lgpsvm.io.formats import read_table
from lgpsvm.io.formats.request import Request
from lgpsvm.io.label_file import LabelFile
from lgpsvm.io.source import File, errors_about, name_of, opened
from lgpsvm.io.table import Matrix, Table
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.options import ReadOptions


class MatrixReader:
    """Reads the files of one request, all with the same options.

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

    def read(self, file: File) -> Matrix:
        request = self._request(name_of(file, "data"))
        with errors_about(request.name), opened(file) as stream:
            return find_matrix(read_table(stream, request), request, self._hints)

    def from_table(self, table: Table, name: str) -> Matrix:
        """The second stage alone, for a table that is in memory already."""
        with errors_about(name):
            return find_matrix(table, self._request(name), self._hints)

    def check_options(self) -> None:
        """Call this after the last file."""

    def _request(self, name: str) -> Request:
        measure = self._hints.options.measure
        return Request(name, self._limits, False, measure, self._preferred_measure)

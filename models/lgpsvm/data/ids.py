"""Which column of a table names its rows."""

from functools import cached_property

import numpy as np

from lgpsvm.data import names
from lgpsvm.data.cells import is_missing, resembles_number
from lgpsvm.data.genes import GeneIndex
from lgpsvm.data.table import Table, near_edges


class IdColumns:
    """The columns that could hold ids, from the left, with their cells."""

    def __init__(self, table: Table) -> None:
        self.header = table.header
        self.cells: dict[int, list[str]] = {}
        leading = True
        for column in near_edges(table.header):
            name = table.header[column]
            if not leading and not names.is_id(name):
                continue
            cells = table.column(column)
            if not any(cells):
                continue
            filled = [cell for cell in cells[:: len(cells) // 200 + 1] if not is_missing(cell)]
            wordy = 2 * sum(map(resembles_number, filled)) < len(filled)
            first = not self.cells and (not name or _numbers_things(table, column, cells))
            if wordy or first or names.is_id(name):
                self.cells[column] = cells
            elif not names.is_gene_fact(name):
                leading = False

    @cached_property
    def counter(self) -> int | None:
        """pandas and R number the rows in a first column, which then names nothing."""
        if len(self.cells) > 1:
            column, cells = next(iter(self.cells.items()))
            name = self.header[column]
            counts = (list(map(str, range(first, first + len(cells)))) for first in (0, 1))
            unnamed = not name or name.startswith("Unnamed")
            if (unnamed and all(map(str.isdigit, cells))) or (
                not names.is_sample_id(name) and not names.is_patient_id(name) and cells in counts
            ):
                return column
        return None

    def of_genes(self, known: GeneIndex | None) -> int | None:
        """The column that has a model's genes, or else the first that is not a description."""
        if known and len(self.cells) > 1:
            found = {c: known.count(cells) for c, cells in self.cells.items() if c != self.counter}
            best = max(found, key=found.__getitem__)
            if found[best]:
                return best
        for column in self.cells:
            name = self.header[column]
            is_fact = names.is_gene_fact(name) and not names.is_id(name)
            if not is_fact and (column != self.counter or names.is_gene_id(name)):
                return column
        return next(iter(self.cells), None)

    def of_samples(self, asked: set[str]) -> int | None:
        """The first column of ids, unless a later one is headed as the samples' and it is not."""
        usable = [
            column
            for column, name in ((column, self.header[column]) for column in self.cells)
            if names.is_id(name)
            or not (name.casefold() in asked or names.is_sample_fact(name) or names.is_class(name))
        ]
        headed = [column for column in usable if names.is_id(self.header[column])]
        distinct = [c for c in usable if len(set(self.cells[c])) == len(self.cells[c])]
        first = next(iter(self.cells), None)
        leading = first if self.counter is None else list(self.cells)[1]
        choices = (
            [c for c in distinct if c == first != self.counter and not self.header[c]],
            [c for c in distinct if names.is_sample_id(self.header[c])],
            [c for c in distinct if c == leading],
            [c for c in distinct if c in headed and c != self.counter],
            # Repeated ids are an error that the caller reports. Few distinct values are a class.
            [c for c in headed if names.is_sample_id(self.header[c])],
            [c for c in usable if c == first and 2 * len(set(self.cells[c])) > len(self.cells[c])],
            [c for c in usable if c == first and not self.header[c]],
        )
        return next((columns[0] for columns in choices if columns), None)


def _numbers_things(table: Table, column: int, cells: list[str]) -> bool:
    """Whether a first column of numbers, under a name we do not know, holds ids."""
    if len(cells) < 6 or column + 1 == len(table.header) or not all(map(str.isdigit, cells)):
        return False
    name, neighbours = table.header[column], table.header[column + 1 : column + 20]
    if names.is_sample_fact(name) or names.shape(name) in map(names.shape, neighbours[1:]):
        return False
    numbers, others = table.numbers[:, column], table.numbers[:, column + 1 : column + 20]
    rising = bool((np.diff(numbers) > 0).all())
    among_decimals = bool((np.nan_to_num(others) % 1).any(axis=0).mean() > 0.5)
    return rising or (among_decimals and len(set(cells)) == len(cells))

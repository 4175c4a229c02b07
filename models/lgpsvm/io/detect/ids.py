"""Which column of a table names its rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lgpsvm.cleaning.objects import counts_rows
from lgpsvm.errors import DataError, quote
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.io import names
from lgpsvm.io.cells import is_missing, resembles_number
from lgpsvm.io.label_file import LabelFile
from lgpsvm.io.table import Table, near_edges
from lgpsvm.notes import Note
from lgpsvm.options import ReadOptions
from lgpsvm.spelling import is_off

_MOST_PROBES_TO_A_GENE = 3
"""On average. A column whose names repeat more than that holds categories."""


@dataclass(frozen=True)
class Hints:
    """What is known from outside the table."""

    options: ReadOptions
    known: GeneIndex | None
    """A model's genes."""
    label_files: Sequence[LabelFile]
    declared_label: str | None = None

    def asks(self, name: str) -> bool:
        """Whether this row or column is wanted as a field of the samples."""
        return name.casefold() in self._asked

    def keeps(self, name: str) -> bool:
        """Whether the user says that this row or column holds values."""
        return name.casefold() in self._kept

    def drops(self, name: str) -> bool:
        return name.casefold() in self._dropped

    def undropped(self, lines: list[int], line_names: list[str]) -> list[int]:
        return [n for n in lines if not self.drops(line_names[n])] if self._dropped else lines

    @cached_property
    def _kept(self) -> set[str]:
        return {name.strip().casefold() for name in self.options.keep_columns or [] if name}

    @cached_property
    def _dropped(self) -> set[str]:
        return {name.strip().casefold() for name in self.options.drop_columns or [] if name}

    @cached_property
    def _asked(self) -> set[str]:
        options = self.options
        asked = (
            options.label_column,
            options.group_column,
            options.batch_column,
            self.declared_label,
        )
        return {name.strip().casefold() for name in asked if name and not is_off(name)}


class IdColumns:
    """The columns that could hold ids, from the left, with their cells."""

    def __init__(self, table: Table, hints: Hints) -> None:
        self.table, self.header, self._hints = table, table.header, hints
        self.cells: dict[int, list[str]] = {}
        known = hints.known
        leading = True
        for column in near_edges(table.header):
            name = table.header[column]
            if (not leading and not names.is_id(name)) or hints.keeps(name) or hints.drops(name):
                continue
            cells = table.column(column)
            if not any(cells):
                continue
            filled = [cell for cell in cells[:: len(cells) // 200 + 1] if not is_missing(cell)]
            is_text = 2 * sum(map(resembles_number, filled)) < len(filled)
            gene = names.is_like_gene(name) or (known is not None and name in known.places)
            first = not self.cells and not gene and _numbers_things(table, column, cells)
            if is_text or first or names.is_id(name):
                self.cells[column] = cells
            elif not names.is_gene_fact(name):
                leading = False

    @cached_property
    def gene_column(self) -> int | None:
        """The column that has a model's genes, or the first that is no description or category."""
        if (known := self._hints.known) and len(self.cells) > 1:
            ids = {c: cells for c, cells in self.cells.items() if not counts_rows(cells)}
            if (best := known.best(*ids.values())) is not None:
                return list(ids)[best]
        distinct = {column: len(set(self.cells[column])) for column in self._named}
        most = max(distinct.values(), default=0)
        choices = [
            column
            for column, name in ((column, self.header[column]) for column in self._named)
            if names.is_id(name) or not names.is_gene_fact(name)
            if names.is_gene_id(name) or _MOST_PROBES_TO_A_GENE * distinct[column] > most
        ]
        return next(iter([*choices, *self.cells]), None)

    def of_genes(self) -> tuple[int, list[str]]:
        """The column that names the rows if they are genes, and the names."""
        column = self.gene_column
        if column is None or self._holds_categories(column):
            raise DataError("No column names the genes. Put their ids in the first column.")
        cells = self.cells[column]
        # cBioPortal gives some genes an Entrez id and no symbol.
        spares = [c for c in self.cells if c != column and names.is_gene_id(self.header[c])]
        if spares and any(
            spare and not own for own, spare in zip(cells, self.cells[spares[0]], strict=True)
        ):
            text = f"Genes without an id take theirs from {quote(self.header[spares[0]])}."
            self.table.notes.append(Note(text, "gene_ids"))
            cells = [own or spare for own, spare in zip(cells, self.cells[spares[0]], strict=True)]
        return column, cells

    def of_samples(self) -> tuple[int | None, list[str] | None]:
        """The column that names the rows if they are samples, and the names."""
        if (column := self._sample_column()) is None:
            return None, None
        heading, cells = self.header[column], self.cells[column]
        if heading and not names.is_id(heading) and all(map(str.isdigit, cells)):
            text = f"The numbers under {quote(heading)} are read as the samples' ids."
            self.table.notes.append(Note(text, "sample_ids"))
        return column, cells

    def check_one_sample(self, gene_column: int) -> None:
        """Refuses a long form that lacks its samples or genes, and so looks like one sample."""
        times = Counter(filter(None, self.cells[gene_column]))
        if sum(count == 1 for count in times.values()) < len(times) / 10:
            name, count = times.most_common(1)[0]
            raise DataError(
                f"There is one sample's column of values, but {quote(name)} has {count:,} rows, "
                f"and nearly every other name has several. Head one column sample, another gene."
            )
        for column, cells in self.cells.items():
            is_other = column != gene_column and names.is_sample_or_patient_id(self.header[column])
            if is_other and len(set(cells) - {"", self.header[column]}) > 1:
                raise DataError(
                    f"{quote(self.header[column])} names several samples, but no column pairs "
                    f"them with genes. Add one, headed gene."
                )

    def _holds_categories(self, column: int) -> bool:
        """Whether a column is a fact that many genes share, such as their chromosome or type."""
        name, cells = self.header[column], self.cells[column]
        is_fact = names.is_gene_fact(name) and not names.is_gene_name(name)
        return is_fact and _MOST_PROBES_TO_A_GENE * len(set(cells)) < len(cells)

    def _sample_column(self) -> int | None:
        """The first column of ids, unless a later one is headed as the samples' and it is not."""
        header, first = self.header, next(iter(self.cells), None)
        distinct = {column: len(set(cells)) / len(cells) for column, cells in self.cells.items()}
        free = [
            c
            for c in self.cells
            if not self._hints.asks(header[c]) and not names.is_class(header[c])
            if names.is_id(header[c]) or not names.is_sample_fact(header[c])
        ]
        headed = [c for c in self._named if names.is_id(header[c])]
        choices = (
            [c for c in self._named[:1] if not header[c] and distinct[c] == 1],
            [c for c in headed if names.is_sample_id(header[c]) and distinct[c] == 1],
            [c for c in self._named[:1] if c in free and distinct[c] == 1],
            [c for c in headed if distinct[c] == 1],
            # Repeated ids are an error that the caller reports. Few distinct values are a class.
            [c for c in headed if names.is_sample_id(header[c]) and c in free],
            [c for c in free if c == first and (distinct[c] > 0.5 or not header[c])],
        )
        return next((columns[0] for columns in choices if columns), None)

    @cached_property
    def _named(self) -> list[int]:
        """The columns, less those in which pandas or R only numbered the rows."""
        return [column for column in self.cells if not self._is_counter(column)]

    def _is_counter(self, column: int) -> bool:
        name, cells = self.header[column], self.cells[column]
        if not name or name.startswith("Unnamed"):
            return all(map(str.isdigit, cells))
        things = names.is_sample_or_patient_id(name) or names.is_gene_id(name)
        return not things and counts_rows(cells)


def _numbers_things(table: Table, column: int, cells: list[str]) -> bool:
    """Whether a first column of numbers, under a name we do not know, holds ids."""
    if not table.header[column]:
        return True
    if len(cells) < 6 or column + 1 == len(table.header) or not all(map(str.isdigit, cells)):
        return False
    name, neighbours = table.header[column], table.header[column + 1 : column + 20]
    if names.is_sample_fact(name) or names.shape(name) in map(names.shape, neighbours[1:]):
        return False
    numbers, others = table.numbers[:, column], table.numbers[:, column + 1 : column + 20]
    rising = bool((np.diff(numbers) > 0).all())
    among_decimals = bool((np.nan_to_num(others) % 1).any(axis=0).mean() > 0.5)
    return rising or (among_decimals and len(set(cells)) == len(cells))

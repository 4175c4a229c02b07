"""Settles what a table is: which way it lies, and which lines are samples, genes or annotation."""

import re
from dataclasses import dataclass

import numpy as np

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.io import names
from lgpsvm.io.cells import resembles_number
from lgpsvm.io.ids import IdColumns
from lgpsvm.io.label_file import LabelFile
from lgpsvm.io.matrix import SAVE_AS_UTF8, Matrix
from lgpsvm.io.orientation import find_orientation
from lgpsvm.io.sorting import sort_lines
from lgpsvm.io.table import Fields, Table
from lgpsvm.options import Orientation


@dataclass(frozen=True)
class Layout:
    orientation: Orientation
    matrix: Matrix
    fields: Fields
    notes: list[str]


def lay_out(
    table: Table,
    orientation: Orientation | None,
    asked: set[str],
    known: GeneIndex | None,
    label_file: LabelFile | None,
) -> Layout:
    """`asked` holds the label and group columns' names, case-folded."""
    if not len(table.numbers):
        raise DataError("There is a header, but no rows under it.")
    if orientation and table.orientation not in (None, orientation):
        raise DataError(f"{table.format} is always {table.orientation}. Leave out orientation.")
    orientation = orientation or table.orientation
    notes: list[str] = []
    if table.frame and orientation:
        row_names = table.row_names
        rows = list(range(table.frame[0], len(table.numbers)))
        columns = list(range(table.frame[1], len(table.header)))
        fields = table.fields
    else:
        ids = IdColumns(table, known)
        orientation = orientation or find_orientation(table, ids, asked, known, label_file)
        row_names, id_column = _row_names(table, ids, orientation, asked, notes)
        by_sample = orientation == "samples_in_rows"
        rows, columns, fields = sort_lines(
            table, row_names, id_column, by_sample, asked, known, notes
        )

    if orientation == "samples_in_rows":
        grid, sample_names, gene_names = table.numbers, row_names, table.header
        samples = rows
        genes = columns = _without_summaries(columns, gene_names, notes)
    else:
        grid, sample_names, gene_names = table.numbers.T, table.header, row_names or []
        samples = columns
        genes = rows = _without_summaries(rows, gene_names, notes)
    if not samples or not genes:
        lack = f"Read as {orientation}, the table has no {'genes' if samples else 'samples'}."
        raise DataError(" ".join([lack, *notes, "Check the separator and the headings."]))
    _refuse_words(table, rows, columns, row_names)
    matrix = Matrix(
        grid,
        np.array(samples),
        np.array(genes),
        None if sample_names is None else [sample_names[line] for line in samples],
        [gene_names[line] for line in genes],
    )
    _refuse_measures(matrix.samples or [])
    return Layout(orientation, matrix, fields, notes)


def _row_names(
    table: Table,
    ids: IdColumns,
    orientation: Orientation,
    asked: set[str],
    notes: list[str],
) -> tuple[list[str] | None, int | None]:
    if orientation == "samples_in_rows":
        column = ids.of_samples(asked)
        if column is None:
            return None, None
        heading = table.header[column]
        if heading and not names.is_id(heading) and all(map(str.isdigit, ids.cells[column])):
            notes.append(f"The numbers under {quote(heading)} are read as the samples' ids.")
        return ids.cells[column], column
    column = ids.of_genes()
    if column is None:
        raise DataError("No column names the genes. Put their ids in the first column.")
    if (other := ids.crossing(column)) is not None:
        raise DataError(
            f"The table is in long form: each gene is listed for each {quote(table.header[other])}."
            f" Pivot it to a matrix, with one row or column for each sample."
        )
    cells = ids.cells[column]
    # cBioPortal gives some genes an Entrez id and no symbol.
    spares = [c for c in ids.cells if c != column and names.is_gene_id(table.header[c])]
    if spares and "" in cells:
        spare = table.header[spares[0]]
        notes.append(f"Genes without an id take theirs from the column {quote(spare)}.")
        cells = [cell or other for cell, other in zip(cells, ids.cells[spares[0]], strict=True)]
    return cells, column


def _without_summaries(genes: list[int], gene_names: list[str], notes: list[str]) -> list[int]:
    summaries = [line for line in genes if names.is_count_summary(gene_names[line])]
    if not summaries:
        return genes
    shown = quote_some([gene_names[line] for line in summaries])
    notes.append(f"Counts of unassigned reads are left out: {shown}.")
    return sorted(set(genes) - set(summaries))


def _refuse_words(
    table: Table, rows: list[int], columns: list[int], row_names: list[str] | None
) -> None:
    texts = table.texts
    inside = texts.is_word & np.isin(texts.rows, rows) & np.isin(texts.columns, columns)
    if not inside.any():
        return
    first, count = int(inside.argmax()), int(inside.sum())
    row, cell = int(texts.rows[first]), texts.cells[first].strip()
    name = f" for {quote(row_names[row])}" if row_names else ""
    more = f" Cells like it: {count:,}." if count > 1 else ""
    if "\ufffd" in cell:
        advice = f"It is not in the UTF-8 encoding. {SAVE_AS_UTF8}"
    elif not resembles_number(cell):
        advice = (
            "Correct it, or leave it empty if it is missing. If its row or column is not "
            "expression, remove that or name it as label_column."
        )
    elif re.fullmatch(r"[-+]?[\d.,]+", cell):
        advice = "Write all numbers with one decimal mark and no thousands separator."
    else:
        advice = "Write a plain, finite number, or leave it empty if it is missing."
    raise DataError(
        f"{table.place(row, int(texts.columns[first]))} holds {quote(cell)}{name}, "
        f"where a number should be.{more} {advice}"
    )


def _refuse_measures(samples: list[str]) -> None:
    measures = [name for name in samples[:10] if names.is_measure(name)]
    if len(measures) > 1:
        raise DataError(
            f"{quote_some(measures)} are measures of one sample, not samples. "
            f"Keep the gene ids and the one measure that is wanted."
        )

"""Finds the matrix in a table: `ids`, then `orientation`, then `annotation`, then the values."""

import re
from dataclasses import dataclass, replace

import numpy as np

from lgpsvm.cleaning.columns import gather
from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io import names
from lgpsvm.io.cells import resembles_number
from lgpsvm.io.detect.annotation import Axis, about_genes, about_samples
from lgpsvm.io.detect.ids import Hints, IdColumns
from lgpsvm.io.detect.orientation import find_orientation
from lgpsvm.io.formats.request import Request
from lgpsvm.io.size import MOST_WORDS, check_matrix, too_much_text
from lgpsvm.io.table import Fields, Matrix, Table, add_field
from lgpsvm.notes import Note
from lgpsvm.options import Orientation


@dataclass
class Layout:
    """Which of a table's rows and columns hold values."""

    orientation: Orientation
    row_names: list[str] | None
    rows: list[int]
    columns: list[int]


def find_matrix(table: Table, request: Request, hints: Hints) -> Matrix:
    """What is found about the samples and the genes is added to `table` on the way."""
    if not len(table.numbers):
        raise DataError("There is a header, but no rows under it.")
    if table.orientation and hints.options.orientation not in (None, table.orientation):
        raise DataError(f"{table.format} is always {table.orientation}. Leave out orientation.")
    if table.fields.label:
        hints = replace(hints, declared_label=table.fields.label)
    layout = _declared_layout(table) if table.frame else _detected_layout(table, hints)
    return _matrix(table, layout, request)


def _declared_layout(table: Table) -> Layout:
    assert table.frame and table.orientation
    rows = list(range(table.frame[0], len(table.numbers)))
    columns = list(range(table.frame[1], len(table.header)))
    return Layout(table.orientation, table.row_names, rows, columns)


def _detected_layout(table: Table, hints: Hints) -> Layout:
    ids = IdColumns(table, hints)
    orientation = hints.options.orientation or table.orientation or find_orientation(ids, hints)
    by_sample = orientation == "samples_in_rows"
    id_column, row_names = ids.of_samples() if by_sample else ids.of_genes()
    titles = row_names or [""] * len(table.numbers)
    rows = _without_repeated_headers(table, titles, id_column)
    columns = [column for column in range(len(table.header)) if column != id_column]

    # In a short table, a few rows of words would make every column look like words.
    plain = [r for r in rows[:20] if not (hints.asks(titles[r]) or names.is_sample_fact(titles[r]))]
    across = Axis(table, "columns", table.header, columns, plain + rows[20:])
    odd_columns = about_samples(across, hints) if by_sample else about_genes(across)
    odd_columns |= {c for c in across.lines if c < (id_column or 0) and not table.header[c]}
    columns = [column for column in across.lines if column not in odd_columns]

    down = Axis(table, "rows", titles, rows, columns)
    odd_rows = about_genes(down) if by_sample else about_samples(down, hints)
    rows = [row for row in down.lines if row not in odd_rows]

    _note_annotation(table, across, odd_columns, hints)
    _note_annotation(table, down, odd_rows, hints)
    if by_sample:
        id_columns = set() if id_column is None else {id_column}
        _keep_fields(table.fields.cells, across, odd_columns | id_columns, rows)
    else:
        _keep_fields(table.fields.cells, down, odd_rows, columns)
    return Layout(orientation, row_names, rows, columns)


def _without_repeated_headers(table: Table, titles: list[str], id_column: int | None) -> list[int]:
    corner = "" if id_column is None else table.header[id_column]
    rows = [
        row
        for row, name in enumerate(titles)
        if name != corner or not corner or table.row(row) != table.header
    ]
    if repeats := len(titles) - len(rows):
        table.notes.append(Note(f"Repeats of the header skipped: {repeats:,}.", "skipped"))
    return rows


def _note_annotation(table: Table, axis: Axis, lines: set[int], hints: Hints) -> None:
    found = dict.fromkeys(axis.names[line] for line in sorted(lines))
    if shown := [name for name in found if name and not (hints.asks(name) or names.is_class(name))]:
        text = f"{axis.kind.title()} read as annotation, not as values: {quote_some(shown, 12)}."
        table.notes.append(Note(text, "annotation"))


def _keep_fields(fields: Fields, axis: Axis, lines: set[int], places: list[int]) -> None:
    if len(lines) * len(places) > MOST_WORDS:
        raise too_much_text()
    for line in sorted(lines):
        cells = axis.all_cells(line)
        name = axis.names[line] or f"{axis.kind.removesuffix('s')} {line + 1}"
        add_field(fields, name, [cells[place] for place in places])


def _matrix(table: Table, layout: Layout, request: Request) -> Matrix:
    if layout.orientation == "samples_in_rows":
        grid, sample_names, gene_names = table.numbers, layout.row_names, table.header
        samples = layout.rows
        genes = layout.columns = _without_summaries(table, layout.columns, gene_names)
    else:
        grid, sample_names, gene_names = table.numbers.T, table.header, layout.row_names or []
        samples = layout.columns
        genes = layout.rows = _without_summaries(table, layout.rows, gene_names)
    if not samples or not genes:
        lack = f"Read as {layout.orientation}, the table has no {'genes' if samples else 'samples'}"
        raise DataError(" ".join([f"{lack}.", *table.notes, "Check the separator and headings."]))
    _refuse_words(table, layout)
    ids = None if sample_names is None else [sample_names[line] for line in samples]
    if len(measures := [name for name in (ids or [])[:10] if names.is_measure(name)]) > 1:
        raise DataError(f"{quote_some(measures)} are measures of one sample, not samples.")
    check_matrix(len(samples), len(genes), request.limits)
    table.fields.file = request.name
    return Matrix(
        gather(grid, np.array(samples), [[line] for line in genes], overwrite=True),
        ids,
        [gene_names[line] for line in genes],
        table.fields,
        table.format,
        layout.orientation,
        table.notes,
    )


def _without_summaries(table: Table, genes: list[int], gene_names: list[str]) -> list[int]:
    summaries = [line for line in genes if names.is_count_summary(gene_names[line])]
    if not summaries:
        return genes
    shown = quote_some([gene_names[line] for line in summaries])
    table.notes.append(Note(f"Counts of unassigned reads are left out: {shown}.", "annotation"))
    return sorted(set(genes) - set(summaries))


def _refuse_words(table: Table, layout: Layout) -> None:
    texts = table.texts
    inside = (
        texts.is_word & np.isin(texts.rows, layout.rows) & np.isin(texts.columns, layout.columns)
    )
    if not inside.any():
        return
    first, count = int(inside.argmax()), int(inside.sum())
    row, cell = int(texts.rows[first]), texts.cells[first].strip()
    name = f" for {quote(layout.row_names[row])}" if layout.row_names else ""
    more = f" Cells like it: {count:,}." if count > 1 else ""
    if not resembles_number(cell):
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

"""Sorts the rows and columns of a table that does not declare its annotation."""

from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.errors import quote_some
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.io import names
from lgpsvm.io.annotation import Axis, among_genes, among_samples
from lgpsvm.io.size import MOST_WORDS, too_much_text
from lgpsvm.io.table import Fields, Table, add_field


def sort_lines(
    table: Table,
    row_names: list[str] | None,
    id_column: int | None,
    samples_in_rows: bool,
    asked: set[str],
    known: GeneIndex | None,
    notes: list[str],
) -> tuple[list[int], list[int], Fields]:
    """The rows and the columns of values, and what the other lines say about the samples."""
    row_names = row_names or [""] * len(table.numbers)
    corner = "" if id_column is None else table.header[id_column]
    rows = [
        row
        for row, name in enumerate(row_names)
        if name != corner or not corner or table.row(row) != table.header
    ]
    if repeats := len(row_names) - len(rows):
        notes.append(f"Repeats of the header skipped: {repeats:,}.")
    columns = [column for column in range(len(table.header)) if column != id_column]

    # In a short table, a few rows of words would make every column look like words.
    plain_rows = [row for row in rows[:20] if not _is_field(row_names[row], asked)] + rows[20:]
    across = _axis(table, "columns", table.header, columns, plain_rows)
    about_columns = among_genes(across, asked, known) if samples_in_rows else among_samples(across)
    about_columns |= {c for c in across.lines if c < (id_column or 0) and not table.header[c]}
    columns = [column for column in across.lines if column not in about_columns]

    down = _axis(table, "rows", row_names, rows, columns)
    about_rows = among_samples(down) if samples_in_rows else among_genes(down, asked, known)
    rows = [row for row in down.lines if row not in about_rows]

    _note("Columns", (table.header[column] for column in sorted(about_columns)), asked, notes)
    _note("Rows", (row_names[row] for row in sorted(about_rows)), asked, notes)
    cells = len(about_columns) * len(rows) if samples_in_rows else len(about_rows) * len(columns)
    if cells > MOST_WORDS:
        raise too_much_text()
    fields: Fields = {}
    if samples_in_rows:
        for column in sorted(about_columns if id_column is None else {id_column, *about_columns}):
            name = table.header[column] or f"column {column + 1}"
            add_field(fields, name, _pick(table.column(column), rows))
    else:
        for row in sorted(about_rows):
            add_field(fields, row_names[row] or "unnamed row", _pick(table.row(row), columns))
    return rows, columns, fields


def _is_field(name: str, asked: set[str]) -> bool:
    return name.casefold() in asked or names.is_sample_fact(name)


def _axis(
    table: Table,
    kind: Literal["rows", "columns"],
    line_names: list[str],
    lines: list[int],
    others: list[int],
) -> Axis:
    """The `lines`, less those with neither name nor content, judged by their cells in `others`."""
    texts = table.texts
    cells: Callable[[int], list[str]]
    if kind == "rows":
        grid, along, across, cells = table.numbers, texts.rows, texts.columns, table.row
    else:
        grid, along, across, cells = table.numbers.T, texts.columns, texts.rows, table.column
    chosen = np.array(others, np.intp)
    counted = along[texts.is_word & np.isin(across, chosen)]
    words = np.bincount(counted, minlength=len(grid)).tolist()

    def numbers_of(line: int) -> Floats:
        values: Floats = grid[line][chosen]
        return values[~np.isnan(values)]

    numbers = {line: len(numbers_of(line)) for line in lines if words[line] or not line_names[line]}
    return Axis(
        line_names,
        [line for line in lines if line_names[line] or words[line] or numbers[line]],
        {line for line, count in numbers.items() if words[line] > count},
        lambda line: _pick(cells(line), others),
        numbers_of,
    )


def _pick(cells: list[str], places: list[int]) -> list[str]:
    return [cells[place] for place in places]


def _note(kind: str, found: Iterable[str], asked: set[str], notes: list[str]) -> None:
    shown = [
        n
        for n in dict.fromkeys(filter(None, found))
        if n.casefold() not in asked and not names.is_class(n)
    ]
    if shown:
        notes.append(f"{kind} read as annotation, not as values: {quote_some(shown, 12)}.")

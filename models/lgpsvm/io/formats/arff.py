"""Weka's ARFF, dense or sparse.

SciPy's reader takes neither strings nor sparse rows, and liac-arff holds every cell as an object.
"""

import re

import numpy as np

from lgpsvm.errors import DataError, quote
from lgpsvm.io import names
from lgpsvm.io.cells import NumberStyle
from lgpsvm.io.formats.text import Dialect, Lines
from lgpsvm.io.request import Request
from lgpsvm.io.size import check_table
from lgpsvm.io.table import Table, TableBuilder

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*+(.+)", re.I)
_SPARSE_CELL = re.compile(rf"\s*+(\d{{1,9}})\s++({_QUOTED}|[^,]*+)\s*+(?:,|$)", re.ASCII)
_BEFORE_COMMENT = re.compile(rf"""((?:{_QUOTED}|[^%'"])*+)%""")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")


def is_arff(head: list[str]) -> bool:
    first = next((line for line in map(str.strip, head) if not line.startswith("%")), "@relation")
    return first.casefold().startswith(("@relation", "@attribute"))


def read_arff(lines: Lines, request: Request) -> Table:
    header, first_values = _attributes(lines)
    rows, _ = lines.measure(len(header))
    # The header has a line for each attribute, and those are not rows.
    builder = TableBuilder(header, rows - len(header), NumberStyle(), request.limits)
    # What a sparse row leaves out is 0, or a nominal attribute's first value.
    blank, words = np.zeros(len(header)), {}
    for column, cell in first_values.items():
        if (number := builder.style.parse(cell)) is None:
            words[column] = cell
        else:
            blank[column] = number
    for line in map(_without_comment, lines):
        if not line:
            continue
        if line.endswith("}"):
            line = _WEIGHT.sub("", line)
        if line.startswith("{"):
            cells = words | _sparse_cells(line, lines.number, len(header))
            row = builder.new_rows([lines.number])
            builder.numbers[row] = blank
            for column in sorted(cells):
                builder.numbers[row, column] = builder.read_cell(row, column, cells[column])
        else:
            builder.add(_cells(line, lines), lines.number)
    table = builder.finish("ARFF")
    table.orientation = "samples_in_rows"
    # Weka takes the last attribute for the class, but a name that says so outranks that habit.
    if len(header) - 1 in first_values and not any(names.is_class(header[c]) for c in first_values):
        table.fields.label = header[-1]
    return table


def _attributes(lines: Lines) -> tuple[list[str], dict[int, str]]:
    """The attributes' names, and each nominal one's first value."""
    header: list[str] = []
    first_values: dict[int, str] = {}
    for line in map(_without_comment, lines):
        keyword = line[:10].casefold()
        if keyword.startswith("@data") and header:
            return header, first_values
        if not line or keyword.startswith("@relation"):
            continue
        attribute = _ATTRIBUTE.fullmatch(line)
        if not attribute or attribute[2].casefold().startswith("relational"):
            raise DataError(
                f"Row {lines.number:,}, {quote(line)}, should be an @attribute with a name and a "
                f"numeric, nominal, string or date type."
            )
        if attribute[2].startswith("{"):
            values = _cells(attribute[2][1:].partition("}")[0].strip(), lines)
            first_values[len(header)] = values[0].strip() if values else ""
        header.append(_unquoted(attribute[1]))
        check_table(1, len(header), lines.limits)
    raise DataError("The file ends before @data. It may be cut short.")


def _without_comment(line: str) -> str:
    before = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (before[1] if before else line).strip()


def _cells(line: str, lines: Lines) -> list[str]:
    delimiter = "," if "," in line else "\t" if "\t" in line else " "
    mark = min("'\"", key=lambda mark: line.find(mark) % (len(line) + 1))  # whichever is first
    return Dialect(delimiter, mark, "\\").split(line, lines, more=[])


def _sparse_cells(line: str, number: int, width: int) -> dict[int, str]:
    cells: dict[int, str] = {}
    text, at = line[1:-1].strip(), 0
    while at < len(text) or not line.endswith("}"):
        cell = _SPARSE_CELL.match(text, at)
        if not cell or int(cell[1]) >= width or int(cell[1]) in cells:
            raise DataError(
                f"Row {number:,} should be pairs of an attribute's number and a value, in braces."
            )
        cells[int(cell[1])], at = _unquoted(cell[2].strip()), cell.end()
    return cells


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text.startswith(("'", '"')) else text

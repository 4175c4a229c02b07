"""The table that every format is read into, and the matrix that is then found in it."""

import math
import re
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.errors import DataError, quote
from lgpsvm.io import names
from lgpsvm.io.cells import MISSING_NUMBER, NumberStyle, number_text, resembles_number
from lgpsvm.io.measures import LAST_CYCLE, is_undetected
from lgpsvm.io.same_layout import Places
from lgpsvm.io.size import MOST_TEXT, MOST_WORDS, check_table, too_much_text
from lgpsvm.limits import Limits
from lgpsvm.notes import Note
from lgpsvm.options import Orientation

Fields = dict[str, list[str]]
"""Named facts, each with a cell for every sample or for every gene."""


@dataclass
class SampleFields:
    """What one file says about its samples."""

    cells: Fields = field(default_factory=dict)
    minor: set[str] = field(default_factory=set)
    """The fields that are on offer, but never taken unasked."""
    label: str | None = None
    """The field that the format declares to hold the classes."""
    file: str = ""
    conflicts: dict[str, str] = field(default_factory=dict)
    """For a field that gives one sample two values, the error that using it is."""


@dataclass
class Matrix:
    """A file's values and names, not yet cleaned: genes may repeat or be blank."""

    values: Floats
    """Samples by genes."""
    samples: list[str] | None
    genes: list[str]
    fields: SampleFields
    format: str
    orientation: Orientation
    notes: list[str]
    descriptions: Fields = field(default_factory=dict)
    measure: str | None = None
    measures: list[str] = field(default_factory=list)
    """All that the file offers, if there are several."""
    places: Places | None = None
    """Where the values were, if the file is of one sample."""


@dataclass(frozen=True)
class Texts:
    """The cells kept as they were written, in reading order."""

    rows: Ints = field(default_factory=lambda: np.empty(0, np.intc))
    columns: Ints = field(default_factory=lambda: np.empty(0, np.intc))
    is_word: Mask = field(default_factory=lambda: np.empty(0, bool))
    """False for a number or a gap whose spelling matters, like the id 007 or the gene NA."""
    cells: list[str] = field(default_factory=list)

    @cached_property
    def by_column(self) -> tuple[Ints, Ints]:
        """The order that sorts the cells by column, and their columns in that order."""
        order = np.argsort(self.columns, kind="stable")
        return order, self.columns[order]


@dataclass
class Table:
    format: str
    header: list[str]
    numbers: Floats
    """Rows by columns, NaN where there is no number. Its memory is reused for the result."""
    texts: Texts = field(default_factory=Texts)
    lines: Sequence[int] = ()
    """Each row's number in the file."""
    notes: list[str] = field(default_factory=list)
    first_column: int = 1
    """The first column's number in the file."""

    # What only some formats know about themselves.
    orientation: Orientation | None = None
    row_names: list[str] | None = None
    subheader: list[str] | None = None
    """A second row of headings, as when each sample has several measures under it."""
    is_ragged: bool = False
    """An instrument's export, whose rows stop early and which may have a footer."""
    sample: str | None = None
    """The name of its one sample. Every column of numbers is then a measure of it."""
    frame: tuple[int, int] | None = None
    """How many leading rows and columns are annotation. All the rest are values."""
    fields: SampleFields = field(default_factory=SampleFields)
    gene_fields: Fields = field(default_factory=dict)
    measure: str | None = None
    measures: list[str] = field(default_factory=list)

    def column(self, column: int) -> list[str]:
        order, columns = self.texts.by_column
        start, stop = np.searchsorted(columns, np.array([column, column + 1], np.intc))
        return self._cells(self.numbers[:, column], order[start:stop], self.texts.rows)

    def row(self, row: int) -> list[str]:
        start, stop = np.searchsorted(self.texts.rows, np.array([row, row + 1], np.intc))
        return self._cells(self.numbers[row], np.arange(start, stop), self.texts.columns)

    def mark_undetected(self) -> None:
        """Reads qPCR's "Undetermined" and its like as the last cycle."""
        texts = self.texts
        spellings = set(filter(is_undetected, set(texts.cells)))
        found = np.array([cell in spellings for cell in texts.cells], bool)
        self.numbers[texts.rows[found], texts.columns[found]] = LAST_CYCLE
        texts.is_word[found] = False

    def refuse_words(
        self,
        rows: Sequence[int] | Ints,
        columns: Sequence[int],
        row_names: Mapping[int, str] | None,
    ) -> None:
        """Raises an error that locates the first word in these rows and columns, if any."""
        texts = self.texts
        inside = texts.is_word & np.isin(texts.columns, columns) & np.isin(texts.rows, rows)
        if not inside.any():
            return
        first, count = int(inside.argmax()), int(inside.sum())
        row, column = int(texts.rows[first]), int(texts.columns[first])
        cell, line = texts.cells[first], self.lines[row] if self.lines else row + 1
        name = f" for {quote(row_names[row])}" if row_names else ""
        more = f" Cells like it: {count:,}." if count > 1 else ""
        if cell.casefold().startswith("undet"):
            advice = "If the values are qPCR cycles, set measure to ct."
        elif not resembles_number(cell):
            advice = (
                "Correct it, or leave it empty if it is missing. If its row or column is not "
                "expression, name that in drop_columns or as label_column."
            )
        elif re.fullmatch(r"[-+]?[\d.,]+", cell):
            advice = "Write all numbers with one decimal mark and no thousands separator."
        else:
            advice = "Write a plain, finite number, or leave it empty if it is missing."
        raise DataError(
            f"Row {line:,}, column {column + self.first_column:,} ({quote(self.header[column])}) "
            f"holds {quote(cell)}{name}, where a number should be.{more} {advice}"
        )

    def _cells(self, numbers: Floats, texts: Ints, places: Ints) -> list[str]:
        if len(texts) == len(numbers):
            return list(map(self.texts.cells.__getitem__, texts.tolist()))
        written = dict(zip(places[texts].tolist(), texts.tolist(), strict=True))
        return [
            self.texts.cells[written[place]] if place in written else number_text(number)
            for place, number in enumerate(numbers.tolist())
        ]


def add_field(fields: Fields, name: str, cells: list[str], *, may_repeat: bool = False) -> None:
    """A second field of one name is kept too, under a numbered name, if it says something else.

    That name marks it as a rival of the first, unless the format's names `may_repeat`.
    """
    if len(fields) * len(cells) > MOST_WORDS:
        raise too_much_text()
    if fields.setdefault(name, cells) != cells:
        fields[f"{name} ({'' if may_repeat else 'repeat '}{len(fields) + 1})"] = cells


def written_name(name: str) -> str:
    """A field's name in the file, before `add_field` marked it as a repeat."""
    return re.sub(r" \(repeat \d+\)$", "", name)


def near_edges(header: list[str]) -> list[int]:
    """The columns in which to look for ids."""
    columns = range(len(header))
    return sorted({*columns[:30], *columns[-5:]})


def _is_remark(cell: str) -> bool:
    """Whether a cell that is alone in its row is a comment or a footnote, and not an id."""
    return cell.startswith(("#", "*")) or ": " in cell or len(cell.split(None, 3)) > 3


class TableBuilder:
    """Takes rows of cells one at a time, so that the numbers are never held as text."""

    def __init__(
        self,
        header: list[str],
        most_rows: int,
        style: NumberStyle,
        limits: Limits,
        *,
        pad: bool = False,
    ) -> None:
        """`pad` fills short rows with gaps. In a matrix, a short row means a damaged file."""
        check_table(most_rows, len(header), limits)
        self.header = header
        self.style = style
        self.rows = 0
        self.lines = array("q")
        # The longer side is usually the genes. Keeping them adjacent spares a transposed copy.
        shape = most_rows, len(header)
        self.numbers: Floats = np.empty(shape, order="F" if most_rows > len(header) else "C")
        if most_rows > len(header):
            # Else the first row, which spans all the memory, maps it while holding the GIL.
            self.numbers.fill(0)
        self.verbatim = {
            c for c in near_edges(header) if not c or not header[c] or names.is_id(header[c])
        }
        self._pad = pad
        self.text_columns = sorted(self.verbatim)
        """Those that were kept as text in the last row. They mostly are in the next one too."""
        self._remarks = 0
        self._characters = 0
        self._text_rows, self._text_columns, self._is_word = array("i"), array("i"), array("b")
        self._texts: list[str] = []

    def add(self, cells: list[str], line: int) -> None:
        width = len(self.header)
        if not any(map(str.strip, cells[1:])):
            first = cells[0].strip() if cells else ""
            if not first:
                return
            if width > 1 and _is_remark(first):
                self._remarks += 1
                return
        if len(cells) != width:
            cells = self._fitted(cells, line)
        row = self.new_rows([line])
        plain = cells.copy()
        for column in self.text_columns:
            plain[column] = "0"
        numbers = self.style.parse_plain(plain)
        odd = self.text_columns if numbers else range(width)
        numbers = numbers or [math.nan] * width
        kept = len(self._texts)
        for column in odd:
            numbers[column] = self.read_cell(row, column, cells[column])
        self.numbers[row] = numbers
        self.text_columns = self._text_columns[kept:].tolist()

    def add_parsed(self, numbers: Floats, cells: list[str], lines: list[int]) -> None:
        """Adds rows whose numbers are parsed. `cells` are their `text_columns`, row after row."""
        first, columns = self.new_rows(lines), np.array(self.text_columns, np.intc)
        distinct = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
        places = np.fromiter(map(distinct.__getitem__, cells), np.intp).reshape(len(lines), -1)
        parsed = list(map(self.style.parse, distinct))
        spelled = np.array(list(map(str.strip, distinct)), object)
        is_text = np.array([number is None for number in parsed])
        is_word = is_text & [cell.casefold() not in MISSING_NUMBER for cell in spelled]
        numbers[:, columns] = np.array(parsed, float)[places]
        self.numbers[first : self.rows] = numbers
        rows, at = np.nonzero(is_text[places] | [c in self.verbatim for c in self.text_columns])
        kept = places[rows, at]
        self._keep(
            (rows + first).tolist(),
            columns[at].tolist(),
            is_word[kept].tolist(),
            spelled[kept].tolist(),
        )
        self.text_columns = columns[at[rows == len(lines) - 1]].tolist()

    def new_rows(self, lines: list[int]) -> int:
        """Makes room for the rows at these lines of the file, and returns the first."""
        if self.rows + len(lines) > len(self.numbers):
            raise DataError("Many rows have too few cells for the header.")
        self.lines.extend(lines)
        self.rows += len(lines)
        return self.rows - len(lines)

    def read_cell(self, row: int, column: int, cell: str) -> float:
        """The cell's number, or NaN. Its text is kept if the number does not tell all."""
        number = self.style.parse(cell := cell.strip())
        if number is None or column in self.verbatim:
            is_word = number is None and cell.casefold() not in MISSING_NUMBER
            self._keep([row], [column], [is_word], [cell])
        return math.nan if number is None else number

    def _keep(
        self, rows: list[int], columns: list[int], are_words: list[bool], cells: list[str]
    ) -> None:
        self._characters += sum(map(len, cells))
        if len(self._texts) + len(cells) > MOST_WORDS or self._characters > MOST_TEXT:
            raise too_much_text()
        self._text_rows.extend(rows)
        self._text_columns.extend(columns)
        self._is_word.extend(are_words)
        self._texts += cells

    def finish(self, format: str) -> Table:
        texts = Texts(
            np.array(self._text_rows, np.intc),
            np.array(self._text_columns, np.intc),
            np.array(self._is_word, bool),
            self._texts,
        )
        table = Table(format, self.header, self.numbers[: self.rows], texts, self.lines)
        if self._remarks:
            table.notes.append(Note(f"Comment lines skipped: {self._remarks:,}.", "skipped"))
        return table

    def _fitted(self, cells: list[str], line: int) -> list[str]:
        width = len(self.header)
        if len(cells) > width and not any(map(str.strip, cells[width:])):
            return cells[:width]
        if len(cells) < width and (self._pad or names.is_count_summary(cells[0])):
            return cells + [""] * (width - len(cells))
        advice = (
            "Give the row a cell for each column, even an empty one."
            if len(cells) < width
            else "A cell may hold the separator without quotes, or the header may lack a name."
        )
        raise DataError(
            f"Row {line:,} ({quote(cells[0])}) has {len(cells):,} cells where the header has "
            f"{width:,}. {advice}"
        )

"""The fast way to read many files of one sample each.

One pipeline writes the same header and gene ids for every sample. Once one such file has been read
in full, the others need only be compared with it and have one column parsed.
"""

import gzip
import io
import zlib
from dataclasses import dataclass
from typing import IO, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lgpsvm.arrays import Floats, Ints

_LARGEST_FILE = 1 << 27
_WIDEST_CELL = 256
_TAB, _NEWLINE = b"\t\n"


@dataclass(frozen=True)
class Places:
    """Where the values of a file of one sample were found."""

    lines: Ints
    """Each gene's line, counted from 1."""
    width: int
    id_column: int
    columns: dict[str, int]
    """The column of each measure that might be taken."""


class SameLayout:
    """Reads tab-separated files that differ from a first one only in their numbers."""

    def __init__(self, places: Places, size: int, first: "_Cells") -> None:
        self._places, self._size = places, size
        self._heading, self._ids = first.heading, first.column(places.id_column)

    @classmethod
    def of(cls, file: IO[bytes], places: Places) -> Self | None:
        """The layout of `file`, unless it is not plain enough."""
        text = _whole(file, _LARGEST_FILE)
        first = _Cells.of(text, places)
        return cls(places, len(text), first) if first else None

    def read(self, file: IO[bytes]) -> dict[str, Floats] | None:
        """Each measure's values, or None if anything else differs, so that it needs a full read."""
        cells = _Cells.of(_whole(file, 2 * self._size + _WIDEST_CELL), self._places)
        if cells is None or cells.heading != self._heading:
            return None
        if not np.array_equal(cells.column(self._places.id_column), self._ids):
            return None
        try:
            return {name: _numbers(cells.column(at)) for name, at in self._places.columns.items()}
        except ValueError:
            return None


@dataclass(frozen=True)
class _Cells:
    """A file's bytes, with the start and the end of each cell in the genes' lines."""

    text: NDArray[np.uint8]
    marks: Ints
    """Where the tabs and line ends are."""
    firsts: Ints
    """For each gene, the place in `marks` of the line end before it."""
    heading: list[bytes]
    """The lines that name no gene, less what varies: comments, and the numbers of other rows."""

    @classmethod
    def of(cls, content: bytes, places: Places) -> Self | None:
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n")
        last_end = b"" if content.endswith(b"\n") else b"\n"
        content = b"".join([b"\n", content, last_end, b" " * _WIDEST_CELL])
        text = np.frombuffer(content, np.uint8)
        marks = np.flatnonzero(text <= _NEWLINE)
        kinds = text[marks]
        ends = np.flatnonzero(kinds == _NEWLINE)
        if len(ends) <= places.lines[-1] or kinds.min() < _TAB or b'"' in content:
            return None
        firsts = ends[places.lines - 1]
        is_gene = np.zeros(len(ends) - 1, bool)
        is_gene[places.lines - 1] = True
        others = np.flatnonzero(~is_gene)
        if (ends[places.lines] - firsts != places.width).any() or len(others) > 1000:
            return None
        lines = (content[marks[ends[n]] + 1 : marks[ends[n + 1]]] for n in others.tolist())
        return cls(text, marks, firsts, list(map(_without_numbers, lines)))

    def column(self, column: int) -> NDArray[np.uint8]:
        """A row of bytes for each cell, filled up with spaces. Very long cells are cut."""
        starts = self.marks[self.firsts + column] + 1
        lengths = self.marks[self.firsts + column + 1] - starts
        width = min(int(lengths.max()) + 1, _WIDEST_CELL)
        cells: NDArray[np.uint8] = sliding_window_view(self.text, width)[starts]
        beyond = (
            np.arange(width, dtype=np.uint8)
            >= np.minimum(lengths, width - 1).astype(np.uint8)[:, None]
        )
        np.putmask(cells, beyond, ord(" "))
        return cells


def _without_numbers(line: bytes) -> bytes:
    is_comment = line.startswith(b"#") and b"\t" not in line
    return b"#" if is_comment else b"\t".join(c for c in line.split(b"\t") if not c.isdigit())


def _numbers(cells: NDArray[np.uint8]) -> Floats:
    """Raises ValueError unless each cell is one finite number."""
    digits = cells - np.uint8(ord("0"))
    filled = cells != ord(" ")
    if not filled[:, 0].all() or (filled[:, 1:] > filled[:, :-1]).any():
        raise ValueError("A cell is empty or has a space in it.")
    if cells.shape[1] <= 16 and ((digits < 10) == filled).all():  # counts, which add up exactly
        numbers = np.zeros(len(cells))
        for digit, has_one in zip(digits.T, filled.T, strict=True):
            numbers = np.where(has_one, numbers * 10 + digit, numbers)
        return numbers
    numbers = np.loadtxt([cells.tobytes().decode("ascii")], comments=None, ndmin=1)
    if len(numbers) != len(cells) or not np.isfinite(numbers).all():
        raise ValueError("A cell is not a finite number.")
    return numbers


def _whole(file: IO[bytes], most: int) -> bytes:
    """The file, unpacked, or nothing if it is damaged or larger than `most`."""
    file.seek(0)
    content = file.read(most)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(most)
        except (OSError, EOFError, zlib.error):
            return b""
    return content if len(content) < most else b""

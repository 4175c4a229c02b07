"""The fast way to read many files of one sample each.

One pipeline writes the same header and gene ids for every sample. Once one such file has been read
in full, the others need only be compared with it and have one column parsed.
"""

import gzip
import io
import zlib
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from lgpsvm.arrays import Floats, Ints

_LARGEST_FILE = 1 << 27
_MOST_OTHER_LINES = 1000
_STEP = 1 << 18
_WIDEST_CELL = 256
_TAB, _NEWLINE, _SPACE, _ZERO = b"\t\n 0"
_MASKS = np.tri(_WIDEST_CELL + 1, _WIDEST_CELL, -1, np.uint8) * np.uint8(255)
"""Row n keeps the first n bytes."""

Bytes = NDArray[np.uint8]


@dataclass(frozen=True)
class Places:
    """Where the values of a file of one sample were found."""

    lines_above: int
    genes: int
    """They are on consecutive lines."""
    width: int
    id_column: int
    columns: dict[str, int]
    """The column of each measure that might be taken."""


class SameLayout:
    """Reads tab-separated files that differ from a first one only in their numbers."""

    def __init__(self, file: IO[bytes], places: Places) -> None:
        """Raises ValueError if the first file is not plain enough."""
        first = _Cells(_whole(file, _LARGEST_FILE), places)
        self._places, self._size, self._other_lines = places, len(first.text), first.other_lines
        starts, self._id_lengths = first.spans(places.id_column)
        self._id_mask = _MASKS[:, : self._id_lengths.max()].take(self._id_lengths, axis=0)
        self._ids = first.windows(starts, self._id_mask.shape[1]) & self._id_mask

    def read(self, file: IO[bytes]) -> dict[str, Floats]:
        """Each measure's values. Raises ValueError if anything else differs from the first file."""
        cells = _Cells(_whole(file, 2 * self._size), self._places)
        starts, lengths = cells.spans(self._places.id_column)
        ids = cells.windows(starts, self._id_mask.shape[1])
        ids &= self._id_mask
        same_ids = np.array_equal(lengths, self._id_lengths) and np.array_equal(ids, self._ids)
        if not same_ids or cells.other_lines != self._other_lines:
            raise ValueError("The header or the genes differ.")
        return {name: cells.numbers(column) for name, column in self._places.columns.items()}


class _Cells:
    """A file's bytes, with the end of each cell in the genes' lines."""

    def __init__(self, content: bytes, places: Places) -> None:
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not content.endswith(b"\n"):
            content += b"\n"
        self.text = np.frombuffer(content, np.uint8)
        top = 0
        for _ in range(places.lines_above):
            top = content.index(b"\n", top) + 1
        ends, found, tabs = np.empty(places.genes * places.width, np.int32), 0, 0
        for at in range(top, len(content), _STEP):  # in steps that stay in the processor's cache
            step = self.text[at : at + _STEP]
            own = (step <= _NEWLINE).nonzero()[0][: len(ends) - found]
            np.add(own, at, out=ends[found : found + len(own)], dtype=np.int32, casting="unsafe")
            found += len(own)
            tabs += int(np.count_nonzero(step == _TAB))
        self._top, self._ends = top, ends.reshape(places.genes, places.width)
        bottom = ends[-1] + 1
        if (
            found < len(ends)
            or (self.text.take(self._ends[:, -1]) != _NEWLINE).any()
            or tabs - content.count(b"\t", bottom) != len(ends) - places.genes
            or b'"' in content
        ):
            raise ValueError("The rows are not plain, or not all as wide as the header.")
        others = (content[:top] + content[bottom:]).split(b"\n", _MOST_OTHER_LINES)
        self.other_lines = list(map(_without_numbers, others))

    def spans(self, column: int) -> tuple[Ints, Ints]:
        """Where each cell of a column starts, and its length."""
        ends = self._ends
        starts = (ends[:, column - 1] if column else np.append(self._top - 1, ends[:-1, -1])) + 1
        lengths = ends[:, column] - starts
        if not 0 < lengths.min() <= lengths.max() < _WIDEST_CELL:
            raise ValueError("A cell is empty or very long.")
        return starts, lengths

    def windows(self, starts: Ints, width: int) -> Bytes:
        """A row of `width` bytes from each of `starts`, whatever follows the cell there."""
        last = len(self.text) - width
        every = np.ndarray(last + 1, f"V{width}", self.text, strides=(1,))
        found: Bytes = every[np.minimum(starts, last)].view(np.uint8).reshape(-1, width)
        for row in np.flatnonzero(starts > last):
            found[row] = np.roll(found[row], last - starts[row])
        return found

    def numbers(self, column: int) -> Floats:
        starts, lengths = self.spans(column)
        width = int(lengths.max()) + 1
        mask = np.ascontiguousarray(_MASKS[:, :width]).take(lengths, axis=0)
        cells = self.windows(starts, width)
        digits = (cells - np.uint8(_ZERO)) & mask
        if width <= 16 and digits.max() < 10:  # counts, which doubles hold exactly
            powers = 10.0 ** np.arange(width)
            scaled = np.zeros(len(digits), np.int64)
            for place in digits.T[:-1]:
                scaled *= 10
                scaled += place
            counts: Floats = scaled / powers.take(width - 1 - lengths)
            return counts
        spaced = ((cells & mask) | (~mask & _SPACE)).tobytes().decode("ascii")
        numbers = np.loadtxt([spaced], comments=None, ndmin=1)
        if (
            len(numbers) != len(cells)
            or (cells[:, 0] <= _SPACE).any()
            or not np.isfinite(numbers).all()
        ):
            raise ValueError("A cell is not one finite number.")
        return numbers


def _without_numbers(line: bytes) -> bytes:
    """What stays the same in a line that names no gene: not a comment, and not its counts."""
    is_comment = line.startswith(b"#") and b"\t" not in line
    return b"#" if is_comment else b"\t".join(c for c in line.split(b"\t") if not c.isdigit())


def _whole(file: IO[bytes], most: int) -> bytes:
    """The file, unpacked, or nothing if it is damaged or larger than `most`."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    content = file.read(size) if size < most else b""
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(most)
        except (OSError, EOFError, zlib.error):
            return b""
    return content if len(content) < most else b""

"""A text file as lines, read in blocks so that neither memory nor the GIL is held for long."""

import codecs
import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

import numpy as np
from charset_normalizer import from_bytes

from lgpsvm.errors import DataError, LimitError
from lgpsvm.io.size import MOST_TEXT, check_table, longest_side, too_much_text
from lgpsvm.limits import Limits

_BLOCK = 1 << 18
_BYTES_PER_CELL = 32
_HEAD_LINES = 200
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class Lines:
    """An iterator over lines without their ends. `number` is that of the last one given out."""

    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        self.number = 0
        self.limits = limits
        self._file = file
        self._blocks = _blocks(file, limits)
        self._waiting: deque[str] = deque()
        self._allowance = MOST_TEXT

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> str:
        if not self._waiting:
            self._queue(next(self._blocks))
        self.number += 1
        return self._waiting.popleft()

    def next_filled(self) -> str:
        """The next line that is not blank, or "" at the end."""
        return next((line for line in self if line.strip()), "")

    def peek(self) -> list[str]:
        """The next lines, enough to judge the file by, without moving on."""
        while len(self._waiting) < 8 and (block := next(self._blocks, None)):
            self._queue(block)
        return [self._waiting[line] for line in range(min(len(self._waiting), _HEAD_LINES))]

    def put_back(self, *lines: str) -> None:
        self._waiting.extendleft(reversed(lines))
        self.number -= len(lines)

    def take_block(self) -> list[str]:
        """The lines of one block at once."""
        block = [*islice(self, 1), *self._waiting]
        self.number += len(self._waiting)
        self._waiting.clear()
        return block

    def _queue(self, block: bytes) -> None:
        self._allowance -= len(block)
        if self._allowance < 0:
            raise too_much_text()
        # BytesIO finds the ends of long lines several times as fast as `split` does.
        self._waiting.extend([str(memoryview(line)[:-1], "utf-8") for line in io.BytesIO(block)])

    def measure(self, width: int) -> tuple[int, int]:
        """How many lines are left, at most, and the size of the text.

        A pass of its own, so that a file past the limits is refused before any of it is held.
        """
        rows = size = 0
        for block in _blocks(self._file, self.limits):
            ends = np.frombuffer(block, np.uint8) == ord("\n")
            rows += int(np.count_nonzero(ends[1:] > ends[:-1]))
            size += len(block)
            check_table(rows - self.number, width, self.limits)
            if size > MOST_TEXT + _BYTES_PER_CELL * rows * width:
                raise too_much_text()
        self._allowance = size
        return rows, size


def _blocks(file: IO[bytes], limits: Limits) -> Iterator[bytes]:
    """Whole lines as UTF-8, each ending in a line feed. Two of these can share one file."""
    characters = None
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    longest_line = _BYTES_PER_CELL * longest_side(limits) + _BLOCK
    parts: list[bytes] = []
    position = lines = 0
    while True:
        file.seek(position)
        raw = file.read(_BLOCK)
        # ASCII reads the same in UTF-8 and Windows-1252, so the first other block decides.
        if characters is None and not raw.isascii():
            raw += b"".join(islice(_until_ascii(file, raw), 100))
            characters = _decoder(raw)
        position += len(raw)
        text = raw
        if characters or b"\r" in raw or line_ends.getstate()[1]:
            decoded = characters.decode(raw, not raw) if characters else raw.decode()
            text = line_ends.decode(decoded, not raw).encode()
        if end := text.rfind(b"\n") + 1:
            block = b"".join([*parts, memoryview(text)[:end]])
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            check_table(lines // 3, 1, limits)  # blank lines may double or treble a file
            yield block
            parts = []
        parts.append(text[end:])
        if sum(map(len, parts)) > longest_line:
            raise LimitError(
                f"Row {lines + 1:,} is longer than {longest_line:,} bytes, and the limit is "
                f"{limits.features:,} features. Check the file's line ends, or raise the limit."
            )
        if not raw:
            break
    if last := b"".join(parts):
        yield last + b"\n"


def _until_ascii(file: IO[bytes], last: bytes) -> Iterator[bytes]:
    """The bytes that follow, up to a place that is not inside a character."""
    while not last[-1:].isascii():
        yield (last := file.read(2))


def _decoder(sample: bytes) -> codecs.IncrementalDecoder:
    # Tables are not prose, so no encoding is ruled out for how odd the text looks in it.
    found = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    encoding = min((match.encoding for match in found), key=_ENCODINGS.index, default="utf_8")
    return codecs.getincrementaldecoder(encoding.replace("utf_8", "utf_8_sig"))("replace")


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    """A space stands for any run of spaces and tabs."""
    quote: str = '"'
    escape: str | None = None

    def split(self, line: str, lines: Lines, more: Iterable[str] | None = None) -> list[str]:
        """The cells of a row. An open quote carries on into `more`, by default `lines`."""
        if len(line) > longest_side(lines.limits):
            check_table(1, self.count(line), lines.limits)
        if self.quote not in line:
            return line.split(None if self.delimiter == " " else self.delimiter)
        if self.delimiter == " ":
            line = line.replace("\t", " ").strip()
        start = max(lines.number, 1)
        reader = csv.reader(
            chain([line], ("\n" + line for line in (lines if more is None else more))),
            delimiter=self.delimiter,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
        )
        try:
            cells = next(reader)
        except csv.Error as error:
            raise _open_quote(start) from error
        # A stray quote would otherwise swallow whole rows, up to the next one, without a trace.
        if reader.line_num > 1 and any(
            "\n" in cell and cell.count(self.delimiter) >= len(cells) - 1 for cell in cells
        ):
            raise _open_quote(start)
        return cells

    def count(self, line: str) -> int:
        """How many delimiters stand outside quotes."""
        bare = re.sub(r'"[^"]*"', "x", line) if '"' in line and len(line) < 1 << 22 else line
        return bare.count(self.delimiter) + (bare.count("\t") if self.delimiter == " " else 0)


def _open_quote(line: int) -> DataError:
    return DataError(f"Row {line:,} opens a quote that it does not close. Close or remove it.")

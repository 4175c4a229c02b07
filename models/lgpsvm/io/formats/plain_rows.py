"""The commonest rows, plain numbers with text only before or after them, read through simdjson.

Such a row's numbers are a JSON list but for its brackets, and simdjson parses them three times as
fast as NumPy does, to the same doubles. JSON's numbers are a subset of those that NumPy takes.
"""

from collections.abc import Collection
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import numpy as np

from lgpsvm.arrays import Floats

_HAS_SIMDJSON = find_spec("simdjson") is not None  # It has no wheels for the newest Pythons.
_GAP = b"-9.8765e307"
"""JSON has no NaN. This is no real value, and no number at all with a digit before or after it."""
_ROW_END = "9.8765e307"
"""Follows each row in the one list that a block becomes, and so shows a row of another length."""


def parse_plain_rows(
    lines: list[str], mark: str, texts: list[int], width: int, gaps: Collection[str] = ()
) -> tuple[Floats, list[str]] | None:
    """The rows' numbers, and their cells in the columns `texts`. None unless all rows are plain.

    `gaps` are the spellings of a missing value that may occur.
    """
    start = sum(column == place for place, column in enumerate(texts))
    stop = width - len(texts) + start
    if not _HAS_SIMDJSON or mark == " " or texts[start:] != [*range(stop, width)] or start == stop:
        return None
    cells, rests = [], []
    for line in lines:
        row = line.split(mark, start)
        rest, *last = row.pop().rsplit(mark, width - stop)
        rests.append(rest)
        cells += row + last
    if '"' in "".join(cells):
        cells = [cell[1:-1] if cell[:1] == cell[1:][-1:] == '"' else cell for cell in cells]
    if len(cells) != len(lines) * len(texts) or '"' in "".join(cells):
        return None
    listed = f"{mark}{_ROW_END}{mark}".join(["[0", *rests, "0]"]).encode()
    # simdjson would flatten a list in the list, and take a decimal comma for a delimiter.
    if listed.rfind(b"[") or (mark != "," and b"," in listed):
        return None
    if mark != ",":
        listed = listed.translate(bytes.maketrans(mark.encode(), b","))
    doubles = _doubles(_filled(listed, gaps))[2:-1]
    if len(doubles) != len(lines) * (stop - start + 1):
        return None
    rows = doubles.reshape(len(lines), -1)
    if (rows[:, -1] != float(_ROW_END)).any():
        return None
    numbers = np.empty((len(lines), width))
    numbers[:, start:stop] = rows[:, :-1]
    if gaps:
        is_gap = rows[:, :-1] == float(_GAP)
        if is_gap.all(axis=1).any():  # the row may be blank or a remark
            return None
        numbers[:, start:stop][is_gap] = np.nan
    return numbers, cells


def _doubles(listed: bytes) -> Floats:
    """Empty unless this is a list of numbers."""
    import simdjson

    try:
        parsed: Any = simdjson.Parser().parse(listed)
        return np.frombuffer(parsed.as_buffer(of_type="d"))
    except (ValueError, TypeError, RuntimeError):
        return np.empty(0)


def _filled(listed: bytes, gaps: Collection[str]) -> bytes:
    for gap in sorted(filter(None, gaps), key=len, reverse=True):
        listed = listed.replace(gap.encode(), _GAP)
    if "" not in gaps:
        return listed
    # Searching for two commas is slow in Python, since every few bytes is one.
    is_comma = np.frombuffer(listed, np.uint8) == ord(",")
    cuts = (np.flatnonzero(is_comma[:-1] & is_comma[1:]) + 1).tolist()
    return _GAP.join([listed[at:to] for at, to in pairwise([0, *cuts, len(listed)])])

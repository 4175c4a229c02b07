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
    import simdjson

    parser, numbers, cells = simdjson.Parser(), np.empty((len(lines), width)), []
    values, to_commas = numbers[:, start:stop], bytes.maketrans(mark.encode(), b",")
    for row, line in zip(values, lines, strict=True):
        *first, rest = line.split(mark, start)
        rest, *last = rest.rsplit(mark, width - stop)
        cells += first + last
        # simdjson would flatten a list in the list, and take a decimal comma for a delimiter.
        if "[" in rest or (mark != "," and "," in rest):
            return None
        listed = f"[{rest}]".encode()
        if mark != ",":
            listed = listed.translate(to_commas)
        try:
            parsed: Any = parser.parse(_filled(listed, gaps) if gaps else listed)
            doubles = np.frombuffer(parsed.as_buffer(of_type="d"))
            del parsed  # The parser refuses to go on while its last result is in use.
        except (ValueError, TypeError, RuntimeError):
            return None
        if len(doubles) != len(row):
            return None
        row[:] = doubles
    if '"' in "".join(cells):
        cells = [cell[1:-1] if cell[:1] == cell[1:][-1:] == '"' else cell for cell in cells]
    if len(cells) != len(lines) * len(texts) or '"' in "".join(cells):
        return None
    if gaps:
        is_gap = values == float(_GAP)
        if is_gap.all(axis=1).any():  # the row may be blank or a remark
            return None
        values[is_gap] = np.nan
    return numbers, cells


def _filled(listed: bytes, gaps: Collection[str]) -> bytes:
    for gap in sorted(filter(None, gaps), key=len, reverse=True):
        listed = listed.replace(gap.encode(), _GAP)
    if "" not in gaps:
        return listed
    # Searching for two commas is slow in Python, since every few bytes is one.
    is_edge = np.frombuffer(listed, np.uint8) == ord(",")
    is_edge[0] = is_edge[-1] = True
    cuts = ((is_edge[:-1] & is_edge[1:]).nonzero()[0] + 1).tolist()
    return _GAP.join([listed[at:to] for at, to in pairwise([0, *cuts, len(listed)])])

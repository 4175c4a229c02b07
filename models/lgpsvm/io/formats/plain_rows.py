"""The commonest rows, names and then plain numbers, read through simdjson.

Such a row's numbers are a JSON list but for its brackets, and simdjson parses them three times as
fast as NumPy does, to the same doubles. JSON's numbers are a subset of those that NumPy takes.
"""

from importlib.util import find_spec
from typing import Any

import numpy as np

from lgpsvm.arrays import Floats

_HAS_SIMDJSON = find_spec("simdjson") is not None  # It has no wheels for the newest Pythons.


def parse_plain_rows(
    lines: list[str], mark: str, names: int, width: int
) -> tuple[Floats, list[str]] | None:
    """The rows' numbers, and their first `names` cells as text. None unless all rows are plain."""
    if not _HAS_SIMDJSON or mark == " " or not 0 < names < width:
        return None
    import simdjson

    parser, numbers, cells = simdjson.Parser(), np.empty((len(lines), width)), []
    for row, line in zip(numbers, lines, strict=True):
        *first, rest = line.split(mark, names)
        first = [cell[1:-1] if cell[:1] == cell[1:][-1:] == '"' else cell for cell in first]
        # simdjson would flatten a list in the list, and take a decimal comma for a delimiter.
        if len(first) < names or '"' in "".join(first) or "[" in rest:
            return None
        if mark != ",":
            if "," in rest:
                return None
            rest = rest.replace(mark, ",")
        try:
            parsed: Any = parser.parse(f"[{rest}]".encode())
            doubles = np.frombuffer(parsed.as_buffer(of_type="d"))
            del parsed  # The parser refuses to go on while its last result is in use.
        except (ValueError, TypeError, RuntimeError):
            return None
        if len(doubles) != width - names:
            return None
        row[names:] = doubles
        cells += first
    return numbers, cells

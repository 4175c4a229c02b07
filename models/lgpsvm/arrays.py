"""The array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]


def doubles(values: Floats) -> Floats:
    """The one layout that the compiled code is compiled for. Copies only if it has to."""
    values = np.ascontiguousarray(values, np.float64)
    return values if values.flags.writeable else values.copy()


def submatrix(values: Floats, rows: Ints, columns: Ints) -> Floats:
    """`values[np.ix_(rows, columns)]` in half the time, for C order and columns that exist."""
    part: Floats = values.take(rows[:, None] * values.shape[1] + columns)
    return part

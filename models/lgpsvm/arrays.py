"""The array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]


def doubles(values: Floats) -> Floats:
    """The one layout that the compiled code is compiled for. Copies only if it has to."""
    return np.require(values, np.float64, ["C", "W"])

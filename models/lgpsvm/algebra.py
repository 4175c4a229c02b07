"""Linear algebra where NumPy's own is too slow, or rounds a row differently in another batch."""

import numpy as np

from lgpsvm import jit
from lgpsvm.arrays import Floats

_BLOCK = 1024  # columns that stay in the CPU's cache together


def dot_products(left: Floats, right: Floats) -> Floats:
    """`left @ right.T`, with the same bits for two rows whatever is sent with them.

    Both are C-contiguous and of one type. The result is not contiguous.
    """
    if left.shape[1:] != right.shape[1:]:
        raise ValueError(f"rows of {left.shape[1]} and of {right.shape[1]} values do not fit")
    out = np.zeros((len(left) + 1, len(right) + 3))
    _add_products(left, right, out)
    return out[:-1, :-3]


def square_norms(rows: Floats) -> Floats:
    norms: Floats = (rows * rows).sum(axis=1)
    return norms


def solve_positive(matrix: Floats, right: Floats) -> Floats:
    """For a symmetric matrix that, unless rounding has spoilt it, is positive definite."""
    from scipy.linalg import lapack  # slow to import, and prediction never needs it

    solution: Floats
    if len(matrix):
        _, solution, failure = lapack.dposv(matrix.T, right, lower=True)
        if not failure:
            return solution
    solution = np.linalg.solve(matrix, right)
    return solution


def median(values: Floats) -> float:
    """Of one or more values, none missing. NumPy's takes ten times as long on a few."""
    ordered = np.sort(values)
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


@jit.summing
def _add_products(left: Floats, right: Floats, out: Floats) -> None:
    n, count, zero = len(left), len(right), left.dtype.type(0)
    for first in range(0, left.shape[1], _BLOCK):
        block = slice(first, first + _BLOCK)
        # Two rows by four at once, to load each less often. The last may be repeats.
        for k in range(0, count, 4):
            a, b = right[k, block], right[min(k + 1, count - 1), block]
            c, d = right[min(k + 2, count - 1), block], right[min(k + 3, count - 1), block]
            for row in range(0, n, 2):
                x, y = left[row, block], left[min(row + 1, n - 1), block]
                xa = xb = xc = xd = ya = yb = yc = yd = zero
                for g in range(len(x)):
                    xa, xb = xa + x[g] * a[g], xb + x[g] * b[g]
                    xc, xd = xc + x[g] * c[g], xd + x[g] * d[g]
                    ya, yb = ya + y[g] * a[g], yb + y[g] * b[g]
                    yc, yd = yc + y[g] * c[g], yd + y[g] * d[g]
                for place, total in enumerate((xa, xb, xc, xd, ya, yb, yc, yd)):
                    out[row + place // 4, k + place % 4] += total

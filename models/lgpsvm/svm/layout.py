"""The arrays that the compiled code works on.

numba's cache does not see this file: after changing `LANES` or `padded`, touch compiled.py.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lgpsvm.arrays import Floats, Ints, Mask

LANES = 8  # rows are padded to a multiple of this, so that vector loops leave no remainder
NEWTON_BLOCK = 512  # the most coefficients that a Newton step moves


class Kernel(NamedTuple):
    """P itself or, if radial, linear * <x, z> + height * exp(-rate * distance under P)."""

    radial: bool
    linear: float
    height: float
    rate: float
    eta: float
    delta: float
    degree: int


class Problem(NamedTuple):
    """What no parameter changes. Columns are the training samples, the test samples, padding."""

    dots: Floats  # training samples, sorted by class, x columns
    norms: Floats  # each column's dot product with itself
    starts: Ints  # class c has rows starts[c] to starts[c + 1]
    weights: Floats  # each class's multiple of C

    @classmethod
    def pose(
        cls,
        scores: Floats,
        classes: Ints,
        test_scores: Floats,
        n_classes: int,
        class_weights: Floats | None,
    ) -> Self:
        n, n_test = len(scores), len(test_scores)
        counts = np.bincount(classes, minlength=n_classes)
        weights = np.ones(n_classes) if class_weights is None else np.array(class_weights, float)
        # The compiled code checks no index.
        if len(classes) != n or not 2 <= n_classes == len(counts) == len(weights):
            raise ValueError("each sample needs one of two or more classes, each class a weight")
        if not all(0 < weight < math.inf for weight in weights[counts > 0]):
            raise ValueError("class weights must be positive and finite")
        columns = np.zeros((padded(n + padded(n_test)), scores.shape[1]))
        columns[:n], columns[n : n + n_test] = scores[class_order(classes)], test_scores
        norms = np.einsum("ij,ij->i", columns, columns)
        if not np.isfinite(norms).all():
            raise ValueError("scores must be finite")
        dots = np.matmul(columns[:n], columns.T, out=_aligned(n, len(columns)))
        return cls(dots, norms, np.concatenate([[0], counts.cumsum()]), weights)


class Gram(NamedTuple):
    """The kernel matrix. A row is computed, and takes up memory, only once it is needed."""

    rows: Floats
    ready: Mask
    powers: Floats  # P(x, x) of each column
    diagonal: Floats


class Pair(NamedTuple):
    """The solver's state for two classes: their samples side by side, then padding."""

    members: NDArray[np.uint32]  # each sample's row in the Gram matrix
    rows: Floats  # the pair's part of the Gram matrix, also filled on demand
    ready: Mask
    diagonal: Floats
    coefficients: Floats
    gradient: Floats
    lower: Floats
    upper: Floats


class Newton(NamedTuple):
    """Room for a Newton step on the coefficients that are at neither bound."""

    free: NDArray[np.uint32]
    inverse: Floats
    direction: Floats
    change: Floats  # of the pair's gradient along the direction


class Workspace(NamedTuple):
    """Scratch memory for one thread. Nothing in it carries over from one fit to the next."""

    gram: Gram
    pair: Pair
    newton: Newton

    @classmethod
    def fitting(cls, problems: Sequence[Problem]) -> Self:
        n, columns = map(max, zip(*(problem.dots.shape for problem in problems), strict=True))
        width = padded(max(sum(sorted(np.diff(problem.starts))[-2:]) for problem in problems))
        block = min(width, NEWTON_BLOCK)
        members, free = np.empty(width, np.uint32), np.empty(block, np.uint32)
        change, *vectors = _aligned(6, width)
        gram = Gram(_aligned(n, columns), np.empty(n, bool), *_aligned(2, columns))
        # With two classes, the pair's part of the Gram matrix is all of it.
        binary = all(len(problem.weights) == 2 for problem in problems)
        rows = gram.rows if binary else _aligned(width, width)
        return cls(
            gram,
            Pair(members, rows, np.empty(width, bool), *vectors),
            Newton(free, _aligned(block, block), _aligned(block), change),
        )


def class_order(classes: Ints) -> Ints:
    return np.argsort(classes, kind="stable")


def padded(length: int) -> int:
    return -(-length // LANES) * LANES


def _aligned(*shape: int) -> Floats:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    spare = np.empty(size + LANES)
    start = -spare.ctypes.data // spare.itemsize % LANES
    return spare[start : start + size].reshape(shape)

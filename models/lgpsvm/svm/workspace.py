"""Lays problems and scratch memory out for the compiled code, which checks no index."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.svm.compiled import LANES, padded
from lgpsvm.svm.layout import Gram, Newton, Pair, Problem, Workspace

_NEWTON_BLOCK = 512  # the most coefficients that a Newton step moves
_BAND = 256


def pose(
    scores: Floats,
    classes: Ints,
    n_classes: int,
    weights: Floats | None = None,
    room: Floats | None = None,
) -> Problem:
    """`scores` has a row for each of `classes`, and then the test samples.

    `room` is from `room_for`, and saves asking for fresh memory.
    """
    order, width = _columns(classes, len(scores))
    columns = np.zeros((width, scores.shape[1]))
    columns[: len(order)] = scores[order]
    norms = np.einsum("ij,ij->i", columns, columns)
    if not np.isfinite(norms).all():
        raise ValueError("scores must be finite")
    if room is None:
        dots = np.matmul(columns[: len(classes)], columns.T, out=_aligned(len(classes), width))
    else:
        square = room[: width**2].reshape(width, width)
        for first in range(0, width, _BAND):  # half of it, mirrored while it is in the cache
            band, last = slice(first, first + _BAND), first + _BAND
            np.matmul(columns[band], columns[:last].T, out=square[band, :last])
            square[:first, band] = square[band, :first].T
        dots = square[: len(classes)]
    return Problem(dots[None], norms[None], *_class_table(classes, n_classes, weights))


def pose_mix(grams: Floats, classes: Ints, n_classes: int, weights: Floats | None) -> Problem:
    """The same from two Gram matrices: over all genes, and over the markers."""
    order, width = _columns(classes, grams.shape[1])
    dots, norms = _aligned(2, len(classes), width), np.zeros((2, width))
    dots[:, :, : len(order)] = grams.take(order[: len(classes)], axis=1).take(order, axis=2)
    dots[:, :, len(order) :] = 0
    norms[:, : len(order)] = np.maximum(grams[:, order, order], 0)
    return Problem(dots, norms, *_class_table(classes, n_classes, weights))


def workspace(problems: Sequence[Problem], reuse: bool = False) -> Workspace:
    """Room for any of these problems, which have the same classes.

    With `reuse`, one fit of one problem overwrites its dot products.
    """
    _, n, columns = map(max, zip(*(problem.dots.shape for problem in problems), strict=True))
    width = padded(max(_largest_pair(problem.starts.tolist()) for problem in problems))
    block = min(width, _NEWTON_BLOCK)
    members, free = np.empty(width, np.uint32), np.empty(block, np.uint32)
    direction, change, *vectors = _aligned(11, columns)
    kernel_rows = problems[0].dots[0] if reuse else _aligned(n, columns)
    gram = Gram(kernel_rows, np.empty(n, bool), *vectors[:4])
    # With two classes, the pair's part of the Gram matrix is all of it.
    [n_classes] = {len(problem.weights) for problem in problems}
    rows = gram.rows if n_classes == 2 else _aligned(width, width)
    return Workspace(
        gram,
        Pair(members, rows, np.empty(width, bool), *vectors[4:]),
        Newton(free, _aligned(block, block), direction, change),
    )


def room_for(samples: int) -> Floats:
    return _aligned(padded(samples) ** 2)


def class_order(classes: Ints) -> Ints:
    return np.argsort(classes, kind="stable")


def _largest_pair(starts: list[int]) -> int:
    return sum(sorted(end - start for start, end in pairwise(starts))[-2:])


def _columns(classes: Ints, count: int) -> tuple[Ints, int]:
    """The samples in the order of a problem's columns, and how many columns it has."""
    n = len(classes)
    if count < n:
        raise ValueError("there are more classes than samples")
    order = np.concatenate([class_order(classes), np.arange(n, count)])
    return order, padded(n + padded(count - n))


def _class_table(classes: Ints, n_classes: int, given: Floats | None) -> tuple[Ints, Floats]:
    counts = np.bincount(classes, minlength=n_classes)
    weights = np.ones(n_classes) if given is None else np.array(given, float)
    if not 2 <= n_classes == len(counts) == len(weights):
        raise ValueError("each sample needs one of two or more classes, each class a weight")
    if not all(0 < weight < math.inf for weight in weights[counts > 0].tolist()):
        raise ValueError("class weights must be positive and finite")
    return np.concatenate([[0], counts.cumsum()]), weights


def _aligned(*shape: int) -> Floats:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    spare = np.empty(size + LANES)
    start = -spare.ctypes.data // spare.itemsize % LANES
    return spare[start : start + size].reshape(shape)

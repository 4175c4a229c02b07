"""The arrays that the compiled code works on. `workspace.py` builds them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lgpsvm.arrays import Floats, Ints, Mask


class Problem(NamedTuple):
    """What no parameter changes. Columns are the training samples, the test samples, padding.

    With one part, `dots` are the samples' dot products. Two parts are those over all genes and
    over the markers: `marker_share` mixes them, and samples are then drawn toward unit length.
    """

    dots: Floats  # parts x training samples, sorted by class, x columns
    norms: Floats  # parts x columns: each one's dot product with itself
    starts: Ints  # class c has rows starts[c] to starts[c + 1]
    weights: Floats  # each class's multiple of C


class Gram(NamedTuple):
    """The kernel matrix. A row is computed, and takes up memory, only once it is needed."""

    rows: Floats
    ready: Mask
    powers: Floats  # P(x, x) of each column
    diagonal: Floats
    stretch: Floats  # what each column's sample is multiplied by
    mixed: Floats  # the dot products of the row that is being computed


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

"""The one-vs-one support vector classifier."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from lgpsvm.algebra import dot_products, square_norms
from lgpsvm.arrays import Floats, Ints
from lgpsvm.svm import compiled, pairs
from lgpsvm.svm.layout import Problem
from lgpsvm.svm.space import Parameters
from lgpsvm.svm.workspace import class_order, pose, room_for, workspace

_MOST_AT_ONCE = 2500  # samples. With more, each pair of classes gets its own kernel matrix.
_BATCH = 64  # samples decided together, few enough to stay in the CPU's cache


@dataclass(frozen=True)
class Svm:
    """A fitted C-SVC, laid out as in LIBSVM."""

    parameters: Parameters
    support: Floats
    """The support vectors, sorted by class."""
    starts: Ints
    """Class c has support vectors starts[c] to starts[c + 1]."""
    coefficients: Floats
    """Each support vector's weight against each other class: (classes - 1) x support vectors."""
    biases: Floats
    """One for each pair of classes."""

    def __post_init__(self) -> None:
        # A machine may come from a file, and the compiled code checks no index.
        n_classes, n_support = len(self.starts) - 1, len(self.support)
        if not (
            (self.support.ndim, self.starts.ndim, self.starts.dtype.kind) == (2, 1, "i")
            and self.coefficients.shape == (n_classes - 1, n_support)
            and self.biases.shape == (math.comb(n_classes, 2),)
            and 0 <= self.starts.min() <= self.starts.max() <= n_support
        ):
            raise ValueError("the machine's arrays do not fit together")

    @classmethod
    def fit(
        cls,
        scores: Floats,
        classes: Ints,
        n_classes: int,
        parameters: Parameters,
        class_weights: Floats | None = None,
    ) -> Self:
        return cls.fit_each(scores, classes, n_classes, [parameters], class_weights)[0]

    @classmethod
    def fit_each(
        cls,
        scores: Floats,
        classes: Ints,
        n_classes: int,
        choices: Sequence[Parameters],
        class_weights: Floats | None = None,
    ) -> list[Self]:
        """Machines that share their dot products. All but the last must be linear: see `solve`."""
        if len(scores) != len(classes):
            raise ValueError("each sample needs one of the classes")
        counts, order = np.bincount(classes, minlength=n_classes), class_order(classes)
        if len(scores) > _MOST_AT_ONCE and n_classes > 2 and counts.all():
            solutions = _pair_by_pair(scores, classes, choices, class_weights)
        else:
            problem = pose(scores, classes, n_classes, class_weights)
            solutions = [solve(problem, each)[:2] for each in choices]
        machines = []
        for parameters, (coefficients, biases) in zip(choices, solutions, strict=True):
            kept = np.flatnonzero(coefficients.any(axis=0))
            support = np.ascontiguousarray(scores[order[kept]], dtype=np.float64)
            starts = np.searchsorted(kept, np.append(0, counts.cumsum()))
            machines.append(cls(parameters, support, starts, coefficients.take(kept, 1), biases))
        return machines

    def pull(self, first: int, second: int) -> Floats:
        """Toward the first class and away from the second, which is a later one.

        With a linear kernel, this is the weight vector of that pair's decision.
        """
        own, other = (slice(self.starts[c], self.starts[c + 1]) for c in (first, second))
        pull: Floats = self.coefficients[second - 1, own] @ self.support[own]
        return pull + self.coefficients[first, other] @ self.support[other]

    @cached_property
    def _compiled(self) -> tuple[int, Floats, Floats]:
        kind, norms = compiled.KERNELS.index(self.parameters.kernel), square_norms(self.support)
        return kind, self.parameters.row()[None], norms

    def decide(self, scores: Floats) -> Floats:
        """Samples x pairs (0, 1), (0, 2) ... (1, 2) ...; a positive value favours the first class.

        A sample's values are the same to the last bit in any batch.
        """
        scores = np.ascontiguousarray(scores, dtype=np.float64)
        kind, table, norms = self._compiled
        decisions = np.empty((len(scores), len(self.biases)))
        for start in range(0, len(scores), _BATCH):
            batch = scores[start : start + _BATCH]
            dots = dot_products(self.support, batch).copy()
            rows = compiled.kernel_matrices(kind, table, dots, norms, square_norms(batch))[0]
            found = compiled.decide(rows, self.starts, self.coefficients, self.biases)
            decisions[start : start + _BATCH] = found.T
        return decisions


def solve(problem: Problem, parameters: Parameters) -> tuple[Floats, Floats, Floats]:
    """One fit: its coefficients, biases and test decisions.

    The kernel's values overwrite the problem's dot products, so only a linear one leaves it usable.
    """
    kind, table = compiled.KERNELS.index(parameters.kernel), parameters.row()[None]
    coefficients = np.zeros((1, len(problem.weights) - 1, problem.dots.shape[1]))
    work = workspace([problem], reuse=True)
    biases, decisions = compiled.fit(problem, kind, table, work, coefficients)
    return coefficients[0], biases[0], decisions[0]


def _pair_by_pair(
    scores: Floats, classes: Ints, choices: Sequence[Parameters], weights: Floats | None
) -> list[tuple[Floats, Floats]]:
    """The same coefficients and biases, in memory for the two largest classes rather than all."""
    order, counts = class_order(classes), np.bincount(classes)
    members = np.split(np.arange(len(order)), counts.cumsum()[:-1])
    coefficients = np.zeros((len(choices), len(counts) - 1, len(order)))
    biases = np.zeros((len(choices), math.comb(len(counts), 2)))
    room = room_for(np.sort(counts)[-2:].sum())
    for pair, (first, second) in enumerate(combinations(range(len(counts)), 2)):
        places = np.append(members[first], members[second])
        sides = np.repeat([0, 1], counts[[first, second]])
        own = None if weights is None else weights[[first, second]]
        problem = pose(scores[order[places]], sides, 2, own, room)
        for number, parameters in enumerate(choices):
            found, bias, _ = solve(problem, parameters)
            coefficients[number, np.where(sides, first, second - 1), places] = found[0]
            biases[number, pair] = bias[0]
    return list(zip(coefficients, biases, strict=True))


def held_out_decisions(problem: Problem, parameters: Parameters, count: int) -> Floats:
    """The `count` test samples x pairs, as `Svm.decide` gives them. See `solve`."""
    return np.ascontiguousarray(solve(problem, parameters)[2].T[:count])


def vote(decisions: Floats, n_classes: int) -> Ints:
    """Each sample's class: the one that wins most pairs or, of several, the first."""
    if decisions.shape[1] != math.comb(n_classes, 2):
        raise ValueError("expected one decision for each pair of classes")
    by_pair = np.ascontiguousarray(decisions.T[None], dtype=np.float64)
    winners: Ints = pairs.winners(by_pair, n_classes, len(decisions))[0]
    return winners

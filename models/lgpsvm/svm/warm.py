"""Warm starts: each fit resumes from the most alike problem that the swarm's last step solved.

Very different parameters often give nearly the same kernel, so likeness is judged by what a
kernel does to a few samples. The choice changes how soon the solver converges, not to what.
"""

from collections.abc import Sequence

import numpy as np

from lgpsvm.algebra import dot_products, square_norms
from lgpsvm.arrays import Floats, Ints
from lgpsvm.svm import compiled
from lgpsvm.svm.layout import Problem

_MOST_KEPT = 2**24  # coefficients, held twice: 256 MiB. Past it, every fit starts from zero.
_HARD_MARGIN = 8.0  # where C times a typical squared distance is well above this, C stops mattering


def signatures(kind: int, table: Floats, probes: Floats) -> Floats:
    """For each row of parameters, the probes' relative distances and how soft the margin is."""
    dots = probes @ probes.T
    norms = dots.diagonal().copy()
    grams = compiled.kernel_matrices(kind, table, dots, norms, norms)
    own = grams.diagonal(axis1=1, axis2=2)
    distances = (own[:, :, None] + own[:, None, :] - 2 * grams).reshape(len(table), -1)
    typical = np.abs(distances).sum(axis=1) / max(distances.shape[1], 1) + np.finfo(float).tiny
    softness = _HARD_MARGIN / (_HARD_MARGIN + table[:, 0] * typical)
    return np.column_stack([distances / typical[:, None], softness])


class WarmStarts:
    """Each particle's latest solution on each fold.

    A particle has two slots. A step reads one and writes the other, so its order is free.
    """

    def __init__(self, problems: Sequence[Problem], particles: int) -> None:
        self.shapes = [(len(problem.weights) - 1, problem.dots.shape[1]) for problem in problems]
        self.enabled = particles * sum(k * n for k, n in self.shapes) <= _MOST_KEPT
        self.kept = [np.zeros((particles, 2 * self.enabled, *shape)) for shape in self.shapes]
        self.slot = np.zeros((len(problems), particles), np.intp)  # the one to read
        self.written = np.zeros(self.slot.shape, bool)
        self.current: Floats = np.empty((0, 0))
        self.solved: Floats = np.empty((0, 0, 0))  # the signature of each slot to read

    def advance(self, current: Floats) -> None:
        """Starts a step whose particles have these signatures."""
        if self.current.size:
            np.copyto(self.solved, self.current, where=self.written[:, :, None])
        else:
            self.solved = np.tile(current, (len(self.kept), 1, 1))
        self.slot ^= self.written
        self.written[:] = False
        self.current = current

    def nearest(self, fold: int, particles: Ints) -> Floats:
        """A new array of coefficients for these particles to start from."""
        if not self.enabled:
            return np.zeros((len(particles), *self.shapes[fold]))
        alike = closest(self.current[particles], self.solved[fold])
        coefficients: Floats = self.kept[fold][alike, self.slot[fold, alike]]
        return coefficients

    def keep(self, fold: int, particles: Ints, coefficients: Floats) -> None:
        if self.enabled:
            self.kept[fold][particles, 1 - self.slot[fold, particles]] = coefficients
            self.written[fold, particles] = True


def closest(points: Floats, candidates: Floats) -> Ints:
    found: Ints = (square_norms(candidates) - 2 * dot_products(points, candidates)).argmin(axis=1)
    return found

"""Warm starts: each fit resumes from the most alike problem that the swarm's last step solved.

Very different parameters often give nearly the same kernel, so likeness is judged by what a
kernel does to a few samples. The choice changes how soon the solver converges, not to what.
"""

from collections.abc import Sequence

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.svm import compiled
from lgpsvm.svm.jit import entry
from lgpsvm.svm.layout import Problem

_MOST_KEPT = 2**24  # coefficients, held twice: 256 MiB. Past it, every fit starts from zero.
_HARD_MARGIN = 8.0  # where C times a typical squared distance is well above this, C stops mattering


def signatures(kind: int, table: Floats, probes: Floats) -> Floats:
    """For each row of parameters, the probes' relative distances and how soft the margin is."""
    grams = compiled.kernel_matrices(kind, table, probes, probes)
    own = grams.diagonal(axis1=1, axis2=2)
    distances = (own[:, :, None] + own[:, None, :] - 2 * grams).reshape(len(table), -1)
    typical = np.abs(distances).sum(axis=1) / max(distances.shape[1], 1) + np.finfo(float).tiny
    softness = _HARD_MARGIN / (_HARD_MARGIN + table[:, 0] * typical)
    return np.column_stack([distances / typical[:, None], softness])


class WarmStarts:
    """Each particle's latest solution on each fold.

    During a step, fits read only what earlier steps kept, so their order does not matter.
    """

    def __init__(self, problems: Sequence[Problem], particles: int) -> None:
        self.shapes = [(len(problem.weights) - 1, len(problem.dots)) for problem in problems]
        self.enabled = particles * sum(k * n for k, n in self.shapes) <= _MOST_KEPT
        self.kept = [np.zeros((particles * self.enabled, *shape)) for shape in self.shapes]
        self.pending: list[tuple[int, Ints, Floats]] = []
        self.current: Floats = np.empty((0, 0))
        self.kept_signatures: Floats = np.empty((0, 0, 0))  # folds x particles x features

    def advance(self, current: Floats) -> None:
        """Starts a step whose particles have these signatures."""
        if not self.kept_signatures.size:
            self.kept_signatures = np.tile(current, (len(self.kept), 1, 1))
        for fold, particles, coefficients in self.pending:
            self.kept[fold][particles] = coefficients
            self.kept_signatures[fold, particles] = self.current[particles]
        self.pending, self.current = [], current

    def nearest(self, fold: int, particles: Ints) -> Floats:
        """A new array of coefficients for these particles to start from."""
        if not self.enabled:
            return np.zeros((len(particles), *self.shapes[fold]))
        return self.kept[fold][_closest(self.current[particles], self.kept_signatures[fold])]

    def keep(self, fold: int, particles: Ints, coefficients: Floats) -> None:
        if self.enabled:
            self.pending.append((fold, particles, coefficients))


@entry
def _closest(points: Floats, candidates: Floats) -> Ints:
    out = np.zeros(len(points), np.int64)
    for p in range(len(points)):
        least = np.inf
        for c in range(len(candidates)):
            distance = 0.0
            for t in range(points.shape[1]):
                distance += (points[p, t] - candidates[c, t]) ** 2
            if distance < least:
                out[p], least = c, distance
    return out

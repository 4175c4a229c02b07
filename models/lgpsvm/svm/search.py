"""Tunes the SVM: scores the swarm's particles on cross-validation folds, on threads."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.svm import compiled, pairs
from lgpsvm.svm.fitness import Fitness, error_rates, from_loss, smooth_losses
from lgpsvm.svm.layout import Problem, Workspace
from lgpsvm.svm.space import Parameters, Space
from lgpsvm.svm.swarm import optimise
from lgpsvm.svm.warm import WarmStarts, signatures
from lgpsvm.svm.workspace import pose, workspace

# Work is counted in cells: those of a fit's kernel matrix and of its decisions.
_MOST_CELLS_PER_CALL = 4_000_000  # bounds memory, and the wait for the next report of progress
_LEAST_CELLS_PER_CALL = 120_000  # below this, sharing work between threads costs what it saves
_PROBES = 4  # samples on which warm starts compare kernels

_Decide = Callable[[int, Ints], Floats]
"""From a fold's number and some particles, their machines' decisions on its test samples."""


class Fold(NamedTuple):
    """One split, with everything computed that no particle changes."""

    problem: Problem
    test_classes: Ints
    probes: Floats
    """A few training samples' scores, on which warm starts compare kernels. May be none."""

    @classmethod
    def of_scores(
        cls, train: Floats, classes: Ints, test: Floats, test_classes: Ints, n_classes: int
    ) -> Self:
        if len(classes) != len(train) or len(test_classes) != len(test):
            raise ValueError("each sample needs one of the classes")
        if len(np.bincount(test_classes)) > n_classes:
            raise ValueError("each test sample needs one of the classes")
        probes = np.array(train[:: len(train) // _PROBES + 1], dtype=np.float64, order="C")
        problem = pose(np.vstack([train, test]), classes, n_classes)
        return cls(problem, np.array(test_classes, dtype=np.int64), probes)

    @property
    def n_classes(self) -> int:
        return len(self.problem.weights)


def search(
    folds: Sequence[Fold],
    space: Space,
    *,
    fitness: Fitness,
    particles: int,
    iterations: int,
    rng: np.random.Generator,
    threads: int = 1,
    starts: Sequence[Parameters] = (),
    patience: int | None = None,
    caution: Floats | float = 0.0,
    progress: Callable[[float], None] | None = None,
) -> tuple[Parameters, list[float]]:
    """The best parameters found, and the best fitness after each step of the swarm.

    `starts` place the first particles, and a move from the first costs `caution` times its square
    in the unit cube. The search ends early at a perfect score, or after `patience` steps without a
    worthwhile gain. `progress` is called on this thread with the share done, and may raise to
    stop. The result does not depend on `threads`.
    """

    def report(steps: float) -> None:
        if progress:
            progress(steps / iterations)

    first = np.array([space.position(each) for each in starts]) if starts else None
    with ThreadPoolExecutor(threads) as pool:  # starts no thread until it is given work
        scorer = _Scorer(folds, space, fitness, particles, pool, threads, report)

        def score(positions: Floats, to_beat: Floats) -> Floats:
            cost = 0 if first is None else (caution * (positions - first[0]) ** 2).sum(axis=1)
            return scorer(positions, to_beat + cost) - cost

        best, history = optimise(
            score,
            space.dimensions,
            particles=particles,
            iterations=iterations,
            rng=rng,
            starts=first,
            patience=patience,
        )
    return space.parameters(best), history


class _Scorer:
    """The swarm's `Score`. Within a step no particle depends on another, so any thread will do."""

    def __init__(
        self,
        folds: Sequence[Fold],
        space: Space,
        fitness: Fitness,
        particles: int,
        pool: ThreadPoolExecutor,
        threads: int,
        report: Callable[[float], None],
    ) -> None:
        self.folds, self.space, self.pool, self.report = folds, space, pool, report
        self.fitness: Fitness = fitness
        self.kind = compiled.KERNELS.index(space.kernel)
        self.test_classes = np.concatenate([fold.test_classes for fold in folds])
        self.tested_folds = sum(len(fold.test_classes) > 0 for fold in folds)
        self.order = list(range(len(folds)))
        self.steps = 0

        cells = max(
            fold.problem.dots[0].size + math.comb(fold.n_classes, 2) * len(fold.test_classes)
            for fold in folds
        )
        self.batches = _batches(particles, max(cells, 1), threads)
        problems = [fold.problem for fold in folds]
        self.warm = WarmStarts(problems, particles)
        self.workspaces = [workspace(problems) for _ in self.batches[:threads]]

    def __call__(self, positions: Floats, to_beat: Floats) -> Floats:
        table = self.space.table(positions)
        probes = self.folds[0].probes
        self.warm.advance(signatures(self.kind, table, probes) if len(probes) else positions)
        loss = np.zeros((len(positions), len(self.folds)))
        waiting = deque(self.batches)
        own, *others = self.workspaces

        def drain(work: Workspace) -> None:
            def decide(index: int, live: Ints) -> Floats:
                if work is own:
                    self.report(self.steps + 1 - (len(waiting) + 1) / len(self.batches))
                fold, coefficients = self.folds[index], self.warm.nearest(index, live)
                _, found = compiled.fit(fold.problem, self.kind, table[live], work, coefficients)
                self.warm.keep(index, live, coefficients)
                return found

            while (batch := _take(waiting)) is not None:
                if self.fitness == "accuracy":
                    self._count_errors(decide, batch, to_beat, loss)
                else:
                    loss[batch, 0] = self._smooth_losses(decide, batch)

        helpers = [self.pool.submit(drain, work) for work in others]
        try:
            drain(own)
        finally:
            waiting.clear()
        for helper in helpers:
            helper.result()
        if self.steps == 0 and self.fitness == "accuracy":
            # The hardest fold first drops particles soonest.
            self.order = np.argsort(-np.quantile(loss, 0.25, axis=0), kind="stable").tolist()
        self.steps += 1
        self.report(self.steps)
        return from_loss(loss.sum(axis=1))

    def _count_errors(self, decide: _Decide, live: Ints, to_beat: Floats, loss: Floats) -> None:
        """Fills in each fold's part of the loss, until a particle cannot beat its own best."""
        for index in self.order:
            fold = self.folds[index]
            rates = error_rates(decide(index, live), fold.test_classes, fold.n_classes)
            loss[live, index] = rates / self.tested_folds
            live = live[from_loss(loss[live].sum(axis=1)) > to_beat[live]]
            if not len(live):
                break

    def _smooth_losses(self, decide: _Decide, batch: Ints) -> Floats:
        toward = [
            pairs.toward_own(decide(index, batch), fold.n_classes, fold.test_classes)
            for index, fold in enumerate(self.folds)
        ]
        return smooth_losses(np.concatenate(toward, axis=1), self.test_classes)


def _batches(particles: int, cells: int, threads: int) -> list[Ints]:
    """Groups of particles to score in one call. They shrink, so that threads finish together."""
    least, most = math.ceil(_LEAST_CELLS_PER_CALL / cells), math.ceil(_MOST_CELLS_PER_CALL / cells)
    batches: list[Ints] = []
    rest = np.arange(particles)
    while len(rest):
        size = min(max(len(rest) // (2 * threads - 1), least), most)
        size = len(rest) if len(rest) < size + least else size
        batches.append(rest[:size])
        rest = rest[size:]
    return batches


def _take(waiting: deque[Ints]) -> Ints | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None

"""Tunes the SVM: a particle swarm over cross-validation folds."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.svm import compiled
from lgpsvm.svm.machine import pose, vote
from lgpsvm.svm.space import Parameters, Space
from lgpsvm.svm.swarm import fly


class Fold:
    def __init__(
        self,
        train_scores: Floats,
        train_classes: Ints,
        test_scores: Floats,
        test_classes: Ints,
        n_classes: int,
        class_weights: Floats | None = None,
    ) -> None:
        self.problem, _ = pose(train_scores, train_classes, test_scores, n_classes, class_weights)
        self.test_classes, self.n_classes = test_classes, n_classes

    def decide(self, parameters: Parameters) -> Floats:
        start = np.zeros((1, self.n_classes - 1, len(self.problem.dots)))
        return compiled.fit(
            self.problem, parameters.kernel, parameters.row()[None], np.arange(1), start
        )[1][0].T


def search(
    folds: Sequence[Fold],
    space: Space,
    *,
    fitness: Literal["accuracy", "smooth"],
    particles: int,
    iterations: int,
    rng: np.random.Generator,
    threads: int = 1,
    start: Parameters | None = None,
    patience: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> tuple[Parameters, list[float]]:
    k = folds[0].n_classes
    warm = [np.zeros((particles, k - 1, len(f.problem.dots))) for f in folds]
    counts = np.bincount(np.concatenate([f.test_classes for f in folds]), minlength=k)
    first, second = np.triu_indices(k, 1)
    steps = []

    def score(positions, own):
        table = space.table(positions)
        loss = np.zeros(particles)
        for fold, state in zip(folds, warm):
            live = np.flatnonzero(np.round(1 - loss, 12) > own)
            d = compiled.fit(fold.problem, space.kernel, table, live, state)[1].transpose(0, 2, 1)
            y = fold.test_classes
            if fitness == "accuracy":
                loss[live] += (vote(d, k) != y).mean(axis=1) / len(folds)
            else:
                m = np.where(
                    y[:, None] == first, d, np.where(y[:, None] == second, -d, np.inf)
                ).min(axis=2)
                loss[live] += (0.5 - 0.5 * np.tanh(2 * m)) @ (
                    1 / counts[y] / np.count_nonzero(counts)
                )
        steps.append(1)
        if progress:
            progress(len(steps) / iterations)
        return np.round(1 - loss, 12)

    best, history = fly(
        score,
        space.dimensions,
        particles=particles,
        iterations=iterations,
        rng=rng,
        start=None if start is None else space.position(start),
        patience=patience,
    )
    return space.parameters(best), history

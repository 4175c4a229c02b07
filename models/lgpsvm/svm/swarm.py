"""Particle swarm optimisation in the unit cube, with the paper's settings."""

from collections.abc import Callable

import numpy as np

from lgpsvm.arrays import Floats

INERTIA = 1.0
ATTRACTION = 2.0  # towards the particle's own best, and towards the swarm's
SPEED_LIMIT = 0.2  # without one, an inertia of 1 diverges
PERFECT = 1.0
WORTHWHILE_GAIN = 1e-3

Score = Callable[[Floats, Floats], Floats]
"""From positions and each particle's own best fitness, the fitness at each position.

For a particle that does not beat its own best, any value that does not beat it will do.
"""


def optimise(
    score: Score,
    dimensions: int,
    *,
    particles: int,
    iterations: int,
    rng: np.random.Generator,
    starts: Floats | None = None,
    patience: int | None = None,
) -> tuple[Floats, list[float]]:
    """The best position found, and the best fitness after each step.

    The first particles begin at the rows of `starts`, and the rest anywhere.
    """
    positions = rng.random((particles, dimensions))
    velocities = rng.uniform(-SPEED_LIMIT, SPEED_LIMIT, positions.shape)
    if starts is not None:
        positions[: len(starts)] = starts[:particles]
    own_best, own_fitness = positions.copy(), np.full(particles, -np.inf)
    leader = 0
    history: list[float] = []
    for _ in range(iterations):
        fitness = score(positions, own_fitness)
        improved = fitness > own_fitness
        own_best[improved], own_fitness[improved] = positions[improved], fitness[improved]
        if own_fitness.max() > own_fitness[leader]:
            leader = int(own_fitness.argmax())
        history.append(float(own_fitness[leader]))
        if history[-1] >= PERFECT or _stalled(history, patience):
            break
        own_pull, swarm_pull = ATTRACTION * rng.random((2, particles, dimensions))
        velocities *= INERTIA
        velocities += own_pull * (own_best - positions) + swarm_pull * (
            own_best[leader] - positions
        )
        velocities = velocities.clip(-SPEED_LIMIT, SPEED_LIMIT)
        positions = (positions + velocities).clip(0, 1)
    return own_best[leader], history


def _stalled(history: list[float], patience: int | None) -> bool:
    if patience is None or len(history) <= patience:
        return False
    return history[-1] - history[-1 - patience] <= WORTHWHILE_GAIN

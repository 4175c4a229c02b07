"""Small simulated cohorts with known markers."""

import numpy as np

import lgpsvm

MARKERS = 8


def cohort(sizes=(14, 12, 10), genes=200, effect=3.0, seed=0):
    """Raw intensities. Class c is raised in genes c * MARKERS to (c + 1) * MARKERS.

    Cohorts with different seeds come from one population.
    """
    classes = np.repeat(np.arange(len(sizes)), sizes)
    levels = np.random.default_rng(99).normal(7, 2, genes)
    levels[: len(sizes) * MARKERS] = 7
    logs = levels + np.random.default_rng(seed).normal(0, 0.6, (len(classes), genes))
    logs += effect * (np.arange(genes) // MARKERS == classes[:, None])
    return lgpsvm.Dataset(
        2**logs,
        [f"s{row}" for row in range(len(classes))],
        [f"G{gene}" for gene in range(genes)],
        ["ABCDEFGH"[c] for c in classes],
    )


def rows(dataset, chosen):
    return dataset.take(chosen)


def train(dataset, **options):
    """With a swarm small enough for a test."""
    return lgpsvm.train(dataset, **{"particles": 6, "iterations": 3, **options})

"""One simulated disease, as a study and another lab measure it."""

import numpy as np

import lgpsvm

GENES = [f"G{gene}" for gene in range(300)]
LEVELS = np.random.default_rng(1).normal(8, 2, 300)
EFFECTS = np.random.default_rng(2).normal(0, 1.2, (3, 300)) * (np.arange(300) < 90)


def study(sizes=(20, 20, 20), seed=0, effects=EFFECTS):
    """Logged values. Classes A, B and C differ in the first 90 genes."""
    classes = np.repeat(np.arange(len(sizes)), sizes)
    values = (
        LEVELS + effects[classes] + np.random.default_rng(seed).normal(0, 0.7, (sum(sizes), 300))
    )
    samples = [f"s{seed}-{row}" for row in range(len(classes))]
    return lgpsvm.Dataset(values, samples, GENES, ["ABC"[c] for c in classes])


def lab(sizes=(20, 20, 20), seed=5, effects=EFFECTS):
    """Another platform: it halves the effects, moves every gene, and leans toward class A."""
    own = study(sizes, seed, effects / 2)
    offsets = np.random.default_rng(3).normal(0, 1, 300) + 0.5 * EFFECTS[0]
    return own.changed(values=own.values + offsets)


def of_genes(dataset, columns):
    return dataset.changed(values=dataset.values[:, columns], genes=[GENES[c] for c in columns])

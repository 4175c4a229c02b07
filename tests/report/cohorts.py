"""Small simulated cohorts for the report's and the page's tests."""

import csv

import numpy as np

from lgpsvm.dataset import Dataset

AWKWARD = ["<script>alert(1)</script>", "=1+1", "Müller 腫瘍", r"$\nosuch{$", '"><img src=x>']


def cohort(sizes, *, genes=60, signal=1.5, names=(), seed=0):
    """Log-like values with four marker genes a class. `names` go to some samples and genes."""
    rng = np.random.default_rng(seed)
    labels = [name for name, size in sizes.items() for _ in range(size)]
    codes = np.repeat(np.arange(len(sizes)), list(sizes.values()))
    markers = np.arange(genes) // 4 == codes[:, None]
    levels = np.random.default_rng(0).normal(8, 2, genes)
    values = levels + rng.normal(0, 0.7, markers.shape) + signal * markers
    return Dataset(
        values.round(3),
        samples=[*names, *(f"s{k}" for k in range(len(names), len(labels)))],
        # Not the first genes: plain words next to the labels are read as clinical columns.
        genes=[dict(enumerate(names, 12)).get(k, f"g{k}") for k in range(genes)],
        labels=labels,
    )


def save(dataset, path, **columns):
    """Writes `sample`, then `columns` (by default the labels), then the genes."""
    columns = columns or {"label": dataset.labels}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["sample", *columns, *dataset.genes])
        for *text, values in zip(dataset.samples, *columns.values(), dataset.values, strict=True):
            writer.writerow([*text, *values])
    return path

"""JSON samples become a `Dataset`."""

import numpy as np

from lgpsvm.data.dataset import Dataset
from lgpsvm.errors import DataError
from lgpsvm.limits import DEFAULT_LIMITS


def dataset_from_records(genes, samples, *, known_genes=None, labelled, limits=DEFAULT_LIMITS):
    if not samples:
        raise DataError("There are no samples.")
    if genes is None and isinstance(samples[0].values, dict):
        genes = list(dict.fromkeys(g for s in samples for g in s.values))
    genes = known_genes if genes is None else genes
    rows = [
        [s.values.get(g) for g in genes] if isinstance(s.values, dict) else s.values
        for s in samples
    ]
    if genes is None or any(len(row) != len(genes) for row in rows):
        raise DataError("Each sample needs one value for each gene.")
    labels = [s.label for s in samples]
    groups = [s.group for s in samples]
    return Dataset(
        np.array(rows, dtype=float),
        [s.id or f"sample_{i}" for i, s in enumerate(samples, 1)],
        genes,
        labels if labelled is not False and all(labels) else None,
        groups if all(groups) else None,
    )

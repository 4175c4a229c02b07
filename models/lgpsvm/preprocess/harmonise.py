"""Batches and studies: each one's offset in every gene, told apart from the classes' effects."""

from typing import NamedTuple, Self

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.preprocess.weights import GeneStats, inverse

_ROUNDS = 12


class BatchEffects(NamedTuple):
    batches: Ints
    """The numbers of the batches that the training rows come from."""
    offsets: Floats
    """Those batches x genes."""
    presence: Floats
    """The share of them that measured each gene."""
    disagreement: Floats
    """For each gene, the variance of a class's mean that comes of batches disagreeing on it."""
    own_parts: Floats
    """For each batch, how much further off a sample would be if the offsets had not seen it."""

    @classmethod
    def fit(cls, values: Floats, rows: Ints, classes: Ints, batches: Ints) -> Self:
        """Least squares for value = class mean + batch offset, by turns.

        The classes go first, so a difference that could be either stays with them.
        """
        own_batches, batch = np.unique(batches[rows], return_inverse=True)
        n_classes = int(classes.max()) + 1
        cells, cell = np.unique(batch * n_classes + classes[rows], return_inverse=True)
        of_row = np.zeros(len(classes), np.int64)
        of_row[rows] = cell
        stats = GeneStats.of(values, rows, of_row, len(cells))
        counts, cell_class, cell_batch = stats.counts, cells % n_classes, cells // n_classes
        in_class, in_batch = np.eye(n_classes)[cell_class].T, np.eye(batch.max() + 1)[cell_batch].T
        per_class, per_batch = inverse(in_class @ counts), inverse(in_batch @ counts)

        offsets = np.zeros_like(per_batch)
        for _ in range(_ROUNDS):
            means = in_class @ (counts * (stats.means - offsets[cell_batch])) * per_class
            offsets = in_batch @ (counts * (stats.means - means[cell_class])) * per_batch
        misfits = (counts > 0) * (stats.means - means[cell_class] - offsets[cell_batch])
        measuring = np.count_nonzero(per_batch, axis=0)
        disagreement = (misfits**2).sum(axis=0) / n_classes / np.maximum(measuring - 1, 1) ** 2

        # James and Stein: a small batch's offsets are mostly its samples' own noise.
        trust = np.maximum(1 - per_batch @ stats.within * inverse((offsets**2).sum(axis=1)), 0)
        offsets = (offsets * trust[:, None]).astype(np.float32)
        own_parts = trust / np.maximum(np.bincount(batch) - trust, 1)
        return cls(own_batches, offsets, measuring / len(offsets), disagreement, own_parts)

    @property
    def core(self) -> Mask:
        """The genes that all batches measured or, failing that, the most."""
        core: Mask = self.presence == self.presence.max()
        return core


def without_batch(values: Floats, offsets: Floats, centre: Floats, counted: Mask) -> Floats:
    """Takes from each sample the offsets of the batch that is nearest in the `counted` genes.

    A new sample does not say which batch it is from, so held-out ones are treated alike.
    """
    known = ((values == values) & counted).astype(np.float32)
    deviations = (np.nan_to_num(values - centre) * known).astype(np.float32)
    # einsum, unlike BLAS, gives a row the same bits whatever is sent with it.
    distances = np.einsum("ig,bg->ib", known, offsets * offsets)
    distances -= 2 * np.einsum("ig,bg->ib", deviations, offsets)
    corrected: Floats = values - offsets[distances.argmin(axis=1)]
    return corrected

"""Nearest shrunken centroids (Tibshirani et al. 2002), with equal class priors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask

_KEPT = 4.0 ** -np.arange(6)
"""The settings to choose from: the share of the genes that survives shrinking."""
_FEWEST_GENES = 4


@dataclass(frozen=True)
class ShrunkenCentroids:
    """The sums of each block of rows, from which a model of any set of blocks follows."""

    blocks: list[Floats]
    """Each block's samples x genes, shifted by a constant for each gene, with 0 where missing."""
    known: list[Mask] | None
    """Where the blocks have values. None if they all do."""
    sums: Floats
    """Blocks x classes x genes."""
    counts: Floats
    """Blocks x classes x genes, or x 1 where no value is missing."""
    squares: Floats
    """Blocks x genes."""

    @classmethod
    def of(cls, values: Floats, classes: Ints, n_classes: int, blocks: list[Ints]) -> Self:
        # The shift changes no result. It keeps the sums of squares accurate in single precision.
        shift = np.nan_to_num(np.fmax.reduce(values[:8], axis=0))
        parts = [values[rows].astype(np.float32, copy=False) for rows in blocks]
        for part in parts:
            part -= shift
        members = [np.eye(n_classes, dtype=np.float32)[:, classes[rows]] for rows in blocks]
        known, counts = None, np.array([each.sum(axis=1, keepdims=True) for each in members])
        squares = np.array([np.einsum("ij,ij->j", part, part) for part in parts])
        if np.isnan(squares).any():
            known = [~np.isnan(part) for part in parts]
            parts = [np.nan_to_num(part, copy=False) for part in parts]
            counts = np.array([each @ mask for each, mask in zip(members, known, strict=True)])
            squares = np.array([np.einsum("ij,ij->j", part, part) for part in parts])
        sums = np.array([each @ part for each, part in zip(members, parts, strict=True)])
        return cls(parts, known, sums, counts, squares)

    def scores(self, tested: tuple[int, ...], setting: int | None = None) -> Floats:
        """Settings x classes x the samples of the `tested` blocks, by a model of the others.

        It tries every setting, unless given the number of one.
        """
        kept = _KEPT if setting is None else _KEPT[[setting]]
        mean, spread, error, contrasts, absent = self._fit(tested)
        strength, inverse = np.abs(contrasts).max(axis=0), 1 / spread
        ordered = np.append(np.sort(strength)[::-1], np.float32(0))
        counts = np.maximum(kept * len(strength), min(_FEWEST_GENES, len(strength))).astype(int)

        scores = []
        for threshold in ordered[counts]:
            # A gene that has been shrunk away costs nothing.
            genes = np.flatnonzero(strength > threshold) if threshold else slice(None)
            own = np.ascontiguousarray(contrasts[:, genes])
            shrunk = own - own.clip(-threshold, threshold)
            shrunk *= error if self.known is None else error[:, genes]
            lengths, weights = np.vecdot(shrunk, shrunk), shrunk * inverse[genes]
            sums = [self._weighted(block, genes, weights, mean[genes]) for block in tested]
            scores.append(np.hstack(sums) - lengths[:, None] / 2)
        found = np.array(scores)
        found[:, absent] = -1e30
        return found

    def _weighted(self, block: int, genes: Ints | slice, weights: Floats, mean: Floats) -> Floats:
        """Classes x samples: the weighted sums of the values that are there, less their means."""
        sums: Floats = weights @ self.blocks[block][:, genes].T
        if self.known is None:
            return sums - (weights @ mean)[:, None]
        return sums - (weights * mean) @ self.known[block][:, genes].T

    def _fit(self, tested: tuple[int, ...]) -> tuple[Floats, Floats, Floats, Floats, Mask]:
        """Each gene's mean and spread, each class's standard error and t, and absent classes."""
        used = np.array([block not in tested for block in range(len(self.blocks))], np.float32)
        sums, counts = (
            (used @ each.reshape(len(used), -1)).reshape(each.shape[1:])
            for each in (self.sums, self.counts)
        )
        present, total = counts > 0, np.maximum(counts.sum(axis=0), 1)
        centroids, mean = sums / np.maximum(counts, 1), sums.sum(axis=0) / total
        within = np.maximum(used @ self.squares - np.einsum("ij,ij->j", centroids, sums), 0)
        spread = np.sqrt(within / np.maximum(total - present.sum(axis=0, dtype=np.float32), 1))
        spread += np.sort(spread)[len(spread) // 2] or spread.mean() or 1
        error = np.sqrt(np.maximum(1 / np.maximum(counts, 1) - 1 / total, np.float32(1e-9)))
        contrasts = (centroids - mean) / spread * (present / error)
        return mean, spread, error, contrasts, present.sum(axis=1) == 0

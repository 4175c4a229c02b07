"""Recognises a model's own training samples, which cannot test it."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Mask
from lgpsvm.card import Overview
from lgpsvm.dataset import Dataset
from lgpsvm.genes.matching import GeneIndex

_GENES = 64
_GENES_FOR_RANKS = 32  # with fewer, different samples often have nearly the same order
_CELLS_AT_ONCE = 1 << 22
# A copy lies this much nearer to its training sample than the fifth nearest one does.
_NEIGHBOUR, _NEARER = 5, 0.15
_BY_CHANCE = 1e-5  # about how often an unrelated sample may lie that near, when genes are few
_SAME_PLACE = 0.02  # of the spread of a format 1 model's first two components


@dataclass(frozen=True)
class Signatures:
    """Each training sample's values in a few genes."""

    genes: list[str]
    values: Floats
    """Samples x those genes, with NaN where one is missing."""

    @classmethod
    def of(cls, values: Floats, names: list[str]) -> Self:
        """`values` is the training samples x the genes `names`, as they were read."""
        candidates = np.arange(0, values.shape[1], values.shape[1] // (8 * _GENES) + 1)
        some = np.sort(values[:: len(values) // 100 + 1, candidates], axis=0)
        # The genes with the most distinct values are seldom missing, zero or clipped.
        distinct = np.count_nonzero(some[1:] > some[:-1], axis=0)
        genes = np.sort(candidates[np.argsort(-distinct, kind="stable")[:_GENES]])
        return cls([names[g] for g in genes], np.clip(values[:, genes], -1e30, 1e30).astype("f4"))

    def recognise(self, dataset: Dataset) -> Mask:
        """Which of these samples were trained on.

        Their ids play no part, and they may have been rounded. With enough genes, they may also
        have been logged or scaled.
        """
        new = GeneIndex(self.genes).find(dataset.genes).aligned(dataset.values)
        new = new.clip(-1e30, 1e30).astype(np.float32)
        seen = np.zeros(len(new), bool)
        patterns, pattern = np.unique(np.isnan(new), axis=0, return_inverse=True)
        for number, absent in enumerate(patterns):
            if not absent.all():
                rows = pattern == number
                seen[rows] = _has_copy(new[rows][:, ~absent], self.values[:, ~absent])
        return seen


def recognise_format1(
    values: Floats, samples: list[str], hashes: list[str], overview: Overview | None, plane: Floats
) -> Mask:
    """A format 1 model has no signatures. It knows its samples by hashes of their exact values,
    or else by their ids together with their place in its first two components.

    `plane` is the new samples' scores in those components.
    """
    own = set(hashes)
    seen = np.array([each in own for each in fingerprints(values)])
    if overview is not None:
        rows = {sample: row for row, sample in enumerate(overview.samples)}
        row = np.array([rows.get(sample, -1) for sample in samples])
        stored = overview.scores[:, : plane.shape[1]]
        distance = np.linalg.norm(plane - stored[row], axis=1)
        seen |= (row >= 0) & (distance < _SAME_PLACE * np.linalg.norm(stored.std(axis=0)))
    return seen


def fingerprints(values: Floats) -> list[str]:
    """The short hash of each sample that format 1 stored."""
    some = np.nan_to_num(values[:, :: values.shape[1] // 1000 + 1]).astype("<f8")
    return [hashlib.sha256(row.tobytes()).hexdigest()[:16] for row in some]


def _has_copy(new: Floats, own: Floats) -> Mask:
    # Many samples share a gene's floor or ceiling, so agreeing there is no evidence.
    ends = np.fmin.reduce(own, axis=0), np.fmax.reduce(own, axis=0)
    telling = np.count_nonzero((new != ends[0]) & (new != ends[1]), axis=1)
    nearer = np.minimum(_NEARER, _BY_CHANCE ** (1 / np.maximum(telling, 1)))
    new, own = _profiles(new), _profiles(own)
    neighbour, norms = min(_NEIGHBOUR, len(own)) - 1, (own**2).sum(axis=1)
    nearest, fifth = [], []
    for part in np.array_split(new, len(new) * len(own) // _CELLS_AT_ONCE + 1):
        squares = np.maximum((part**2).sum(axis=1)[:, None] + norms - 2 * part @ own.T, 0)
        nearest.append(squares.min(axis=1))
        fifth.append(np.partition(squares, neighbour, axis=1)[:, neighbour].copy())
    found: Mask = np.concatenate(nearest) < nearer**2 * np.concatenate(fifth) - 1e-12
    return found


def _profiles(values: Floats) -> Floats:
    if values.shape[1] < _GENES_FOR_RANKS:
        return np.arcsinh(np.nan_to_num(values), dtype=np.float64)
    return values.argsort(axis=1, kind="stable").argsort(axis=1).astype(np.float64)

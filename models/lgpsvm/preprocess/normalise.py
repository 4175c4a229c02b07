"""The per-sample step. A sample's normalised values never depend on any other sample sent."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from lgpsvm import jit
from lgpsvm.arrays import Floats, Ints, doubles

Kind = Literal["ranks", "depth_log", "panel_log", "centred", "log", "none"]

DESCRIPTIONS: dict[Kind, str] = {
    "ranks": "each sample's values were replaced by Gumbel scores of their ranks",
    "depth_log": "each sample was scaled to a common depth and log-transformed (asinh)",
    "panel_log": "each sample was scaled to a common depth and log-transformed (asinh)",
    "centred": "each sample's mean was subtracted from its values",
    "log": "values were log-transformed (asinh)",
    "none": "values were used as given",
}

# asinh is linear below the mean over this, where noise rules. A panel's markers raise its mean.
_COMMON_DEPTHS = {"depth_log": 30.0, "panel_log": 8.0}
_LARGEST = 1e30  # keeps any input inside float32
LARGEST_LOG = 45.0  # no logged assay, nor a qPCR cycle, goes this high
GENES_FOR_RANKS = 15  # with fewer, ranks are too coarse to rely on
_MAGNITUDE = 2**63 - 1  # a double's bits, less its sign
_CELLS_AT_ONCE = 1 << 16


def is_unlogged(values: Floats) -> bool:
    """Intensities, counts and ratios have a long right tail, which a log removes.

    It is judged on the typical sample, so that no odd one decides.
    """
    ordered = np.sort(values, axis=1)
    known = np.count_nonzero(ordered == ordered, axis=1) - 1
    places = np.rint(known[:, None] * [0.01, 0.5, 0.99]).astype(np.int64)
    low, middle, high = np.take_along_axis(ordered, places, axis=1)[known >= 0].T
    if not len(low):
        return False
    low, middle, high = np.median(low), np.median(middle), np.quantile(high, 0.75, method="lower")
    has_tail = high > 4 * middle and high - middle > 3 * (middle - low)
    return bool(middle >= 0 and (has_tail or high > LARGEST_LOG))


def normalise(values: Floats, kind: Kind, typical: "Normaliser | None" = None) -> Floats:
    """Samples x genes, with NaN kept. `typical` corrects for which genes are missing."""
    if kind == "none":
        return values
    if kind == "centred":
        usual = typical.profile if typical else 0
        present = np.maximum(np.count_nonzero(values == values, axis=1), 1)
        centred: Floats = values - (np.nansum(values - usual, axis=1) / present)[:, None]
        return centred
    out = np.empty(values.shape, np.float32)
    step = _CELLS_AT_ONCE // values.shape[1] + 1
    for start in range(0, len(values), step):
        part, target = values[start : start + step], out[start : start + step]
        if kind == "ranks":
            _rank(part, typical.genes_by_rank if typical else np.arange(0), target)
            continue
        if kind in _COMMON_DEPTHS:
            part = part * (_COMMON_DEPTHS[kind] / _depth(part, typical))[:, None]
        np.arcsinh(np.clip(part, -_LARGEST, _LARGEST).astype(np.float32), out=target)
    return out


@dataclass(frozen=True)
class Normaliser:
    """A kind of normalisation, frozen with what it needs for samples that lack genes."""

    kind: Kind
    profile: Floats
    """Each gene's mean normalised value in training."""
    fills_gaps: bool = True
    """False for cohorts with different genes, whose samples were each ranked among their own."""

    def apply(self, values: Floats) -> Floats:
        return normalise(values, self.kind, self if self.fills_gaps else None)

    @cached_property
    def genes_by_rank(self) -> Ints:
        return np.argsort(self.profile, kind="stable")


def _depth(values: Floats, typical: Normaliser | None) -> Floats:
    """Each sample's mean magnitude, had all its genes been measured."""
    present = ~np.isnan(values)
    usual = np.abs(np.sinh(typical.profile)) + 1e-9 if typical else np.ones(values.shape[1])
    share = (present * usual).sum(axis=1) / usual.sum()
    depth = np.nansum(np.abs(values), axis=1) / np.maximum(share * values.shape[1], 1e-30)
    return np.where(depth > 1 / _LARGEST, depth, 1.0)


@lru_cache(maxsize=16)
def _gumbel_scores(n_genes: int) -> Floats:
    """Shaped like logged expression: the top genes spread out, the noisy bottom ones close."""
    scores: Floats = -np.log(-np.log((np.arange(n_genes) + 0.5) / n_genes))
    return scores


def _rank(values: Floats, genes_by_rank: Ints, out: Floats) -> None:
    """Sorting integers with the gene in their low bits is three times as fast as an argsort."""
    values, gene_bits = doubles(values), (1 << values.shape[1].bit_length()) - 1
    scores, keys = _gumbel_scores(values.shape[1]), _keys(values, gene_bits)
    keys.sort(axis=1)
    if not _score_ranks(values, keys, gene_bits, scores, genes_by_rank, out):
        _score_ranks(values, np.argsort(values, axis=1), gene_bits, scores, genes_by_rank, out)


@jit.entry
def _keys(values: Floats, gene_bits: int) -> Ints:
    """Integers in the values' order, but for the low bits. Missing values come last."""
    keys = values.copy().view(np.int64)
    for sample in range(len(values)):
        row, bits = values[sample], keys[sample]
        for gene in range(len(row)):
            key = bits[gene] if row[gene] >= 0 else ~bits[gene]
            key = key & _MAGNITUDE if row[gene] >= 0 else key | ~_MAGNITUDE
            bits[gene] = (key if row[gene] == row[gene] else _MAGNITUDE) & ~gene_bits | gene
    return keys


@jit.entry
def _score_ranks(
    values: Floats, keys: Ints, gene_bits: int, scores: Floats, genes_by_rank: Ints, out: Floats
) -> bool:
    """Gives the r-th smallest value the r-th score, and tied values the mean of theirs.

    Missing genes take with them the scores that they usually have, so the rest do not slide when,
    say, the lowly expressed genes were filtered out. Gives up, with False, on values that the
    sorted `keys` were too coarse to put in order.
    """
    n_genes = len(scores)
    kept = np.empty(n_genes)
    for sample in range(len(values)):
        row, order, target = values[sample], keys[sample], out[sample]
        present = n_genes
        while present and np.isnan(row[order[present - 1] & gene_bits]):
            present -= 1
            target[order[present] & gene_bits] = np.nan
        own = scores if present == n_genes else kept
        if present < n_genes and len(genes_by_rank):
            place = 0
            for rank in range(n_genes):
                if not np.isnan(row[genes_by_rank[rank]]):
                    kept[place] = scores[rank]
                    place += 1
        elif present < n_genes:
            for place in range(present):
                kept[place] = scores[int((place + 0.5) * n_genes / present)]
        first, total = 0, 0.0
        for place in range(present):
            total += own[place]
            if place + 1 < present and order[place] | gene_bits == order[place + 1] | gene_bits:
                value, following = row[order[place] & gene_bits], row[order[place + 1] & gene_bits]
                if value > following:
                    return False
                if value == following:
                    continue
            score = total / (place + 1 - first) if place > first else total
            for tied in range(first, place + 1):
                target[order[tied] & gene_bits] = score
            first, total = place + 1, 0.0
    return True

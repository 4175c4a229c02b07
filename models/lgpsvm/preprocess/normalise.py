"""The per-sample step. A sample's normalised values never depend on any other sample sent."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lgpsvm import jit
from lgpsvm.algebra import median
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
_GENE, _DIGITS, _MOVES = 2**32 - 1, 2**11, 4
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
    low, middle, high = median(low), median(middle), np.sort(high)[(len(high) - 1) * 3 // 4]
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
def _gumbel_totals(n_genes: int) -> Floats:
    """The sum of the scores below each rank. Scores are shaped like logged expression: the top
    genes spread out, the noisy bottom ones close.
    """
    return np.append(0, np.cumsum(-np.log(-np.log((np.arange(n_genes) + 0.5) / n_genes))))


def _rank(values: Floats, genes_by_rank: Ints, out: Floats) -> None:
    values, totals = doubles(values), _gumbel_totals(values.shape[1])
    keys, spare = np.empty(values.shape, np.int64), np.empty(values.shape[1], np.int64)
    room = np.empty((2, len(totals)))
    _sort(values, np.empty((3, _DIGITS), np.uint32), spare, keys)
    if not _score_ranks(values, keys, totals, genes_by_rank, room, spare, out):
        _score_ranks(values, np.argsort(values, axis=1), totals, genes_by_rank, room, spare, out)


@jit.inner
def _digit(key: int, turn: int) -> np.uint32:
    return np.uint32(np.uint64(key) >> np.uint64(32 + 11 * turn) & np.uint64(_DIGITS - 1))


@jit.entry
def _sort(values: Floats, counts: NDArray[np.uint32], spare: Ints, out: Ints) -> None:
    """Each row's keys in order, with missing values last. A key's high half is the value in single
    precision, and its low half the gene.

    It is a radix sort, since NumPy's own sort is five times slower on some common CPUs (Zen 4).
    """
    n_genes = values.shape[1]
    for sample in range(len(values)):
        row, keys, other = values[sample], spare, out[sample]
        for gene in range(n_genes):
            bits = np.int64(np.float32(np.float32(row[gene]) + np.float32(0)).view(np.int32))
            bits = ~bits if bits < 0 else bits | 1 << 31
            keys[gene] = (bits if row[gene] == row[gene] else _GENE) << 32 | gene
        counts.fill(0)
        for gene in range(n_genes):
            key = keys[gene]
            for turn in range(3):
                counts[turn, _digit(key, turn)] += 1
        low = middle = high = 0
        for each in range(_DIGITS):
            counts[0, each], low = low, low + counts[0, each]
            counts[1, each], middle = middle, middle + counts[1, each]
            counts[2, each], high = high, high + counts[2, each]
        for turn in range(3):
            places = counts[turn]
            for gene in range(n_genes):
                key = keys[gene]
                place = places[_digit(key, turn)]
                other[place], places[_digit(key, turn)] = key, place + 1
            keys, other = other, keys


@jit.entry
def _score_ranks(
    values: Floats,
    keys: Ints,
    totals: Floats,
    genes_by_rank: Ints,
    room: Floats,
    firsts: Ints,
    out: Floats,
) -> bool:
    """Gives the r-th smallest value the r-th score, and tied values the mean of theirs.

    Missing genes take with them the scores that they usually have, so the rest do not slide when,
    say, the lowly expressed genes were filtered out. Gives up, with False, on values that the
    sorted `keys` were too coarse to put nearly in order.
    """
    n_genes, ordered, kept = values.shape[1], room[0], room[1]
    for sample in range(len(values)):
        row, order, target = values[sample], keys[sample], out[sample]
        present = n_genes
        while present and np.isnan(row[np.uint32(order[present - 1])]):
            present -= 1
            target[np.uint32(order[present])] = np.nan
        moves, largest = _MOVES * n_genes, -np.inf
        for place in range(present):
            ordered[place] = value = row[np.uint32(order[place])]
            if value >= largest:
                largest = value
                continue
            at, key = place, order[place]  # one of the few that only double precision tells apart
            while at and value < ordered[at - 1]:
                ordered[at], order[at] = ordered[at - 1], order[at - 1]
                at, moves = at - 1, moves - 1
            ordered[at], order[at] = value, key
            if moves < 0:
                return False

        own = totals if present == n_genes else kept
        kept[0] = total = 0.0
        if present < n_genes and len(genes_by_rank):
            place = 0
            for rank in range(n_genes):
                is_there = not np.isnan(row[np.uint32(genes_by_rank[rank])])
                total += is_there * (totals[rank + 1] - totals[rank])
                place += is_there
                kept[np.uint32(place)] = total
        elif present < n_genes:
            for place in range(present):
                rank = int((place + 0.5) * n_genes / present)
                kept[place + 1] = kept[place] + (totals[rank + 1] - totals[rank])

        # Where each run of ties starts and ends. Ties cannot be foreseen, so there is no branch.
        first, last, end = 0, np.nan, present
        for place in range(present):
            first, last = max(first, place * (ordered[place] != last)), ordered[place]
            firsts[place] = first
        for place in range(present - 1, -1, -1):
            first = firsts[np.uint32(place)]
            total = own[np.uint32(end)] - own[np.uint32(first)]
            target[np.uint32(order[np.uint32(place)])] = total / (end - first)
            end = min(end, place + n_genes * (first != place))
    return True

"""Finds samples that must not be split between training and testing."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from lgpsvm.arrays import Floats, Ints, submatrix
from lgpsvm.preprocess.normalise import normalise
from lgpsvm.threads import in_parallel

_GENES = 1000  # enough to tell profiles apart
_GENES_FOR_RANKS, _LEAST_GENES = 20, 5  # with fewer, unrelated samples fall close by chance
_ROWS_AT_ONCE = 512
_NEIGHBOURS = 30
# A sample's k nearest are its copies when a gap follows them: their square distance is at most this
# share of the next neighbour's, and of the usual one within a class. More copies need a wider gap,
# or a tight subtype would pass for them. Repeats in public cohorts lie under 0.03.
_GAPS = np.where(np.arange(1, _NEIGHBOURS) <= 3, 1 / 3, 0.1)
_ALL_BUT_EXACT = 1e-3

Link = tuple[int, int]


def duplicate_links(values: Floats, classes: Ints, threads: int = 1) -> list[Link]:
    """Pairs of identical or near-identical rows."""
    links = same_key_links(_hashes(values))
    if values.shape[1] < _LEAST_GENES:
        return links
    distinct = np.setdiff1d(np.arange(len(values)), [copy for _, copy in links])
    if values.shape[1] >= _GENES_FOR_RANKS:
        profiles, gaps = _profiles(values, distinct), _GAPS
    else:
        profiles = np.nan_to_num(np.arcsinh(values[distinct]))
        gaps = np.full_like(_GAPS, _ALL_BUT_EXACT)
    near = _near_links(profiles, classes[distinct], gaps, threads)
    return links + [(int(distinct[a]), int(distinct[b])) for a, b in near]


def same_key_links(keys: Sequence[Hashable]) -> list[Link]:
    """(the first row with a key, a later one)."""
    first: dict[Hashable, int] = {}
    return [(first[key], row) for row, key in enumerate(keys) if first.setdefault(key, row) != row]


def connect(count: int, links: Iterable[Link]) -> Ints:
    """A group number for each row: linked rows share one."""
    parent = list(range(count))

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for a, b in links:
        parent[root(b)] = root(a)
    return np.array([root(row) for row in range(count)])


def _hashes(values: Floats) -> list[int]:
    """Equal for equal rows. A row is read whole only if a few of its genes match another's."""
    rough = [hash(row[:: len(row) // _GENES + 1].tobytes()) for row in values]
    times = Counter(rough)
    pairs = zip(values, rough, strict=True)
    return [hash(row.tobytes()) if times[key] > 1 else key for row, key in pairs]


def _profiles(values: Floats, rows: Ints) -> Floats:
    """Centred rank scores of an even spread of the expressed genes, so units do not matter."""
    some = values[rows[:: len(rows) // 30 + 1]]
    expressed = np.flatnonzero((some > np.fmin.reduce(some, axis=1)[:, None]).mean(axis=0) > 0.2)
    genes = expressed if len(expressed) >= _GENES_FOR_RANKS else np.arange(values.shape[1])
    scores = normalise(submatrix(values, rows, genes[:: len(genes) // _GENES + 1]), "ranks")
    scores -= np.nansum(scores, axis=0) / np.maximum((~np.isnan(scores)).sum(axis=0), 1)
    return np.nan_to_num(scores, copy=False)


def _near_links(profiles: Floats, classes: Ints, gaps: Floats, threads: int) -> list[Link]:
    if len(profiles) < 3:
        return []
    neighbours, distances, usual = _nearest(profiles, classes, threads)
    copies = np.arange(1, distances.shape[1])
    # A whole class that lies close together is homogeneous, not one sample.
    is_whole_class = copies >= np.bincount(classes)[classes, None] - 1
    is_whole_class &= (classes[neighbours[:, :-1]] == classes[:, None]).cumprod(axis=1) > 0
    limits = np.where(is_whole_class, _ALL_BUT_EXACT, gaps[: len(copies)])
    is_gap = distances[:, :-1] < limits * np.minimum(distances[:, 1:], usual)
    counts = (is_gap * copies).max(axis=1)
    return [(a, b) for a, count in enumerate(counts) for b in neighbours[a, :count].tolist()]


def _nearest(profiles: Floats, classes: Ints, threads: int) -> tuple[Ints, Floats, float]:
    """Each row's nearest others, their square distances, and the median one within a class."""
    n, norms = len(profiles), np.einsum("ij,ij->i", profiles, profiles)
    count = min(_NEIGHBOURS, n - 1)
    neighbours, distances = np.empty((n, count), np.int64), np.empty((n, count))

    def search(start: int) -> Floats:
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = -2 * profiles[rows] @ profiles.T
        block += norms
        block += norms[rows, None]
        np.fill_diagonal(block[:, start:], np.inf)
        neighbours[rows] = _smallest(block, count)
        distances[rows] = np.take_along_axis(block, neighbours[rows], axis=1)
        some = slice(None, None, n // _ROWS_AT_ONCE + 1)
        are_classmates = classes[rows][some, None] == classes
        within_class: Floats = block[some][are_classmates & np.isfinite(block[some])]
        return within_class

    usual = np.concatenate(in_parallel(search, range(0, n, _ROWS_AT_ONCE), threads))
    return neighbours, distances.clip(0), max(float(np.median(usual)), 0) if len(usual) else 0.0


def _smallest(block: Floats, count: int) -> Ints:
    """The columns of each row's `count` smallest values, in order."""
    # No such value is above the count-th smallest of the first columns, which leaves few to sort.
    limits = np.partition(block[:, : 30 * count], count - 1, axis=1)[:, count - 1]
    found = np.empty((len(block), count), np.int64)
    for row, (values, limit) in enumerate(zip(block, limits, strict=True)):
        near = np.flatnonzero(values <= limit)
        found[row] = near[np.argsort(values[near], kind="stable")[:count]]
    return found

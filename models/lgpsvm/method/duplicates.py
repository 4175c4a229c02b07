"""Finds samples that must not be split between training and testing."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.method.normalise import normalise

_GENES = 1000  # enough to tell profiles apart
_LEAST_GENES = 20  # with fewer, unrelated samples fall close together by chance
_ROWS_AT_ONCE = 512
# Two samples are near-identical when their square distance is this small beside both the usual one
# within a class and the one to their tenth neighbour. Repeats in public cohorts lie under 0.03.
_NEAR = 0.2
_NEIGHBOUR = 10

Link = tuple[int, int]


def duplicate_links(values: Floats, classes: Ints) -> list[Link]:
    """Pairs of identical or near-identical rows."""
    links = same_key_links([hash(row.tobytes()) for row in values])
    if values.shape[1] < _LEAST_GENES:
        return links
    distinct = np.setdiff1d(np.arange(len(values)), [copy for _, copy in links])
    near = _near_links(_profiles(values, distinct), classes[distinct])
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


def _profiles(values: Floats, rows: Ints) -> Floats:
    """Centred rank scores of an even spread of the expressed genes, so units do not matter."""
    some = values[rows[:: len(rows) // 30 + 1]]
    expressed = np.flatnonzero((some > np.fmin.reduce(some, axis=1)[:, None]).mean(axis=0) > 0.2)
    genes = expressed if len(expressed) >= _LEAST_GENES else np.arange(values.shape[1])
    scores = normalise(values[np.ix_(rows, genes[:: len(genes) // _GENES + 1])], "ranks")
    scores -= np.nansum(scores, axis=0) / np.maximum((~np.isnan(scores)).sum(axis=0), 1)
    return np.nan_to_num(scores, copy=False)


def _near_links(profiles: Floats, classes: Ints) -> list[Link]:
    norms = np.einsum("ij,ij->i", profiles, profiles)
    neighbour = min(_NEIGHBOUR, len(profiles) - 1)
    close: list[tuple[int, int, float]] = []
    usual = []
    for start in range(0, len(profiles), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        distances = norms[rows, None] + norms - 2 * profiles[rows] @ profiles.T
        local = np.partition(distances, neighbour, axis=1)[:, [neighbour]]
        others = np.arange(len(profiles)) != np.arange(len(profiles))[rows, None]
        a, b = np.nonzero((distances < _NEAR * local) & others)
        close += zip((a + start).tolist(), b.tolist(), distances[a, b].tolist(), strict=True)
        classmates = distances[(classes[rows, None] == classes) & others]
        usual.append(classmates[:: len(profiles) // _ROWS_AT_ONCE + 1])
    if not close or not len(within_class := np.concatenate(usual)):
        return []
    limit = _NEAR * np.median(within_class)
    return [(a, b) for a, b, distance in close if distance < limit]

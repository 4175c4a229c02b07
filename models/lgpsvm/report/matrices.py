"""The heat map and the confusion matrix, kept readable and small at any number of classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.card import Overview
from lgpsvm.report import figures
from lgpsvm.results.estimates import ConfusionMatrix

MOST_NAMED_CLASSES = 24
MOST_CONFUSIONS = 15
MOST_ROWS, MOST_COLUMNS = 60, 800
Z_LIMIT = 2.5


@dataclass(frozen=True)
class Block:
    """One class's columns of the heat map."""

    name: str
    samples: int
    image: str


@dataclass(frozen=True)
class HeatMap:
    genes: list[str]
    blocks: list[Block]
    pooled: int
    """How many neighbouring samples a column averages, at most."""
    scale: str
    z_limit: float = Z_LIMIT

    @property
    def crowded(self) -> bool:
        """Whether there are too many classes to name."""
        return len(self.blocks) > MOST_NAMED_CLASSES


@dataclass(frozen=True)
class Confusions:
    """What stands in for a confusion matrix too large for a table."""

    image: str
    commonest: list[tuple[str, str, int]]
    """True class, called class and samples."""


def heat_map(overview: Overview, classes: Sequence[str]) -> HeatMap:
    rows = slice(None, None, ceil(len(overview.genes) / MOST_ROWS))
    pooled = ceil(len(overview.labels) / MOST_COLUMNS)
    labels = np.array(overview.labels, dtype=object)
    blocks = []
    for name in filter(set(overview.labels).__contains__, classes):
        members = overview.heat[rows, labels == name]
        pools = np.array_split(members, ceil(members.shape[1] / pooled), axis=1)
        columns = np.column_stack([pool.mean(axis=1) for pool in pools])
        blocks.append(Block(name, members.shape[1], _heat(columns)))
    scale = _heat(np.linspace(-Z_LIMIT, Z_LIMIT, 64)[None])
    return HeatMap(overview.genes[rows], blocks, pooled, scale)


def _heat(z_scores: Floats) -> str:
    return figures.bitmap(z_scores, "RdBu_r", -Z_LIMIT, Z_LIMIT)


def confusions(matrix: ConfusionMatrix) -> Confusions:
    counts = np.array(matrix.counts)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    np.fill_diagonal(counts, 0)
    order = np.argsort(-counts, axis=None, kind="stable")[:MOST_CONFUSIONS]
    commonest = [
        (matrix.classes[true], matrix.classes[called], int(counts[true, called]))
        for true, called in zip(*np.unravel_index(order, counts.shape), strict=True)
        if counts[true, called]
    ]
    return Confusions(figures.bitmap(shares, "Blues", 0, 1), commonest)

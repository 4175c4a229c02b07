"""Per-gene statistics of a fold's training rows, and the markers that they single out."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lgpsvm import jit
from lgpsvm.arrays import Floats, Ints, Mask

_MOST_MARKERS = 500  # the rest would get next to nothing


@dataclass(frozen=True)
class GeneStats:
    """Missing values are skipped. A gene that is constant or never measured has no spread."""

    mean: Floats
    variance: Floats
    within: Floats
    """The pooled variance within classes."""
    contrasts: Floats
    """Classes x genes: a class's mean, less the mean of the other classes' means."""
    means: Floats
    """Classes x genes. Where a class lacks a gene, the mean of the other classes' means."""
    counts: Floats
    """Classes x genes: how many samples have the gene."""

    @classmethod
    def of(cls, values: Floats, rows: Ints, classes: Ints, n_classes: int) -> Self:
        n_genes, rows = values.shape[1], rows[np.argsort(classes[rows], kind="stable")]
        by_gene, by_class = np.zeros((6, n_genes)), np.zeros((3, n_classes, n_genes))
        _summarise(np.ascontiguousarray(values, np.float32), rows, classes[rows], by_gene, by_class)
        return cls(*by_gene[:3], *by_class)


class Markers(NamedTuple):
    """The genes that separate classes best, scaled to a mean square norm of 1 between them."""

    genes: Ints
    scales: Floats

    @classmethod
    def of(cls, stats: GeneStats, usable: Mask) -> Self:
        """A gene's claim is the fourth power of SAM's statistic (Tusher et al. 2001), so that a few
        strong markers can stand out among thousands. Each class hands out an equal part.
        """
        varies = np.flatnonzero(usable)
        if not len(varies):
            return cls(np.arange(1), np.zeros(1))
        spread, noise = np.sqrt(stats.variance), np.sqrt(stats.within)
        some = varies[:: len(varies) // 1000 + 1]
        typical, floor = np.sort([spread[some], noise[some]])[:, len(some) // 2]
        claims = stats.contrasts * (usable / (noise + max(floor, typical / 100)))
        claims *= claims
        claims *= claims
        squares = inverse(claims.sum(axis=1)) @ claims / (spread + typical / 2) ** 2
        shares = squares * stats.variance
        count = min(_MOST_MARKERS, len(shares))
        genes = np.sort(np.argpartition(shares, -count)[-count:])
        return cls(genes, np.sqrt(squares[genes] * inverse(shares[genes].sum())))


def inverse(values: Floats) -> Floats:
    """1 / values, and 0 where a value is 0."""
    inverses: Floats = (values > 0) / np.maximum(values, 1e-300)
    return inverses


@jit.entry
def _summarise(
    values: Floats, rows: Ints, classes: Ints, by_gene: Floats, by_class: Floats
) -> None:
    """Fills in the fields of `GeneStats`. Loops over genes are innermost, so they vectorise."""
    mean, variance, within = by_gene[0], by_gene[1], by_gene[2]
    measured, seen, centre = by_gene[3], by_gene[4], by_gene[5]
    contrasts, means, counts = by_class[0], by_class[1], by_class[2]
    (n_classes, n_genes), one = means.shape, 1.0  # a double, so that products are too
    for place in range(0, len(rows), 2):
        # Two rows of a class at once halve the traffic to the sums. Otherwise each goes alone.
        other = min(place + 1, len(rows) - 1)
        together = other > place and classes[other] == classes[place]
        for first in range(place, place + 1 if together else other + 1):
            row, second = values[rows[first]], values[rows[other]]
            total, count, both = means[classes[first]], counts[classes[first]], 1.0 * together
            for gene in range(n_genes):
                a, b = row[gene] * one, second[gene] * one
                count[gene] += (1.0 if a == a else 0.0) + (both if b == b else 0.0)
                a, b = (a if a == a else 0.0), (both * b if b == b else 0.0)
                total[gene] += a + b
                variance[gene] += a * a + b * b
    for c in range(n_classes):
        total, count = means[c], counts[c]
        for gene in range(n_genes):
            own = total[gene] / max(count[gene], 1.0)
            measured[gene] += count[gene]
            seen[gene] += min(count[gene], 1.0)
            mean[gene] += total[gene]
            within[gene] += total[gene] * own
            centre[gene] += own
            total[gene] = own
    for gene in range(n_genes):
        n, squares = max(measured[gene], 1.0), variance[gene]
        mean[gene] /= n
        centre[gene] /= max(seen[gene], 1.0)
        spread = squares / n - mean[gene] * mean[gene]
        varies = 1.0 if spread > 1e-13 * squares / n else 0.0  # more than rounding leaves
        variance[gene] = varies * spread
        within[gene] = varies * max(squares - within[gene], 0.0) / max(n - seen[gene], 1.0)
        seen[gene] = varies * seen[gene] / max(seen[gene] - 1, 1.0)
    for c in range(n_classes):
        own_means, count, contrast = means[c], counts[c], contrasts[c]
        for gene in range(n_genes):
            own_means[gene] = own_means[gene] if count[gene] > 0 else centre[gene]
            contrast[gene] = seen[gene] * (own_means[gene] - centre[gene])

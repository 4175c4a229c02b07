"""Per-gene statistics of a fold's training rows, and the scale each recipe gives a gene."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lgpsvm import jit
from lgpsvm.arrays import Floats, Ints


@dataclass(frozen=True)
class GeneStats:
    """Missing values are skipped. A gene that is constant or never measured has no spread."""

    mean: Floats
    range: Floats
    variance: Floats
    within: Floats
    """The pooled variance within classes."""
    contrasts: Floats
    """Classes x genes: a class's mean, less the mean of the other classes' means."""

    @classmethod
    def of(cls, values: Floats, rows: Ints, classes: Ints, n_classes: int) -> Self:
        return cls(*_summarise(values, rows, classes[rows], n_classes))

    def min_max_scale(self) -> Floats:
        return _inverse(self.range)

    def weighted_scale(self) -> Floats:
        """Near unit variance, with half of the total then moved to genes that separate classes.

        A gene's claim on that half is its moderated t to the fourth power, so that a few strong
        markers can stand out among thousands. Each class hands out an equal part. The other half
        stays spread out, because weak signals are broad. The scaled rows have a mean square norm
        of 1.
        """
        varies = self.variance > 0
        if not varies.any():
            return np.zeros(len(varies))
        spread, noise = np.sqrt(self.variance), np.sqrt(self.within)
        typical = np.median(spread[varies])
        even = varies / (spread + typical / 2) ** 2
        claims = self.contrasts / (noise + max(np.median(noise[varies]), typical / 100))
        claims *= claims
        claims *= claims
        marked = even * (_inverse(claims.sum(axis=1)) @ claims)
        squares = sum(part * _inverse(part @ self.variance) for part in (even, marked))
        scale: Floats = np.sqrt(squares / np.dot(squares, self.variance))
        return scale


def _inverse(values: Floats) -> Floats:
    inverse: Floats = (values > 0) / np.maximum(values, 1e-300)
    return inverse


@jit.entry
def _summarise(
    values: Floats, rows: Ints, classes: Ints, n_classes: int
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    n_genes = values.shape[1]
    sums, counts = np.zeros((n_classes, n_genes)), np.zeros((n_classes, n_genes), np.float32)
    squares, low, high = np.zeros(n_genes), np.full(n_genes, np.inf), np.full(n_genes, -np.inf)
    for place in range(len(rows)):
        row, total, count = values[rows[place]], sums[classes[place]], counts[classes[place]]
        for gene in range(n_genes):
            value = np.float64(row[gene])
            known = value if value == value else 0.0
            total[gene] += known
            count[gene] += np.float32(value == value)
            squares[gene] += known * known
            low[gene] = value if value < low[gene] else low[gene]
            high[gene] = value if value > high[gene] else high[gene]

    mean, variance, within = np.zeros(n_genes), np.zeros(n_genes), np.zeros(n_genes)
    for gene in range(n_genes):
        measured, between, of_means, seen = 0.0, 0.0, 0.0, 0
        for c in range(n_classes):
            if counts[c, gene]:
                measured += counts[c, gene]
                mean[gene] += sums[c, gene]
                sums[c, gene] /= counts[c, gene]
                between += counts[c, gene] * sums[c, gene] ** 2
                of_means += sums[c, gene]
                seen += 1
        mean[gene] /= max(measured, 1.0)
        varies = high[gene] > low[gene]
        high[gene] = high[gene] - low[gene] if varies else 0.0
        if varies:
            variance[gene] = max(squares[gene] / measured - mean[gene] ** 2, 0.0)
            within[gene] = max(squares[gene] - between, 0.0) / max(measured - seen, 1.0)
        for c in range(n_classes):
            comparable = varies and seen > 1 and counts[c, gene] > 0
            sums[c, gene] = (seen * sums[c, gene] - of_means) / (seen - 1) if comparable else 0.0
    return mean, high, variance, within, sums

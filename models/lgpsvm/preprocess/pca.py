"""PCA of centred, scaled genes. Missing values count as the training mean.

The scaled matrix is built a block of genes at a time, so a fold needs no copy of the data.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from lgpsvm import jit
from lgpsvm.arrays import Floats, Ints, doubles
from lgpsvm.preprocess.weights import GeneStats

_BLOCK_GENES = 1024
_LEAST_MEASURED = 0.1
_FARTHEST = 1e6  # a scaled value; keeps the arithmetic finite for any new sample


@dataclass(frozen=True)
class Projection:
    """A fitted PCA, as prediction needs it."""

    centre: Floats
    scale: Floats
    loadings: Floats
    """Components x genes."""
    shares: Floats
    """Each gene's part of a training sample's square norm."""

    def apply(self, values: Floats) -> tuple[Floats, Floats]:
        """The scores, and each sample's square norm before PCA. The same in any batch.

        The genes that a sample has stand in for those it lacks, or it would drift to the centre.
        """
        scaled = np.empty(values.shape, self.loadings.dtype)
        _scale(values, np.arange(len(values)), 0, self.centre, self.scale, scaled)
        scores, norms = _project(scaled, self.loadings)
        measured = np.maximum(_measured(values, self.shares), _LEAST_MEASURED)
        return scores / measured[:, None], norms / measured


@dataclass(frozen=True)
class Pca:
    """Fitted on the `train` rows alone. The `test` rows are only projected."""

    values: Floats
    train: Ints
    stats: GeneStats
    scale: Floats
    dtype: DTypeLike
    variances: Floats
    """Each component's sum of squared scores."""
    scores: Floats
    """The training rows, then the test rows."""
    norms: Floats
    """Those rows' square norms before PCA."""

    @classmethod
    def fit(
        cls,
        values: Floats,
        train: Ints,
        test: Ints,
        stats: GeneStats,
        scale: Floats,
        share: float,
        most: int | None = None,
        dtype: DTypeLike = np.float64,
    ) -> Self:
        """Keeps the fewest components that hold `share` of the variance, and at most `most`."""
        rows, n = np.concatenate([train, test]), len(train)
        blocks = _blocks(values, rows, stats.mean, scale, dtype)
        scores: Floats
        if values.shape[1] < n:
            scaled = doubles(np.hstack(list(blocks)))
            variances, axes = _components(scaled[:n].T @ scaled[:n], share, most)
            scores, norms = scaled @ axes, np.einsum("ij,ij->i", scaled, scaled)
        else:
            gram = np.zeros((len(rows), len(rows)), dtype)
            for block in blocks:
                gram += block @ block.T
            variances, axes = _components(gram[:n, :n], share, most)
            scores = gram[:, :n] @ (axes / np.sqrt(variances)).astype(gram.dtype)
            norms = gram.diagonal().astype(np.float64)
        return cls(values, train, stats, scale, dtype, variances, scores.astype(np.float64), norms)

    def projection(self) -> Projection:
        weights = (self.scores[: len(self.train)] / self.variances).T.astype(self.dtype)
        blocks = _blocks(self.values, self.train, self.stats.mean, self.scale, self.dtype)
        loadings = np.hstack([weights @ block for block in blocks])
        usual = max(self.norms[: len(self.train)].mean(), 1e-300)
        shares = self.scale**2 * self.stats.variance / usual
        return Projection(self.stats.mean, self.scale, loadings, shares)


def _components(matrix: Floats, share: float, most: int | None) -> tuple[Floats, Floats]:
    """The leading eigenvalues and eigenvectors of a Gram or scatter matrix."""
    total = float(np.trace(matrix, dtype=np.float64))
    if total <= 0:
        return np.ones(1), np.zeros((len(matrix), 1))
    if most and len(matrix) > 3 * most:
        variances, axes = _leading(matrix, most)
    else:
        variances, axes = np.linalg.eigh(doubles(matrix))
    variances, axes = variances[::-1][:most], axes[:, ::-1]
    kept = int(np.searchsorted(np.cumsum(variances), share * total, side="right")) + 1
    kept = min(kept, len(variances))
    return variances[:kept], axes[:, :kept]


def _leading(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Subspace iteration (Halko et al. 2011): n^2 work for each component rather than n^3."""
    basis = np.random.default_rng(0).standard_normal((len(matrix), count), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(matrix @ basis)[0]
    variances, turn = np.linalg.eigh((basis.T @ (matrix @ basis)).astype(np.float64))
    return variances, basis @ turn


def _blocks(
    values: Floats, rows: Ints, centre: Floats, scale: Floats, dtype: DTypeLike
) -> Iterator[Floats]:
    width = max(_BLOCK_GENES, len(rows))  # wide enough that adding up Gram matrices costs little
    for first in range(0, values.shape[1], width):
        block = np.empty((len(rows), min(width, values.shape[1] - first)), dtype)
        _scale(values, rows, first, centre, scale, block)
        yield block


@jit.entry
def _scale(
    values: Floats, rows: Ints, first: int, centre: Floats, scale: Floats, out: Floats
) -> None:
    last = first + out.shape[1]
    centre, scale = centre[first:last], scale[first:last]
    for place in range(len(rows)):
        row, target = values[rows[place], first:last], out[place]
        for gene in range(len(row)):
            value = (row[gene] - centre[gene]) * scale[gene]
            value = value if value == value else 0.0
            value = value if value < _FARTHEST else _FARTHEST
            target[gene] = value if value > -_FARTHEST else -_FARTHEST


@jit.summing
def _project(scaled: Floats, loadings: Floats) -> tuple[Floats, Floats]:
    """Not BLAS, which rounds a row differently in batches of different sizes."""
    n, count, zero = len(scaled), len(loadings), scaled.dtype.type(0)
    scores, norms = np.zeros((n + 1, count + 3)), np.zeros(n)
    for first in range(0, scaled.shape[1], _BLOCK_GENES):
        genes = slice(first, first + _BLOCK_GENES)
        for sample in range(n):
            row, square = scaled[sample, genes], zero
            for gene in range(len(row)):
                square += row[gene] * row[gene]
            norms[sample] += square
        # Two samples by four components at once, to load each less often. The last may be repeats.
        for k in range(0, count, 4):
            a, b = loadings[k, genes], loadings[min(k + 1, count - 1), genes]
            c, d = loadings[min(k + 2, count - 1), genes], loadings[min(k + 3, count - 1), genes]
            for sample in range(0, n, 2):
                x, y = scaled[sample, genes], scaled[min(sample + 1, n - 1), genes]
                xa = xb = xc = xd = ya = yb = yc = yd = zero
                for g in range(len(x)):
                    xa, xb = xa + x[g] * a[g], xb + x[g] * b[g]
                    xc, xd = xc + x[g] * c[g], xd + x[g] * d[g]
                    ya, yb = ya + y[g] * a[g], yb + y[g] * b[g]
                    yc, yd = yc + y[g] * c[g], yd + y[g] * d[g]
                for place, total in enumerate((xa, xb, xc, xd, ya, yb, yc, yd)):
                    scores[sample + place // 4, k + place % 4] += total
    return scores[:n, :count].copy(), norms


@jit.summing
def _measured(values: Floats, shares: Floats) -> Floats:
    totals = np.zeros(len(values))
    for sample in range(len(values)):
        row, total = values[sample], 0.0
        for gene in range(len(row)):
            share = shares[gene]
            total += share if row[gene] == row[gene] else 0.0
        totals[sample] = total
    return totals

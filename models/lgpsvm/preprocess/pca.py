"""PCA of centred, scaled genes. Missing values count as the training mean.

The scaled matrix is built a block of genes at a time, so a fold needs no copy of the data.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from lgpsvm import jit
from lgpsvm.algebra import dot_products
from lgpsvm.arrays import Floats, Ints, doubles

_BLOCK_GENES = 1024
_LEAST_MEASURED = 0.1
_FARTHEST = 1e6  # a scaled value; keeps the arithmetic finite for any new sample
_RIDGE = 1e-4  # of the mean square norm: more than single precision's rounding


class Components(NamedTuple):
    """A PCA that was fitted on training rows alone. Test rows are only projected."""

    scores: Floats
    """The training rows, then the test rows."""
    norms: Floats
    """Those rows' square norms before PCA."""
    axes: Floats | None = None
    """Genes x components, where finding the scores gave them anyway."""
    mixing: Floats | None = None
    """Otherwise, training rows x components: the sum of those rows that makes each axis."""

    def along(self, directions: Floats) -> "Components":
        """With the axes of only these directions among the scores. The scores stay as they are."""
        axes, mixing = (
            None if each is None else each @ directions.T.astype(each.dtype) for each in self[2:]
        )
        return self._replace(axes=axes, mixing=mixing)


@dataclass(frozen=True)
class Projection:
    """A fitted PCA, as prediction needs it."""

    centre: Floats
    scale: Floats
    loadings: Floats
    """Components x genes."""
    shares: Floats
    """Each gene's part of a training sample's square norm."""

    @classmethod
    def of(
        cls,
        pca: Components,
        values: Floats,
        rows: Ints,
        centre: Floats,
        scale: Floats,
        variance: Floats,
    ) -> Self:
        """`pca` was fitted on these `rows`, with each gene less `centre` and times `scale`."""
        if pca.mixing is None:
            loadings = np.transpose(pca.axes)  # type: ignore[arg-type]
        else:
            loadings = _mixed(pca.mixing, values, rows, centre, scale)
        shares = scale**2 * variance / max(pca.norms[: len(rows)].mean(), 1e-300)
        return cls(centre.copy(), scale, np.ascontiguousarray(loadings, np.float32), shares)

    def restore(self, scores: Floats) -> Floats:
        """The normalised values that these scores stand for."""
        scaled = scores.astype(np.float32) @ self.loadings
        return self.centre + scaled / np.where(self.scale > 0, self.scale, np.inf)

    def in_genes(self, weights: Floats) -> Floats:
        """Weights on the scores, as weights on the normalised values."""
        return weights.astype(np.float32) @ self.loadings * self.scale

    def apply(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """The scores, each sample's square norm before PCA, and the sum of its genes' `shares`.

        The genes that a sample has stand in for those it lacks, or it would drift to the centre.
        """
        kind = self.loadings.dtype
        scaled, (norms, measured) = np.empty(values.shape, kind), np.zeros((2, len(values)))
        _measure(doubles(values), self.centre, self.scale, self.shares, scaled, norms, measured)
        share = np.maximum(measured, _LEAST_MEASURED)
        return dot_products(scaled, self.loadings) / share[:, None], norms / share, measured


def _mixed(mixing: Floats, values: Floats, rows: Ints, centre: Floats, scale: Floats) -> Floats:
    """The sums of the scaled `rows` that `mixing` describes, as sums x genes."""
    if values.dtype == mixing.dtype and np.abs(centre * scale).max() < 1:
        # Values this near the origin lose no digits if they are summed first, which copies nothing.
        of_all = np.zeros((mixing.shape[1], len(values)), mixing.dtype)
        of_all[:, rows] = mixing.T
        sums: Floats = of_all @ values
        sums -= np.outer(of_all.sum(axis=1), centre.astype(sums.dtype))
        if np.isfinite(sums.sum()):  # no value is missing
            return sums * scale.astype(sums.dtype)
    blocks = scaled_blocks(values, rows, centre, scale, mixing.dtype)
    return np.hstack([mixing.T @ block for block in blocks])


def scaled_blocks(
    values: Floats, rows: Ints, centre: Floats, scale: Floats, dtype: DTypeLike = np.float32
) -> Iterator[Floats]:
    width = max(_BLOCK_GENES, 3 * len(rows))  # so that adding up Gram matrices costs little
    for first in range(0, values.shape[1], width):
        genes = slice(first, first + width)
        yield scaled(values[rows, genes], centre[genes], scale[genes], dtype)


def scaled(block: Floats, centre: Floats, scale: Floats, dtype: DTypeLike = np.float32) -> Floats:
    """Centres and scales `block`, in place where it can."""
    block = block.astype(dtype, copy=False)
    block -= centre.astype(dtype)
    block *= scale.astype(dtype)
    if not -_FARTHEST < block.min(initial=0) <= block.max(initial=0) < _FARTHEST:
        np.copyto(block, 0, where=block != block)
        np.clip(block, -_FARTHEST, _FARTHEST, out=block)
    return block


def gram_matrix(blocks: Iterator[Floats]) -> Floats:
    first = next(blocks)
    gram: Floats = first @ first.T
    for block in blocks:
        gram += block @ block.T
    return gram


def from_gram(gram: Floats, n_train: int, share: float, most: int | None = None) -> Components:
    """Keeps the fewest components that hold `share` of the variance, and at most `most`."""
    variances, axes = leading(gram[:n_train, :n_train], share, most)
    mixing = (axes / np.sqrt(variances)).astype(gram.dtype)
    norms = np.maximum(gram.diagonal(), 0, dtype=np.float64)
    return Components(doubles(gram[:, :n_train] @ mixing), norms, mixing=mixing)


def from_genes(values: Floats, n_train: int, share: float, most: int | None = None) -> Components:
    """The same from the scaled values, which is quicker when genes are fewer than samples."""
    _, axes = leading(values[:n_train].T @ values[:n_train], share, most)
    norms = np.einsum("ij,ij->i", values, values, dtype=np.float64)
    return Components(doubles(values @ axes.astype(values.dtype)), norms, axes)


def every_component(gram: Floats, n_train: int) -> Components:
    """A PCA that drops nothing only turns the samples, and Cholesky's is the cheapest turn."""
    from scipy.linalg import blas, lapack  # slow to import, and prediction never needs it

    gram = doubles(gram)
    factor, _ = lapack.dpotrf(gram[:n_train, :n_train] + _RIDGE * np.eye(n_train), lower=True)
    scores = blas.dtrsm(1.0, factor, gram[:n_train], lower=True).T
    return Components(scores, np.maximum(gram.diagonal(), 0))


def leading(matrix: Floats, share: float, most: int | None) -> tuple[Floats, Floats]:
    """The leading eigenvalues and eigenvectors of a Gram or scatter matrix."""
    total = float(np.trace(matrix, dtype=np.float64))
    if total <= 0:
        return np.ones(1), np.zeros((len(matrix), 1))
    if most and len(matrix) > 3 * most:
        variances, axes = _iterate(matrix, most)
    else:
        variances, axes = np.linalg.eigh(doubles(matrix))
    variances, axes = variances[::-1][:most], axes[:, ::-1]
    kept = int(np.searchsorted(np.cumsum(variances), share * total, side="right")) + 1
    kept = min(kept, int(np.count_nonzero(variances > 1e-7 * total)))
    return variances[:kept], axes[:, :kept]


def _iterate(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Subspace iteration (Halko et al. 2011): n^2 work for each component rather than n^3."""
    from scipy.linalg import lu, qr  # slow to import, and prediction never needs it

    basis = np.random.default_rng(0).standard_normal((len(matrix), count), np.float32)
    for _ in range(2):  # LU keeps the columns apart at a fraction of QR's cost
        basis = lu(matrix @ basis, permute_l=True, overwrite_a=True, check_finite=False)[0]
    basis = qr(matrix @ basis, mode="economic", overwrite_a=True, check_finite=False)[0]
    variances, turn = np.linalg.eigh((basis.T @ (matrix @ basis)).astype(np.float64))
    return variances, basis @ turn.astype(basis.dtype)


@jit.summing
def _measure(
    values: Floats,
    centre: Floats,
    scale: Floats,
    shares: Floats,
    out: Floats,
    norms: Floats,
    measured: Floats,
) -> None:
    for sample in range(len(values)):
        row, target, square, present = values[sample], out[sample], 0.0, 0.0
        for gene in range(len(row)):
            value, share = (row[gene] - centre[gene]) * scale[gene], shares[gene]
            present += share if value == value else 0.0
            value = value if value == value else 0.0
            value = value if value < _FARTHEST else _FARTHEST
            target[gene] = value = value if value > -_FARTHEST else -_FARTHEST
            square += value * value
        norms[sample], measured[sample] = square, present

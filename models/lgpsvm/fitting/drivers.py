"""Which genes a fitted model leans on, and a picture of the training samples."""

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.card import Overview
from lgpsvm.dataset import Dataset
from lgpsvm.fitting.pipeline import Pipeline
from lgpsvm.fitting.recipes import Fit
from lgpsvm.preprocess.weights import GeneStats
from lgpsvm.results.fit import DrivingGene

_GENES_PER_CLASS = 20
_HEAT_MAP_GENES = 40


def contributions(pipeline: Pipeline, stats: GeneStats) -> Floats:
    """Classes x genes: each gene's share of what separates a class from the others.

    That is the gene's weight in the support vectors' pull toward the class, times the class's
    difference in that gene. It is exact for a linear kernel, and the linear part of any other.
    """
    svm, n_classes = pipeline.svm, pipeline.n_classes
    pull = np.zeros((n_classes, svm.support.shape[1]))
    for own in range(n_classes):
        vectors = slice(svm.starts[own], svm.starts[own + 1])
        toward_own = np.abs(svm.coefficients[:, vectors]) @ svm.support[vectors]
        pull[own] += toward_own.sum(axis=0)
        pull[np.arange(n_classes) != own] -= toward_own
    projection = pipeline.projection
    weights = pull.astype(projection.loadings.dtype) @ projection.loadings
    shares = np.maximum(weights * projection.scale * stats.contrasts, 0)
    normalised: Floats = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    return normalised


def driving_genes(
    shares: Floats, stats: GeneStats, genes: list[str], classes: list[str]
) -> dict[str, list[DrivingGene]]:
    return {
        name: [
            DrivingGene(
                gene=genes[gene],
                direction="up" if contrast[gene] > 0 else "down",
                weight=share[gene] / share.max(),
            )
            for gene in _largest(share, _GENES_PER_CLASS)
        ]
        for name, share, contrast in zip(classes, shares, stats.contrasts, strict=True)
    }


def overview(
    dataset: Dataset, normalised: Floats, fit: Fit, stats: GeneStats, shares: Floats
) -> Overview:
    scores = fit.scores
    plane = np.pad(scores[:, :2], ((0, 0), (0, 2 - scores[:, :2].shape[1])))
    explained = (plane**2).sum(axis=0) / max(fit.norms.sum(), 1e-300)
    each = max(1, _HEAT_MAP_GENES // len(shares))
    # Genes that are up in a class come first, so that the map shows blocks on its diagonal.
    marks = np.where(stats.contrasts > 0, shares, shares * 1e-9)
    shown = list(dict.fromkeys(gene for row in marks for gene in _largest(row, each)))
    spread = np.sqrt(np.maximum(stats.variance[shown], 1e-300))
    heat = np.nan_to_num((normalised[:, shown] - stats.mean[shown]) / spread).T
    genes, labels = [dataset.genes[gene] for gene in shown], list(dataset.labels or [])
    return Overview(list(dataset.samples), labels, plane, explained, genes, heat.astype(np.float32))


def _largest(shares: Floats, count: int) -> list[int]:
    top = np.argpartition(-shares, min(count, len(shares) - 1))[:count]
    return [int(gene) for gene in top[np.lexsort((top, -shares[top]))] if shares[gene] > 0]

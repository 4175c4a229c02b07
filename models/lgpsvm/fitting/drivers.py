"""Which genes a fitted model leans on, and a picture of the training samples."""

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.card import Overview
from lgpsvm.dataset import Dataset
from lgpsvm.fitting.view import View
from lgpsvm.predict.explain import largest
from lgpsvm.predict.pipeline import Pipeline
from lgpsvm.preprocess.pca import Components
from lgpsvm.preprocess.weights import GeneStats
from lgpsvm.results.fit import DrivingGene
from lgpsvm.svm.machine import Svm

_GENES_PER_CLASS = 20
_HEAT_MAP_GENES = 40


def contributions(pipeline: Pipeline, stats: GeneStats) -> Floats:
    """Classes x genes: each gene's share of what separates a class from the others.

    That is the gene's weight in the support vectors' pull toward the class, times the class's
    difference in that gene. It is exact for a linear kernel, and the linear part of any other.
    """
    weights = pipeline.projection.in_genes(class_pulls(pipeline.svm))
    return shares_of(weights, pipeline.projection.scale, stats)


def class_pulls(svm: Svm) -> Floats:
    """Classes x components."""
    n_classes = len(svm.starts) - 1
    pull = np.zeros((n_classes, svm.support.shape[1]))
    for own in range(n_classes):
        vectors = slice(svm.starts[own], svm.starts[own + 1])
        toward_own = np.abs(svm.coefficients[:, vectors]) @ svm.support[vectors]
        pull[own] += toward_own.sum(axis=0)
        pull[np.arange(n_classes) != own] -= toward_own
    return pull


def shares_of(weights: Floats, scale: Floats, stats: GeneStats) -> Floats:
    """`weights` are the classes' pulls on the genes."""
    shares = np.maximum(weights * stats.contrasts, 0)
    shares[~shares.any(axis=1)] = scale > 0  # a class that nothing separates
    normalised: Floats = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    return normalised.astype(np.float32)


def signed_weights(shares: Floats, stats: GeneStats) -> Floats:
    """The strongest gene of a class has 1, or -1 if it is lower there than in the others."""
    weights = shares / np.maximum(shares.max(axis=1, keepdims=True), 1e-30)
    signed: Floats = (np.sign(stats.contrasts) * weights + 0.0).astype(np.float32)
    return signed


def driving_genes(
    shares: Floats, stats: GeneStats, genes: list[str], classes: list[str]
) -> dict[str, list[DrivingGene]]:
    return {
        name: [
            DrivingGene(
                gene=genes[gene],
                direction="up" if contrast[gene] > 0 else "down",
                weight=float(share[gene] / share.max()),
            )
            for gene in largest(share, _GENES_PER_CLASS)
        ]
        for name, share, contrast in zip(classes, shares, stats.contrasts, strict=True)
    }


def overview(
    dataset: Dataset, genes: list[str], view: View, pca: Components, shares: Floats
) -> Overview:
    """Of the rows that the model was fitted on."""
    scores, stats, rows = pca.scores, view.stats, view.train.tolist()
    plane = np.pad(scores[:, :2], ((0, 0), (0, 2 - scores[:, :2].shape[1])))
    explained = (plane**2).sum(axis=0) / max(pca.norms.sum(), 1e-300)
    each = max(1, _HEAT_MAP_GENES // len(shares))
    # Genes that are up in a class come first, so that the map shows blocks on its diagonal.
    marks = np.where(stats.contrasts > 0, shares, shares * 1e-9)
    shown = list(dict.fromkeys(gene for row in marks for gene in largest(row, each)))
    spread = np.sqrt(np.maximum(stats.variance[shown], 1e-300))
    heat = np.nan_to_num((view.values[np.ix_(rows, shown)] - stats.mean[shown]) / spread).T
    samples = [dataset.samples[row] for row in rows]
    labels = [(dataset.labels or [])[row] for row in rows]
    names = [genes[gene] for gene in shown]
    return Overview(samples, labels, plane, explained, names, heat.astype(np.float32))

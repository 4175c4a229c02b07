"""Choosing a panel: few genes that together tell every pair of classes apart."""

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.preprocess.weights import GeneStats

# In rank scores, as variances. Another platform moves each gene a little, which favours large
# effects over quiet ones. A panel cannot tell how bright its sample is as a whole, which makes it
# pair genes that go up with genes that go down.
_GENE_NOISE, _SAMPLE_NOISE = 0.5, 1.0
_TRUST_IN_CORRELATIONS = 0.3  # they come from few samples
_APART = 4.0  # the squared distance beyond which a pair of classes begins to count less
_CANDIDATES, _RIVALS = 300, 8


def select_genes(values: Floats, rows: Ints, classes: Ints, stats: GeneStats, count: int) -> Ints:
    """The columns of `count` genes, in the order chosen.

    Each step adds the gene that most widens the Mahalanobis distances between classes, given the
    genes before it. The pairs of classes that are closest so far count most.

    Args:
        values: Samples x genes, as rank scores. NaN is allowed.
        rows: The training rows. No other row is read.
        classes: The class of every row of `values`.
        stats: The statistics of the training rows.
        count: How many genes to choose. All are returned if there are no more.
    """
    count = min(count, values.shape[1])
    training = values[rows]
    seen, labels = np.unique(classes[rows], return_inverse=True)
    gaps = _gaps(stats.contrasts[seen])
    gaps *= 1 - np.isnan(training).mean(axis=0, dtype=np.float32)  # an assay needs every gene
    noise = (stats.within + _GENE_NOISE).astype(np.float32)

    usable = max(count, np.count_nonzero(stats.variance))
    merit = np.where(stats.variance > 0, _merit(gaps / np.sqrt(noise)), -1)
    candidates = np.argsort(-merit, kind="stable")[: min(max(_CANDIDATES, 2 * count), usable)]

    residuals = _residuals(training[:, candidates], labels)
    chosen: Ints = candidates[_forward(gaps[:, candidates], residuals, noise[candidates], count)]
    return chosen


def _gaps(contrasts: Floats) -> Floats:
    """Pairs x genes: the difference in means between each class and its nearest rivals."""
    n_classes = len(contrasts)
    means = (contrasts * (1 - 1 / n_classes)).astype(np.float32)
    products = means @ means.T
    distances = products.diagonal()[:, None] + products.diagonal() - 2 * products
    near = distances <= np.sort(distances, axis=1)[:, [min(_RIVALS, n_classes - 1)]]
    first, second = np.nonzero(np.triu(near | near.T, k=int(n_classes > 1)))
    gaps: Floats = means[first] - means[second]
    return gaps


def _merit(effects: Floats) -> Floats:
    """A gene's best standing in any pair, so that an easy pair cannot take every place."""
    sizes = np.abs(effects)
    last = max(sizes.shape[1] - _CANDIDATES // len(sizes) - 1, 0)
    merit: Floats = (sizes / (np.partition(sizes, last, axis=1)[:, [last]] + 1e-9)).max(axis=0)
    return merit


def _residuals(values: Floats, labels: Ints) -> Floats:
    """Deviations from the class means, scaled so that their products are trusted covariances."""
    known, members = ~np.isnan(values), np.eye(labels.max() + 1)[labels]
    values = np.where(known, values, 0.0)
    means = members.T @ values / np.maximum(members.T @ known, 1)
    freedom = max(len(values) - len(means), 1)
    residuals: Floats = known * (values - means[labels]) * np.sqrt(_TRUST_IN_CORRELATIONS / freedom)
    return residuals


def _forward(gaps: Floats, residuals: Floats, noise: Floats, count: int) -> Ints:
    """A pivoted Cholesky factorisation of the covariance, which leaves what each gene would add."""
    gaps, left = gaps.astype(np.float64), noise.astype(np.float64) + _SAMPLE_NOISE
    factors, distances = np.zeros((count, len(noise))), np.zeros(len(gaps))
    chosen = np.zeros(count, np.int64)
    for step in range(count):
        gains = (_APART + distances) ** -2 @ (gaps * gaps) / left
        gains[chosen[:step]] = -1
        chosen[step] = gene = gains.argmax()
        spread = np.sqrt(left[gene])
        shared = residuals[:, gene] @ residuals + _SAMPLE_NOISE
        factors[step] = factor = (shared - factors[:step, gene] @ factors[:step]) / spread
        added = gaps[:, gene] / spread
        distances += added * added
        gaps -= added[:, None] * factor
        left = np.maximum(left - factor * factor, _GENE_NOISE)
    return chosen

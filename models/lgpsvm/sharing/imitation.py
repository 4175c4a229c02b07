"""Fits a small linear classifier to the decisions of a full one.

It has one direction fewer than there are classes, in the genes that matter most. A profile has as
many directions as genes, so the full model's support vectors have no counterpart here.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from lgpsvm.algebra import solve_positive
from lgpsvm.arrays import Floats, Ints, submatrix
from lgpsvm.fitting.drivers import contributions, driving_genes, signed_weights
from lgpsvm.fitting.fitted import Fit
from lgpsvm.fitting.splits import thinned
from lgpsvm.predict import residuals
from lgpsvm.predict.calibration import class_pairs
from lgpsvm.predict.centroids import Centroids, gene_weights
from lgpsvm.predict.classifier import Calls, Classifier
from lgpsvm.predict.explain import ClassRanges, largest
from lgpsvm.predict.familiarity import Familiarity
from lgpsvm.predict.novelty import Novelty
from lgpsvm.predict.pipeline import Pipeline, toward_unit
from lgpsvm.preprocess.normalise import Kind, Normaliser, normalise
from lgpsvm.preprocess.pca import Projection, scaled
from lgpsvm.preprocess.weights import GeneStats, inverse
from lgpsvm.sharing.form import SharedForm, totals
from lgpsvm.sharing.rounding import rounded, rounded_checks, rounded_sizes
from lgpsvm.svm.machine import Svm
from lgpsvm.svm.space import Parameters

# Fewer genes or a larger ridge say less of the training samples, and agree less with the full
# model. With these, over 97 in 100 calls agree on public cohorts.
MOST_GENES, _RIDGE = 1000, 0.5
_MOST_ROWS, _ROWS_OF_A_CLASS = 800, 5  # more would slow training, and add little agreement
# The mean of a few samples is close to each of them. So a class keeps a gene's difference only if
# that exceeds this many standard errors, divided by the class's size: 5 for three samples.
_ERRORS = 15.0


class Imitation(NamedTuple):
    columns: Ints
    """The cohort's genes that it takes. Samples are normalised among these alone."""
    classifier: Classifier
    stats: GeneStats
    """Rounded, and of the values that its pipeline takes."""

    @classmethod
    def of(cls, fit: Fit) -> Self:
        view, full = fit.view, fit.classifier
        n_classes, kind = view.cohort.n_classes, view.kind
        fills_gaps = fit.pipeline.normaliser.fills_gaps
        genes = np.arange(view.values.shape[1])
        if len(genes) > MOST_GENES:
            genes = np.sort(largest(full.influence.sum(axis=0) + 1e-30, MOST_GENES))
        most = max(_MOST_ROWS, _ROWS_OF_A_CLASS * n_classes)
        some = thinned(np.arange(len(view.train)), view.classes, most)
        values, classes = submatrix(view.cohort.values, view.train[some], genes), view.classes[some]

        own, stats = _described(values, kind, classes, n_classes)
        decisions = fit.pipeline.decide(fit.components.scores[some], fit.components.norms[some])
        normaliser = Normaliser(kind, stats.mean, fills_gaps)
        scale = fit.pipeline.projection.scale[genes]
        projection = _projection(own, stats, scale, decisions, classes)
        scores, norms, _ = projection.apply(own)
        inputs = toward_unit(scores, norms) if fit.pipeline.calibration else scores
        svm = _machine(inputs, decisions)
        pipeline = Pipeline(normaliser, None, projection, svm, fit.pipeline.calibration)

        ranks, ranked = own, stats
        if kind != "ranks":
            ranks, ranked = _described(values, "ranks", classes, n_classes)
        centroids = _centroids(ranked, fills_gaps, full.centroids.noise)
        novelty = Novelty.fit(scores, norms, classes, n_classes, some[:0])
        rows, counts = np.arange(len(some)), np.bincount(classes, minlength=n_classes)
        variances = residuals.gene_variances(centroids.within)
        signs = residuals.measure(ranks, rows, classes, centroids.means, variances, counts)
        distances = novelty.distance(scores, norms) / novelty.radius
        familiarity = Familiarity.fit(distances, np.zeros(len(some)), signs, values)
        novelty, familiarity = rounded_checks(novelty, familiarity)
        influence = contributions(pipeline, stats)
        usual = np.clip((influence @ (values == values).mean(axis=0)).mean(), 0.01, 1)
        classifier = Classifier(pipeline, novelty, centroids, familiarity, influence, float(usual))
        return cls(genes if fit.genes is None else fit.genes[genes], classifier, stats)

    def classify(self, values: Floats, rows: Ints) -> Calls:
        """These rows of the whole cohort's `values`."""
        return self.classifier.classify(submatrix(values, rows, self.columns))

    def form(self, genes: list[str], classes: list[str], fields: dict[str, Any]) -> SharedForm:
        """`genes` name the cohort's columns, and `fields` are this form's own for its result."""
        stats, shares, pipeline = self.stats, self.classifier.influence, self.classifier.pipeline
        genes = [genes[column] for column in self.columns]
        ranges = ClassRanges(stats.means.astype(np.float32), stats.within.astype(np.float32))
        return SharedForm(
            genes,
            self.classifier,
            ranges if pipeline and pipeline.normaliser.kind != "ranks" else None,
            signed_weights(shares, stats),
            totals(fields | {"driving_genes": driving_genes(shares, stats, genes, classes)}),
        )


def _described(
    values: Floats, kind: Kind, classes: Ints, n_classes: int
) -> tuple[Floats, GeneStats]:
    """The normalised values and their statistics, rounded. A class's mean leaves the mean of all
    samples only in the genes where it surely differs, which for a tiny class is in few.
    """
    own = normalise(values, kind)
    exact = GeneStats.of(own, np.arange(len(own)), classes, n_classes)
    sizes = np.maximum(exact.counts, 1)
    # A gene that no class has twice shows no spread, and unrounded would be a sample's own value.
    spread = np.where(exact.counts.max(axis=0) == 1, exact.within.mean(), exact.within)
    errors = spread * (1 / sizes - 1 / sizes.sum(axis=0))
    effects = exact.means - exact.mean
    effects *= np.maximum(1 - (_ERRORS / sizes) ** 2 * errors * inverse(effects**2), 0)
    within = rounded_sizes(spread)
    mean = rounded(exact.mean, np.sqrt(within))
    means = mean + rounded(effects, np.sqrt(within))
    contrasts = (means - means.mean(axis=0)) * n_classes / (n_classes - 1)
    return own, GeneStats(
        mean, rounded_sizes(exact.variance), within, contrasts, means, exact.counts
    )


def _projection(
    values: Floats, stats: GeneStats, scale: Floats, decisions: Floats, classes: Ints
) -> Projection:
    """The directions of a ridge regression for how `decisions` differ between the classes."""
    scale = rounded_sizes(scale * np.sqrt(inverse(scale**2 @ stats.variance)))
    rows = scaled(values.copy(), stats.mean, scale, values.dtype)
    rows = toward_unit(rows, np.einsum("ig,ig->i", rows, rows))
    rows -= rows.mean(axis=0)
    centred, members = decisions - decisions.mean(axis=0), np.eye(len(stats.means))[classes]
    patterns = centred @ (members[:, 1:].T @ centred).T
    mixing = solve_positive(rows @ rows.T + _RIDGE * np.eye(len(rows)), patterns)
    axes = np.linalg.qr(rows.T @ mixing.astype(rows.dtype))[0].T
    loadings = rounded(axes, axes.std(axis=1, keepdims=True))
    shares = scale**2 * stats.variance
    return Projection(
        stats.mean,
        scale,
        np.ascontiguousarray(loadings, np.float32),
        shares * inverse(shares.sum()),
    )


def _machine(scores: Floats, decisions: Floats) -> Svm:
    """Least squares for each pair of classes. Its weights stand where support vectors would."""
    middle, usual = scores.mean(axis=0), decisions.mean(axis=0)
    weights = np.linalg.lstsq(scores - middle, decisions - usual, rcond=1e-6)[0]
    first, second = class_pairs(decisions.shape[1])
    coefficients = (second - 1 == np.arange(second.max())[:, None]).astype(np.float64)
    starts = np.searchsorted(first, np.arange(second.max() + 2))
    return Svm(
        Parameters("linear"), weights.T.copy(), starts, coefficients, usual - middle @ weights
    )


def _centroids(stats: GeneStats, fills_gaps: bool, noise: Floats) -> Centroids:
    means, counts = stats.means.astype(np.float32), stats.counts.max(axis=1)
    return Centroids(
        Normaliser("ranks", stats.mean, fills_gaps),
        means,
        stats.within.astype(np.float32),
        counts,
        gene_weights(means, stats.within, counts[:, None]),
        np.zeros((0, len(stats.mean)), np.float32),
        noise,
    )

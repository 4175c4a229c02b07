"""Two standard classifiers on the model's own outer folds, each tuned inside its training rows.

The other outer folds serve as a fold's inner folds. One model that leaves out folds a and b then
tunes both: on b for a, and on a for b. That halves the fitting, and shows no model its test rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.fitting.cohort import Cohort, centred_gram
from lgpsvm.fitting.splits import Split, k_folds
from lgpsvm.validation.logistic import Product, balanced_weights, logistic_scores
from lgpsvm.validation.shrunken_centroids import ShrunkenCentroids

_C = np.array([1, 10, 100], np.float32)
"""Logistic regression's settings, for samples at a mean square distance of 1 from their mean."""
_ENOUGH_TO_TUNE = 200  # samples in one inner fold


@dataclass(frozen=True)
class Blocks:
    """The cohort's rows in disjoint blocks. The first `tested` are the outer folds' test rows."""

    rows: list[Ints]
    tested: int
    pairs: list[tuple[int, int]]
    """The blocks that are left out together for tuning."""

    @classmethod
    def of(cls, cohort: Cohort, splits: list[Split], rng: np.random.Generator) -> Self:
        rows = [test for _, test in splits]
        if len(splits) == 1:
            inner = k_folds(splits[0][0], cohort.classes, cohort.groups, rng)
            rows += [test for _, test in inner] or [splits[0][0]]
        pairs = [pair for pair in combinations(range(len(rows)), 2) if pair[0] < len(splits)]
        if min(map(len, rows)) >= _ENOUGH_TO_TUNE:
            pairs = [(a, (a + 1) % len(rows)) for a in range(0, len(splits), 2)]
        never_tested = np.setdiff1d(np.arange(len(cohort.classes)), np.concatenate(rows))
        return cls([*rows, never_tested], len(splits), pairs)

    def of_pair(self, pair: tuple[int, ...]) -> Ints:
        return np.concatenate([self.rows[block] for block in pair])

    def best_settings(self, scores: list[Floats], classes: Ints) -> Ints:
        """For each outer fold, the setting with the best balanced accuracy on its inner folds.

        `scores` has settings x classes x samples for each pair. Of equals, the first wins.
        """
        weights = 1 / np.bincount(classes)[classes]
        totals = np.zeros((len(self.rows), len(scores[0])))
        for (a, b), each in zip(self.pairs, scores, strict=True):
            rows, size = self.of_pair((a, b)), len(self.rows[a])
            credit = (each.argmax(axis=1) == classes[rows]) * weights[rows]
            totals[a] += credit[:, size:].sum(axis=1)
            totals[b] += credit[:, :size].sum(axis=1)
        best: Ints = totals[: self.tested].round(9).argmax(axis=1)
        return best


def shrunken_centroids(values: Floats, cohort: Cohort, blocks: Blocks) -> Ints:
    """The calls on each outer fold's test rows, one fold after another."""
    centroids = ShrunkenCentroids.of(values, cohort.classes, cohort.n_classes, blocks.rows)
    inner = [centroids.scores(pair) for pair in blocks.pairs]
    best = blocks.best_settings(inner, cohort.classes)
    calls = [centroids.scores((fold,), each)[0].argmax(axis=0) for fold, each in enumerate(best)]
    return np.concatenate(calls)


def logistic_regression(
    values: Floats,
    gram: Callable[[], Floats],
    cohort: Cohort,
    blocks: Blocks,
    check: Callable[[], None] = lambda: None,
) -> Ints:
    """The calls on each outer fold's test rows, one fold after another.

    `gram` gives the Gram matrix of `values`. `check` is called at every step, and may raise.
    """
    multiply, lengths = _centred_product(values, gram)
    classes, n_classes = cohort.classes, cohort.n_classes
    targets = np.eye(n_classes, dtype=np.float32)[:, classes]

    def product(rows: Floats) -> Floats:
        check()
        return multiply(rows)

    def fit(left_out: list[tuple[int, ...]], settings: Floats) -> Floats:
        """`settings` is models x values of C. Gives models x settings x classes x samples."""
        training = np.ones((len(left_out), len(classes)), np.float32)
        for model, each in enumerate(left_out):
            training[model, blocks.of_pair(each)] = 0
        shares = training / training.sum(axis=1, keepdims=True)
        variance = np.maximum(shares @ lengths - np.vecdot(product(shares), shares), 1e-6)
        weights = balanced_weights(training, classes, n_classes).repeat(settings.shape[1], axis=0)
        scores = logistic_scores(product, targets, weights, (variance[:, None] / settings).ravel())
        return scores.reshape(n_classes, *settings.shape, -1).transpose(1, 2, 0, 3)

    inner = fit(list(blocks.pairs), np.tile(_C, (len(blocks.pairs), 1)))
    held_out = [each[..., blocks.of_pair(p)] for each, p in zip(inner, blocks.pairs, strict=True)]
    best = blocks.best_settings(held_out, classes)
    outer = fit([(fold,) for fold in range(blocks.tested)], _C[best, None])
    return np.concatenate(
        [each[0][:, blocks.rows[fold]].argmax(axis=0) for fold, each in enumerate(outer)]
    )


def _centred_product(values: Floats, gram: Callable[[], Floats]) -> tuple[Product, Floats]:
    """Multiplication by the samples' Gram matrix, centred and with a mean diagonal of 1, and that
    diagonal. Neither step changes a model. With few genes, the matrix is never formed.
    """
    if 2 * values.shape[1] < len(values):
        known = np.maximum((~np.isnan(values)).sum(axis=0), 1)
        genes = np.nan_to_num(values - np.nansum(values, axis=0) / known)
        genes = (genes / (np.linalg.norm(genes) / len(genes) ** 0.5 or 1)).astype(np.float32)
        return lambda rows: rows @ genes @ genes.T, np.vecdot(genes, genes)
    centred = centred_gram(gram().astype(np.float32), len(values))
    centred /= max(centred.diagonal().mean(), 1e-30)
    return lambda rows: rows @ centred, centred.diagonal()

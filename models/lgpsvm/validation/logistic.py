"""Multinomial logistic regression with an L2 penalty, for many training sets at once.

Each model minimises sum(weight * cross entropy) + penalty / 2 * |w|^2, with a free intercept. Its
w is a combination of the samples, so all the models share one product with the Gram matrix at each
step of conjugate gradients. Arrays are classes x models x samples.
"""

from collections.abc import Callable

import numpy as np

from lgpsvm.arrays import Floats, Ints

Product = Callable[[Floats], Floats]
"""Multiplies rows, which have a column for each sample, by the samples' Gram matrix."""

_BIAS_SCALE = 0.1  # steps for the intercept are those of a constant gene with this square
_LARGEST_MOVE = 5.0  # in a sample's scores, since curvature says little about longer steps


def logistic_scores(
    product: Product,
    targets: Floats,
    weights: Floats,
    penalties: Floats,
    tolerance: float = 0.01,
    steps: int = 60,
) -> Floats:
    """Every sample's scores under each model.

    `targets` is classes x samples, with 1 for a sample's class. `weights` is models x samples, with
    0 where a model does not train on a sample. The Gram matrix should have a diagonal near 1. It
    stops when no model's gradient is above `tolerance` times its first.
    """
    shape = (len(targets), *weights.shape)
    penalty, targets = penalties[:, None], targets[:, None]
    scores: Floats = np.zeros(shape, weights.dtype)
    dual, direction, image, last = np.zeros((4, *shape), weights.dtype)
    last_norm, last_bias = np.full(len(weights), np.inf, weights.dtype), scores[:, :, :1].copy()
    bias_move, first = last_bias.copy(), None

    for _ in range(steps):
        chances = np.exp(scores - scores.max(axis=0))
        chances /= chances.sum(axis=0)
        residuals = (chances - targets) * weights
        gradient, bias = residuals + penalty * dual, residuals.sum(axis=2, keepdims=True)
        mapped = product(gradient.reshape(-1, shape[2])).reshape(shape)
        norm = _dot(gradient, mapped) + _BIAS_SCALE * _dot(bias, bias)
        first = norm if first is None else first
        if (norm <= tolerance**2 * first).all():
            break

        # Polak and Ribiere's direction: in the samples' coefficients, and in their scores.
        overlap = _dot(last, mapped) + _BIAS_SCALE * _dot(last_bias, bias)
        keep = np.maximum((norm - overlap) / last_norm, 0)[:, None]
        direction, image = keep * direction - gradient, keep * image - mapped
        bias_move = keep * bias_move - _BIAS_SCALE * bias
        move = image + bias_move
        # A model that is long done keeps no direction: dividing by rounding noise would overflow.
        last_norm = np.where(norm > 1e-3 * tolerance**2 * first + 1e-20, norm, np.inf)
        last, last_bias = gradient, bias

        # One Newton step along it.
        slope = _dot(gradient, image) + _dot(bias, bias_move)
        centred = move - np.einsum("kms,kms->ms", chances, move)
        curvature = _dot(chances * centred, centred * weights) + penalties * _dot(direction, image)
        longest = _LARGEST_MOVE / np.maximum(np.abs(centred).max(axis=0).max(axis=1), 1e-10)
        length = np.clip(-slope / np.maximum(curvature, 1e-20), -longest, longest)[:, None]
        scores += length * move
        dual += length * direction
    return scores


def balanced_weights(training: Floats, classes: Ints, n_classes: int) -> Floats:
    """Models x samples: each class weighs the same among the samples where `training` is 1."""
    counts = training @ np.eye(n_classes, dtype=training.dtype)[classes]
    each = counts.sum(axis=1, keepdims=True) / n_classes / np.maximum(counts, 1)
    weights: Floats = training * each[:, classes]
    return weights


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.vecdot(first, second).sum(axis=0)
    return products

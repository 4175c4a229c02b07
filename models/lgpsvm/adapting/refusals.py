"""When a lab's samples cannot adapt a model. Each refusal says why, and what to do."""

import numpy as np

from lgpsvm.adapting.moving import Parent
from lgpsvm.arrays import Floats, Ints
from lgpsvm.errors import DataError

LEAST_SAMPLES, LEAST_OF_A_CLASS, LEAST_GENES = 10, 3, 5
_MARKERS = 30
# Set on public studies, so that 9 in 10 cohorts of another tissue fall short.
LEAST_AGREEMENT = 0.42
_REVERSED, _SURELY = -0.25, 2.0  # a slope, and standard errors


def check_samples(independent: int, labelled: Ints) -> None:
    """`labelled` counts each class's independent samples."""
    if independent < LEAST_SAMPLES and labelled.min() < LEAST_OF_A_CLASS:
        raise DataError(
            f"Too few samples to adapt on: {independent}, counting a patient's samples and "
            f"near-identical ones once. Send at least {LEAST_SAMPLES}, or {LEAST_OF_A_CLASS} "
            f"labelled samples of every class."
        )


def check_genes(shared: int, total: int) -> None:
    if shared < LEAST_GENES:
        raise DataError(
            f"Too few genes to adapt on: {shared} of the model's {total:,} have values in most "
            f"samples and tell its classes apart, and at least {LEAST_GENES} are needed. Send "
            f"more of its genes, or train a model on the genes that this lab measures."
        )


def check_direction(parent: Parent, ranks: Floats, classes: Ints) -> None:
    """Reversed values or labels show the classes just as clearly, with their names swapped."""
    profile = parent.profile(ranks.mean(axis=0))
    if profile.slope < min(_REVERSED, -_SURELY * profile.error):
        raise DataError(
            "These values run against the model's: genes that were high in training are low "
            "here. If they are qPCR cycles, set measure=ct. Otherwise check that the gene ids "
            "match the values."
        )
    labelled = classes >= 0
    if len(np.unique(classes[labelled])) < 2:
        return
    weighted = parent.effects[classes[labelled]] * parent.centroids.weights
    deviations = ranks[labelled] - ranks[labelled].mean(axis=0)
    support = ((weighted - weighted.mean(axis=0)) * deviations).sum(axis=1)
    if support.mean() < -_SURELY * support.std(ddof=1) / np.sqrt(len(support)):
        raise DataError(
            "The labels run against the model: the labelled samples look like other classes than "
            "their own. Check that the labels are not swapped. If the values are qPCR cycles, set "
            "measure=ct."
        )


def check_tissue(parent: Parent, ranks: Floats) -> None:
    if (found := agreement(parent, ranks)) < LEAST_AGREEMENT:
        raise DataError(
            f"These samples do not show the model's classes. Its marker genes should rise and fall "
            f"together as they did in training, but the agreement is {found:.2f}, where at least "
            f"{LEAST_AGREEMENT} is expected. The samples may be of another tissue, or nearly all "
            f"of one class, or lack the genes that matter. Send samples of several of the model's "
            f"classes, or train a model on this lab's."
        )


def agreement(parent: Parent, ranks: Floats) -> float:
    """The correlation of the markers' covariances in the lab with those that the classes cause.

    It is corrected for the noise of few samples, so that one threshold suits any number.
    """
    strengths = parent.centroids.weights * parent.effects.var(axis=0)
    markers = np.argsort(-strengths, kind="stable")[:_MARKERS]
    pairs, effects = np.triu_indices(len(markers), 1), parent.effects[:, markers]
    covariances = np.cov(ranks[:, markers].T)
    expected, seen = (
        each[pairs] - each[pairs].mean() for each in (effects.T @ effects, covariances)
    )
    noise = np.outer(covariances.diagonal(), covariances.diagonal())[pairs].sum() / len(ranks)
    size = max(seen @ seen - noise, seen @ seen / 4)
    return float(np.clip(expected @ seen / np.sqrt(expected @ expected * size + 1e-30), -1, 1))

"""When a lab's samples cannot adapt a model. Each refusal says why, and what to do."""

import numpy as np

from lgpsvm.adapting.moving import Parent, Profile
from lgpsvm.arrays import Floats, Ints
from lgpsvm.errors import DataError

LEAST_SAMPLES, LEAST_OF_A_CLASS, LEAST_GENES = 10, 3, 5
_MARKERS, _VARIABLE_GENES, _MARKERS_PART = 30, 50, 0.6
_UNEVEN = 0.4  # of the variance between classes, what a mix of 9 to 1 leaves
# Set on public studies, so that over 9 in 10 cohorts of another tissue fall short.
_AGREEMENT, _FOR_SKEW, _MOST_SKEW = 0.46, 0.15, 2.5
_KEPT, _NEAR = 0.8, 0.5  # a profile's slope, and its offsets' variance against that within classes
_REVERSED, _SURELY, _VERY_SURELY = -0.25, 2.0, 3.0  # a slope, and standard errors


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


def check_profiles(parent: Parent, ranks: Floats, classes: Ints) -> None:
    """Refuses another tissue, and reversed values or labels, which would swap the classes."""
    support, profile = label_support(parent, ranks, classes), parent.profile(ranks.mean(axis=0))
    found, needed = agreement(parent, ranks), _AGREEMENT - _FOR_SKEW * skewness(parent, ranks)
    # A handful of samples may fail to show how genes vary, and then their labels can vouch.
    vouched = len(ranks) < LEAST_SAMPLES and support > _SURELY
    if found < needed and not vouched and not _is_like_training(parent, profile):
        raise DataError(
            f"These samples do not show the model's classes. Genes should rise and fall together "
            f"as they did in training, but the agreement is {found:.2f}, where at least "
            f"{needed:.2f} is expected. The samples may be of another tissue, or all of one "
            f"class, or lack the genes that matter. Send samples of several of the model's "
            f"classes, or train a model on this lab's."
        )
    if support < -_VERY_SURELY:
        raise DataError(
            "The labels run against the model: the labelled samples look like other classes than "
            "their own. Check that the labels are not swapped. If the values are qPCR cycles, set "
            "measure=ct, and if they are not, set measure=expression."
        )
    if support < _SURELY and profile.slope < min(_REVERSED, -_SURELY * profile.error):
        raise DataError(
            "These values run against the model's: genes that were high in training are low "
            "here. If they are qPCR cycles, set measure=ct, and if they are not, set "
            "measure=expression. Failing that, labels on more samples can settle the direction."
        )


def label_support(parent: Parent, ranks: Floats, classes: Ints) -> float:
    """A t statistic, positive where labelled samples differ as their classes did in training."""
    ranks, classes = ranks[classes >= 0], classes[classes >= 0]
    if len(classes) < 4 or classes.min() == classes.max():
        return 0.0
    weighted = parent.effects[classes] * parent.centroids.weights
    each = ((weighted - weighted.mean(axis=0)) * (ranks - ranks.mean(axis=0))).sum(axis=1)
    return float(each.mean() * np.sqrt(len(each)) / (each.std(ddof=1) + 1e-30))


def agreement(parent: Parent, ranks: Floats) -> float:
    """From -1 to 1: how far genes vary together in the lab as they did in training.

    The markers show whether the classes are there. The most variable genes show whether the
    tissue is, even if one class is all that was sent.
    """
    old, effects = parent.centroids, parent.effects / np.sqrt(len(parent.effects))
    between = (effects**2).sum(axis=0)
    markers = np.argsort(-old.weights * between, kind="stable")[:_MARKERS]
    variable = np.argsort(-old.within - between, kind="stable")[:_VARIABLE_GENES]
    causes = np.vstack([old.factors, effects * _UNEVEN**0.5])
    of_markers = _correlation(effects[:, markers], ranks[:, markers])
    of_variable = _correlation(causes[:, variable], ranks[:, variable])
    return _MARKERS_PART * of_markers + (1 - _MARKERS_PART) * of_variable


def skewness(parent: Parent, ranks: Floats) -> float:
    """High where a few samples stand out toward a class. So few can cause little agreement."""
    scores = (ranks - ranks.mean(axis=0)) @ (parent.effects * parent.centroids.weights).T
    by_class = (scores**3).mean(axis=0) / (scores.std(axis=0) ** 3 + 1e-30)
    return float(np.clip(by_class.max(), 0, _MOST_SKEW))


def _is_like_training(parent: Parent, profile: Profile) -> bool:
    """Only the same tissue keeps every gene at its level, which one class alone can show."""
    is_near = (profile.offsets**2).mean() < _NEAR * parent.centroids.within.mean()
    return bool(is_near and profile.slope - _SURELY * profile.error > _KEPT)


def _correlation(causes: Floats, ranks: Floats) -> float:
    """Between the genes' covariances in `ranks` and those that `causes` would give.

    It is corrected for the noise of few samples, so that one threshold suits any number.
    """
    pairs, covariances = np.triu_indices(ranks.shape[1], 1), np.cov(ranks.T)
    expected, seen = (each[pairs] - each[pairs].mean() for each in (causes.T @ causes, covariances))
    noise = np.outer(covariances.diagonal(), covariances.diagonal())[pairs].sum() / len(ranks)
    size = max(seen @ seen - noise, seen @ seen / 4)
    return float(np.clip(expected @ seen / np.sqrt(expected @ expected * size + 1e-30), -1, 1))

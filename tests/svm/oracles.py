"""The kernels as their formulas read, LIBSVM on top of them, and small made-up cohorts."""

import itertools

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from lgpsvm.svm.machine import held_out_decisions
from lgpsvm.svm.search import Fold
from lgpsvm.svm.space import Space

KERNELS = ["linear", "gaussian", "polynomial", "lgp"]


def gram(p, x, z):
    if p.kernel == "linear":
        return x @ z.T
    if p.kernel == "gaussian":
        return np.exp(-p.gamma * cdist(x, z, "sqeuclidean"))

    def polynomial(dots):
        return (p.eta * dots + p.delta) ** p.degree

    if p.kernel == "polynomial":
        return polynomial(x @ z.T)
    own_x, own_z = polynomial((x * x).sum(axis=1)), polynomial((z * z).sum(axis=1))
    bracket = own_x[:, None] - 2 * polynomial(x @ z.T) + own_z
    bracket[cdist(x, z) == 0] = 0
    return p.beta1 * x @ z.T + p.beta2 * np.exp(-p.beta3 * p.gamma * bracket)


def libsvm(p, scores, classes, weights=None):
    weights = None if weights is None else dict(enumerate(weights))
    svc = SVC(kernel="precomputed", C=p.C, class_weight=weights, decision_function_shape="ovo")
    return svc.fit(gram(p, scores, scores), classes)


def pairs(starts, coefficients):
    """For each pair of classes in LIBSVM's layout: the classes, support vectors and weights."""
    for c, d in itertools.combinations(range(len(starts) - 1), 2):
        own, other = np.arange(starts[c], starts[c + 1]), np.arange(starts[d], starts[d + 1])
        yield c, d, np.r_[own, other], np.r_[coefficients[d - 1, own], coefficients[c, other]]


def dual_objectives(p, support, starts, coefficients):
    kernel = gram(p, support, support)
    return np.array(
        [
            np.abs(a).sum() - a @ kernel[np.ix_(rows, rows)] @ a / 2
            for _, _, rows, a in pairs(starts, coefficients)
        ]
    )


def draw(kernel, count, seed=0):
    """Parameters from the whole search range, a fifth of their coordinates at its edges."""
    space = Space(kernel)
    positions = np.random.default_rng(seed).uniform(-0.125, 1.125, (count, space.dimensions))
    return [space.parameters(position) for position in positions.clip(0, 1)]


def blobs(n=60, dimensions=8, n_classes=3, apart=0.6, seed=0):
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.arange(n) % n_classes)
    centres = apart * rng.normal(size=(n_classes, dimensions))
    return centres[classes] + rng.normal(size=(n, dimensions)), classes


def splits(scores, classes, count=3):
    """Training scores and classes, then test scores and classes, for each fold."""
    tested = [np.arange(len(scores)) % count == fold for fold in range(count)]
    return [(scores[~test], classes[~test], scores[test], classes[test]) for test in tested]


def folds(scores, classes, count=3):
    return [Fold.of_scores(*split, classes.max() + 1) for split in splits(scores, classes, count)]


def fresh(problem):
    """A copy, since solving uses a problem up."""
    return problem._replace(dots=problem.dots.copy())


def decide(fold, parameters):
    return held_out_decisions(fresh(fold.problem), parameters, len(fold.test_classes))

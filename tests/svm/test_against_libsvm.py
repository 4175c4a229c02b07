"""The solver beside scikit-learn's LIBSVM, over the whole search range."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from tests.svm import oracles

import lgpsvm
from lgpsvm.svm.compiled import TOLERANCE
from lgpsvm.svm.machine import Svm, vote
from lgpsvm.svm.space import Parameters

COHORTS = ["colon_alon", "aml_all_golub", "lung_bhattacharjee_1543", "stjude_yeoh_2526"]


@pytest.fixture(scope="module")
def real_folds(shared_data):
    folds = []
    for name in COHORTS:
        dataset = lgpsvm.read_dataset(shared_data / f"{name}.csv.gz")
        classes = np.unique(dataset.labels, return_inverse=True)[1]
        train, test, train_classes, _ = train_test_split(
            dataset.values.astype(float), classes, test_size=0.4, stratify=classes, random_state=0
        )
        pca = make_pipeline(MinMaxScaler(), PCA(0.95, svd_solver="full")).fit(train)
        folds.append((pca.transform(train), train_classes, pca.transform(test)))
    return folds


@pytest.fixture(scope="module")
def made_up_folds():
    cohorts = [oracles.blobs(90, 40, n_classes, apart=0.3) for n_classes in (2, 5)]
    return [(scores[:47], classes[:47], scores[47:]) for scores, classes in cohorts]


@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
@pytest.mark.parametrize("kernel", oracles.KERNELS)
@pytest.mark.parametrize("source", ["real_folds", "made_up_folds"])
def test_objectives_and_labels_match(source, kernel, weighted, request):
    agreed = []
    for seed, (train, classes, test) in enumerate(request.getfixturevalue(source)):
        n_classes = classes.max() + 1
        # Not exactly balanced: a small C then leaves a range of optimal biases, of which
        # LIBSVM takes whichever end its rounding leads to, and we the middle.
        weights = np.random.default_rng(seed).uniform(0.3, 3, n_classes) if weighted else None
        for p in oracles.draw(kernel, 40, seed):
            ours = Svm.fit(train, classes, n_classes, p, weights)
            theirs = oracles.libsvm(p, train, classes, weights)
            starts = np.r_[0, theirs.n_support_.cumsum()]
            np.testing.assert_allclose(
                oracles.dual_objectives(p, ours.support, ours.starts, ours.coefficients),
                oracles.dual_objectives(p, train[theirs.support_], starts, theirs.dual_coef_),
                rtol=TOLERANCE,
            )
            labels = theirs.predict(oracles.gram(p, test, train))
            agreed.extend(vote(ours.decide(test), n_classes) == labels)
    assert np.mean(agreed) >= 0.995


def test_decisions_have_libsvms_order_and_sign():
    scores, classes = oracles.blobs(80, n_classes=4)
    p = Parameters("gaussian", gamma=0.1)
    expected = oracles.libsvm(p, scores, classes).decision_function(oracles.gram(p, scores, scores))
    np.testing.assert_allclose(Svm.fit(scores, classes, 4, p).decide(scores), expected, atol=5e-3)

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

from lgpsvm.predict.novelty import Novelty


def test_distance_and_isolation_count_what_pca_drops():
    rng, classes = np.random.default_rng(0), np.arange(40) % 3
    whole = rng.normal(size=(40, 9)) + 2 * np.eye(3, 9)[classes]
    whole[:30, 6:] = 0  # only the new samples reach beyond the components
    scores, norms = whole[:, :6], (whole**2).sum(axis=1)
    novelty = Novelty.fit(scores[:30], norms[:30], classes[:30], 3, np.arange(30))

    centres = [whole[:30][classes[:30] == c].mean(axis=0) for c in range(3)]
    np.testing.assert_allclose(novelty.distance(scores, norms), cdist(whole, centres).min(axis=1))

    ridge = KernelRidge(alpha=0.1, kernel="rbf", gamma=0.5 / norms[:30].mean())
    support = ridge.fit(whole[:30], np.eye(3)[classes[:30]]).predict(whole)
    for called in (classes, (classes + 1) % 3):
        expected = -np.log(np.maximum(support[np.arange(40), called], 0.02))
        np.testing.assert_allclose(novelty.isolation(scores, norms, called), expected, atol=1e-9)

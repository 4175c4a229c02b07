import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from tests import simulated

import lgpsvm
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.pipeline import Steps
from lgpsvm.fitting.splits import k_folds
from lgpsvm.preprocess.pca import Pca
from lgpsvm.preprocess.weights import GeneStats


def cohort_of(dataset):
    return Cohort.of(dataset.values, np.unique(dataset.labels, return_inverse=True)[1])


def assert_matches_scikit_learn(cohort):
    rows = np.arange(len(cohort.values))
    for train, test in k_folds(rows, cohort.classes, cohort.groups, np.random.default_rng(0)):
        oracle = make_pipeline(SimpleImputer(), MinMaxScaler(), PCA(0.95, svd_solver="full"))
        expected = oracle.fit(cohort.values[train]).transform(cohort.values[np.r_[train, test]])
        pca = Steps(cohort, "paper", "none").pca(train, test)
        signs = np.sign((expected * pca.scores).sum(axis=0))
        np.testing.assert_allclose(pca.scores * signs, expected, atol=1e-7)
        if not np.isnan(cohort.values).any():
            projected = pca.projection().apply(cohort.values[test])[0]
            np.testing.assert_allclose(projected * signs, expected[len(train) :], atol=1e-7)


@pytest.mark.parametrize("name", ["colon_alon", "aml_all_golub", "stjude_yeoh_2526"])
def test_paper_scores_match_scikit_learn_on_real_folds(shared_data, name):
    assert_matches_scikit_learn(cohort_of(lgpsvm.read_dataset(shared_data / f"{name}.csv.gz")))


@pytest.mark.parametrize("genes", [24, 1500])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_paper_scores_match_scikit_learn_with_few_genes_and_with_gaps(genes, missing):
    dataset = simulated.cohort(genes=genes)
    dataset.values[:, 3] = 5
    dataset.values[np.random.default_rng(0).random(dataset.values.shape) < missing] = np.nan
    assert_matches_scikit_learn(cohort_of(dataset))


def test_a_large_fold_finds_the_leading_components_without_a_full_decomposition():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(100, 3)) @ rng.normal(size=(3, 300)) + rng.normal(0, 0.1, (100, 300))
    rows = np.arange(100)
    stats = GeneStats.of(values, rows, rows % 2, 2)
    pca = Pca.fit(values, rows, rows[:0], stats, np.ones(300), 0.99, most=10)
    expected = PCA(3, svd_solver="full").fit_transform(values)
    np.testing.assert_allclose(np.abs(pca.scores), np.abs(expected), atol=1e-3)


@pytest.mark.parametrize("recipe, kind", [("paper", "none"), ("auto", "ranks")])
@pytest.mark.parametrize("seed", range(3))
def test_changing_validation_rows_changes_nothing_fitted(recipe, kind, seed):
    rng, dataset = np.random.default_rng(seed), simulated.cohort(seed=seed)
    test, train = np.split(rng.permutation(36), [8])
    before = Steps(cohort_of(dataset), recipe, kind).pca(train, test)
    dataset.values[test] = rng.lognormal(9, 3, (8, 200))
    changed = cohort_of(dataset)
    changed.classes[test] = rng.integers(3, size=8)
    after = Steps(changed, recipe, kind).pca(train, test)
    np.testing.assert_array_equal(before.scale, after.scale)
    np.testing.assert_array_equal(before.scores[:28], after.scores[:28])
    np.testing.assert_array_equal(before.projection().loadings, after.projection().loadings)

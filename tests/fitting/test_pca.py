import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from tests import simulated

import lgpsvm
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.recipes import steps_for
from lgpsvm.fitting.splits import k_folds
from lgpsvm.options import TrainOptions
from lgpsvm.preprocess.pca import every_component, from_gram


def cohort_of(dataset):
    return Cohort.of(dataset.values, np.unique(dataset.labels, return_inverse=True)[1])


def fitted(cohort, recipe, kind, train, test):
    """A fold's PCA, and the projection that is fitted without its test rows."""
    steps = steps_for(TrainOptions(recipe=recipe))
    alone = steps.view(cohort, kind, train)
    projection = steps.projection(alone, steps.start, steps.components(alone, steps.start, True))
    return steps.components(steps.view(cohort, kind, train, test), steps.start), projection


def assert_matches_scikit_learn(cohort):
    rows = np.arange(len(cohort.values))
    for train, test in k_folds(rows, cohort.classes, cohort.groups, np.random.default_rng(0)):
        oracle = make_pipeline(SimpleImputer(), MinMaxScaler(), PCA(0.95, svd_solver="full"))
        expected = oracle.fit(cohort.values[train]).transform(cohort.values[np.r_[train, test]])
        pca, projection = fitted(cohort, "paper", "none", train, test)
        signs = np.sign((expected * pca.scores).sum(axis=0))
        np.testing.assert_allclose(pca.scores * signs, expected, atol=1e-7)
        if not np.isnan(cohort.values).any():
            projected = projection.apply(cohort.values[test])[0]
            np.testing.assert_allclose(abs(projected), abs(expected[len(train) :]), atol=1e-4)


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
    centred = values - values.mean(axis=0)
    pca = from_gram(centred @ centred.T, 100, 0.99, most=10)
    expected = PCA(3, svd_solver="full").fit_transform(values)
    np.testing.assert_allclose(np.abs(pca.scores), np.abs(expected), atol=1e-3)


@pytest.mark.parametrize("recipe, kind", [("paper", "none"), ("auto", "ranks")])
@pytest.mark.parametrize("seed", range(3))
def test_changing_validation_rows_changes_nothing_fitted(recipe, kind, seed):
    rng, dataset = np.random.default_rng(seed), simulated.cohort(seed=seed)
    test, train = np.split(rng.permutation(36), [8])
    before = fitted(cohort_of(dataset), recipe, kind, train, test)
    dataset.values[test] = rng.lognormal(9, 3, (8, 200))
    changed = cohort_of(dataset)
    changed.classes[test] = rng.integers(3, size=8)
    after = fitted(changed, recipe, kind, train, test)
    # Folds cut their dot products from one matrix, so the last bits can differ.
    np.testing.assert_array_equal(before[1].scale, after[1].scale)
    np.testing.assert_allclose(before[0].scores[:28], after[0].scores[:28], atol=1e-3)
    np.testing.assert_allclose(abs(before[1].loadings), abs(after[1].loadings), atol=1e-3)


def test_the_shortcut_for_all_components_gives_the_dot_products_that_pca_does():
    values = np.random.default_rng(0).normal(size=(40, 300)) / 300**0.5
    values -= values[:30].mean(axis=0)
    expected = PCA(29, svd_solver="full").fit(values[:30]).transform(values)
    scores = every_component(values @ values.T, 30).scores
    np.testing.assert_allclose(scores @ scores.T, expected @ expected.T, atol=2e-4)

from dataclasses import replace

import numpy as np
import pytest
from tests import simulated

import lgpsvm
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.recipes import Auto
from lgpsvm.fitting.splits import k_folds
from lgpsvm.fitting.tuner import Tuner
from lgpsvm.fitting.view import View
from lgpsvm.options import TrainOptions
from lgpsvm.preprocess.harmonise import BatchEffects

ROWS, CLASSES = np.arange(36), np.repeat([0, 1, 2], [14, 12, 10])
TRAIN, TEST = np.flatnonzero(ROWS % 4), ROWS[::4]


def tuner(values, classes=CLASSES, batches=0 * ROWS, **options):
    options = TrainOptions(particles=6, iterations=3, **options)
    cohort = Cohort(values, classes, 3, ROWS, ROWS, batches)
    return Tuner(cohort, TRAIN, options, np.random.default_rng(0))


@pytest.mark.parametrize(
    "options", [{}, {"recipe": "paper"}, {"max_genes": 12}, {"batches": ROWS // 2 % 2}]
)
def test_nothing_in_an_outer_fold_sees_its_test_rows(options):
    values, classes = simulated.cohort(effect=0.5).values, CLASSES.copy()

    def answers():
        fit, fresh = tuner(values, classes, **options).fit(), simulated.cohort(seed=1).values
        calls = fit.classifier.classify(fresh if fit.genes is None else fresh[:, fit.genes])
        return np.column_stack([calls.scores, calls.withheld])

    before = answers()
    values[TEST], classes[TEST] = -values[TEST] * 1e6, 1
    # Folds cut their dot products from one matrix, so the last bits can differ.
    np.testing.assert_allclose(answers(), before, atol=2e-3)


@pytest.mark.parametrize("recipe", ["auto", "paper"])
@pytest.mark.parametrize("genes", [24, 300])
def test_a_fit_for_its_test_rows_calls_them_as_a_whole_model_does(recipe, genes):
    values = simulated.cohort(genes=genes, effect=0.8).values
    whole, quick = (tuner(values, recipe=recipe).fit(test) for test in (None, TEST))
    expected, calls = whole.classifier.classify(values[TEST]), quick.classify(TEST)
    np.testing.assert_allclose(calls.scores, expected.scores, atol=2e-3)
    np.testing.assert_array_equal(calls.withheld, expected.withheld)
    np.testing.assert_allclose(quick.classifier.influence, whole.classifier.influence, atol=1e-3)


def test_the_linear_baseline_is_the_model_itself_when_that_is_linear():
    fit = tuner(simulated.cohort(effect=0.5).values, kernel="linear").fit(TEST)
    sent = fit._embed(TEST)
    own = fit.pipeline.call(sent.scores, sent.norms)[0]
    np.testing.assert_array_equal(fit.linear_classes(TEST), own)


@pytest.mark.parametrize("rarest, folds", [(1500, 1), (30, 4)])
def test_a_large_cohort_tunes_on_fewer_folds_unless_a_class_is_rare(rarest, folds):
    classes = (np.arange(3000) < rarest).astype(int)
    splits = k_folds(np.arange(3000), classes, np.arange(3000), np.random.default_rng(0))
    assert len(Auto("lgp", 1, 0.4).enough(splits, classes)) == folds


def test_the_swarm_takes_weight_from_the_markers_where_the_signal_is_in_every_gene():
    def share(genes_with_signal, effect):
        values = np.random.default_rng(0).normal(8, 1, (200, 3000))
        values[:100, :genes_with_signal] += effect * (-1) ** np.arange(genes_with_signal)
        estimator = lgpsvm.LGPClassifier(random_state=0).fit(values, np.arange(200) < 100)
        return estimator.search_.parameters["marker_share"]

    assert share(3000, 0.07) < 0.1 and share(4, 1.2) > 0.3


@pytest.mark.parametrize("row", [0, 17, 35])
@pytest.mark.parametrize(
    "spoil, reason",
    [(np.exp2, "another scale"), (np.zeros_like, "same value"), (np.flip, "another order")],
)
def test_one_odd_training_sample_is_named_and_steers_nothing(row, spoil, reason):
    own, fresh = (simulated.cohort(genes=50, seed=seed) for seed in (0, 1))
    own.values[:], fresh.values[:] = np.log2(own.values), np.log2(fresh.values)
    own.values[row] = spoil(own.values[row])
    model = simulated.train(own, validation="none")
    [odd] = model.result.odd_samples
    assert odd.sample == f"s{row}" and reason in odd.reason
    assert [each.top_class for each in model.predict(fresh)] == fresh.labels


@pytest.mark.parametrize("unlogged", [[0, 13, 26], [1, 14, 27]])
def test_several_odd_samples_steer_nothing_wherever_they_stand(unlogged):
    rng, classes = np.random.default_rng(0), np.arange(60) % 2
    values = rng.normal(8, 2.5, 1000) + rng.normal(0, 0.3, (60, 1000)) + 0.25 * classes[:, None]
    spoilt, rest = values.copy(), np.setdiff1d(np.arange(60), unlogged)
    spoilt[unlogged] = 2 ** values[unlogged]
    fit = Tuner(Cohort.of(spoilt, classes), np.arange(60), TrainOptions(), rng).fit()
    assert (list(fit.odd), fit.view.kind) == (unlogged, "none")
    clean = View.of(Cohort.of(values, classes), "none", rest)
    np.testing.assert_allclose(fit.view.grams, clean.grams, atol=1e-4)


def test_a_small_class_that_differs_in_every_gene_is_not_odd():
    dataset = simulated.cohort((30, 3))
    dataset.values[30:] = np.random.default_rng(0).lognormal(5, 2, (3, 200))
    assert simulated.train(dataset, validation="none").result.odd_samples == []


def test_batch_offsets_are_least_squares_beside_the_classes():
    rng, batches = np.random.default_rng(0), (ROWS % 3 == 0) | (ROWS > 30)
    design = np.column_stack([np.eye(3)[CLASSES], batches])
    values = design @ rng.normal(0, 5, (4, 60)) + rng.normal(0, 0.3, (36, 60))
    offsets = BatchEffects.fit(values, ROWS, CLASSES, batches.astype(int)).offsets
    expected = np.linalg.lstsq(design, values, rcond=None)[0][3]
    np.testing.assert_allclose(offsets[1] - offsets[0], expected, atol=0.03)


def lab(seed, genes, change):
    dataset = simulated.cohort(genes=400, seed=seed)
    values = change(dataset.values * np.random.default_rng(seed).lognormal(0, 0.7, 400))
    names = [f"lab{seed}-{name}" for name in dataset.samples]
    return replace(dataset, values=values[:, genes], genes=dataset.genes[genes], samples=names)


def test_cohorts_on_their_own_scales_and_genes_train_one_model_for_a_third_lab():
    first, second = lab(1, slice(0, 300), np.log2), lab(2, slice(4, 400), np.rint)
    model, third = lgpsvm.train([first, second]), lab(3, slice(0, 400, 2), np.sqrt)
    assert len(model.genes) == 400
    assert model.result.metrics.balanced_accuracy.value == 1
    assert model.result.withheld <= 7
    assert [each.top_class for each in model.predict(third)] == third.labels

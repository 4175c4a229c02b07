from dataclasses import replace

import numpy as np
import pytest
from tests import simulated

import lgpsvm

FRESH = simulated.cohort(seed=1)


@pytest.fixture(scope="module", params=["auto", "paper"])
def model(request):
    return simulated.train(simulated.cohort(), recipe=request.param, validation="none")


def send(model, values):
    return model.predict(replace(FRESH, values=values))


def without(genes):
    kept = np.setdiff1d(np.arange(200), genes)
    return replace(FRESH, values=FRESH.values[:, kept], genes=[FRESH.genes[g] for g in kept])


def test_fresh_samples_get_their_class(model):
    predictions = model.predict(FRESH)
    assert [each.label for each in predictions] == FRESH.labels
    assert {(each.gene_coverage, len(each.reasons)) for each in predictions} == {(1, 0)}


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_a_result_is_the_same_alone_and_in_any_batch_or_gene_order(recipe):
    # So many genes that the samples fill more than one of the model's own batches.
    model = simulated.train(simulated.cohort(genes=40_003), recipe=recipe, validation="none")
    dataset = simulated.cohort(genes=40_003, seed=1)
    dataset.values[::3, ::7] = np.nan
    together = model.predict(dataset)
    assert [model.predict(simulated.rows(dataset, [row]))[0] for row in range(36)] == together
    backwards = replace(dataset, values=dataset.values[:, ::-1], genes=dataset.genes[::-1])
    assert model.predict(backwards) == together


@pytest.mark.parametrize(
    "values, reason",
    [
        (np.random.default_rng(0).permuted(FRESH.values, axis=1), "does not resemble"),
        (FRESH.values / FRESH.values.mean(axis=0), "does not resemble"),
        (np.full((36, 200), 128.0), "same value"),
        (np.zeros((36, 200)), "same value"),
        (np.full((36, 200), np.nan), "genes are missing"),
        (np.where(FRESH.values > 300, FRESH.values, 0), "share the lowest value"),
    ],
)
def test_profiles_of_another_kind_are_withheld_with_a_reason(model, values, reason):
    for each in send(model, values):
        assert each.label is None and each.top_class in model.classes
        assert reason in each.reasons[0]


@pytest.mark.parametrize("change", [np.log2, lambda values: 10 * values, lambda v: 1e200 * v])
def test_another_unit_gives_the_same_call_or_none(model, change):
    labels = [each.label for each in send(model, change(FRESH.values))]
    assert labels == (FRESH.labels if model.options.recipe == "auto" else [None] * 36)


def test_a_small_panel_withholds_another_unit():
    model = simulated.train(simulated.cohort(genes=30), validation="none")
    fresh = simulated.cohort(genes=30, seed=1)
    assert [each.label for each in model.predict(fresh)] == fresh.labels
    logged = replace(fresh, values=np.log2(fresh.values))
    assert all("another scale" in each.reasons[0] for each in model.predict(logged))


def test_a_small_panel_ignores_depth():
    model = simulated.train(simulated.cohort(genes=30), validation="none")
    fresh = simulated.cohort(genes=30, seed=1)
    deeper = replace(fresh, values=10 * fresh.values)
    assert [each.label for each in model.predict(deeper)] == fresh.labels


def test_a_minority_class_of_log_ratios_gets_its_calls():
    own, fresh = (simulated.cohort((45, 12), seed=seed) for seed in (0, 1))
    centre = np.median(np.log2(own.values), axis=0)
    model = simulated.train(replace(own, values=np.log2(own.values) - centre), validation="none")
    predictions = model.predict(replace(fresh, values=np.log2(fresh.values) - centre))
    assert [each.label for each in predictions] == fresh.labels


def test_samples_as_sparse_as_the_training_data_get_their_calls():
    own, fresh = (simulated.cohort((25, 25), genes=400, seed=seed) for seed in (0, 1))
    for dataset, seed in ((own, 2), (fresh, 3)):
        dataset.values[np.random.default_rng(seed).random((50, 400)) < 0.5] = np.nan
    predictions = simulated.train(own, validation="none").predict(fresh)
    assert sum(each.label is None for each in predictions) <= 3


def test_coverage_follows_the_genes_influence(model):
    bystanders, markers = model.predict(without(range(100, 140))), model.predict(without(range(24)))
    assert [each.label for each in bystanders] == FRESH.labels
    assert bystanders[0].gene_coverage > 0.9
    assert markers[0].gene_coverage < 0.5 and markers[0].label is None


def test_an_unseen_class_is_more_novel_than_a_known_one():
    model = simulated.train(simulated.cohort((15, 15, 0)), validation="none")
    novelty = [each.novelty for each in model.predict(FRESH)]
    assert max(novelty[:26]) < min(novelty[26:])


def test_min_probability_withholds_uncertain_calls():
    model = simulated.train(simulated.cohort(effect=0.6), validation="none")
    predictions = model.predict(simulated.cohort(effect=0.6, seed=1), min_probability=0.7)
    unsure = [max(each.probabilities.values()) < 0.7 for each in predictions]
    assert [each.label is None for each in predictions] == unsure
    assert 0 < sum(unsure) < 36


def test_min_probability_is_refused_where_there_are_no_probabilities():
    model = simulated.train(simulated.cohort(), recipe="paper", validation="none")
    with pytest.raises(lgpsvm.DataError, match="recipe paper has none"):
        model.predict(FRESH, min_probability=0.5)


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_golubs_test_set(shared_data, recipe):
    golub = lgpsvm.read_dataset(shared_data / "aml_all_golub.csv.gz")
    is_training = np.array([int(name[1:]) <= 38 for name in golub.samples])
    model = lgpsvm.train(simulated.rows(golub, is_training), recipe=recipe, validation="none")
    result = model.evaluate(simulated.rows(golub, ~is_training))
    assert result.withheld <= 1
    assert result.metrics.accuracy.value >= {"auto": 0.94, "paper": 0.75}[recipe]

import pickle
import re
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


def assert_called(predictions, labels):
    """About one ordinary sample in twenty is withheld as unfamiliar."""
    assert [each.top_class for each in predictions] == labels
    assert sum(each.label is None for each in predictions) <= len(labels) / 10


def without(genes):
    kept = np.setdiff1d(np.arange(200), genes)
    return replace(FRESH, values=FRESH.values[:, kept], genes=[FRESH.genes[g] for g in kept])


def test_fresh_samples_get_their_class(model):
    predictions = model.predict(FRESH)
    assert_called(predictions, FRESH.labels)
    assert {each.gene_coverage for each in predictions} == {1}
    assert all(bool(each.reasons) == (each.label is None) for each in predictions)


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
        (FRESH.values.max() - FRESH.values, "high values mean high expression"),
        (np.full((36, 200), 128.0), "same value"),
        (np.zeros((36, 200)), "same value"),
        (np.full((36, 200), np.nan), "genes are missing"),
    ],
)
def test_profiles_of_another_kind_are_withheld_with_a_reason(model, values, reason):
    for each in send(model, values):
        assert each.label is None and each.top_class in model.classes
        assert reason in each.reasons[0]


@pytest.mark.parametrize("change", [np.log2, lambda values: 10 * values, lambda v: 1e200 * v])
def test_another_unit_gives_the_same_call_or_none(model, change):
    changed = model.predict(FRESH.changed(values=change(FRESH.values)))
    if model.options.recipe == "auto":
        assert changed == model.predict(FRESH)
    assert all(each.label in (None, true) for each, true in zip(changed, FRESH.labels, strict=True))


def as_logs(dataset):
    return dataset.changed(values=np.log2(dataset.values))


def panel(genes, seed, logged):
    """Two classes, with half of the first genes raised in each."""
    whole = simulated.cohort((25, 25), seed=seed)
    whole.values[:, :16] *= 2.0 ** (np.arange(16) % 5)
    columns = [0, 8, 1, 9, 2, 10, *range(16, 200)][:genes]
    part = replace(whole, values=whole.values[:, columns], genes=[f"G{g}" for g in columns])
    return as_logs(part) if logged else part


@pytest.mark.parametrize("genes", [4, 9, 10, 14, 15, 99, 100])
@pytest.mark.parametrize("logged", [False, True])
def test_no_gene_count_lets_depth_logs_or_direction_make_a_wrong_call(genes, logged):
    model, fresh = (
        simulated.train(panel(genes, 0, logged), validation="none"),
        panel(genes, 1, False),
    )
    raw, logs = fresh.values, np.log2(fresh.values)
    assert_called(model.predict(fresh.changed(values=logs if logged else raw)), fresh.labels)
    deeper = model.predict(fresh.changed(values=logs + 3 if logged else 8 * raw))
    assert [each.top_class for each in deeper] == fresh.labels
    for values in (raw, logs, 30 - logs):
        calls = zip(model.predict(fresh.changed(values=values)), fresh.labels, strict=True)
        assert sum(each.label not in (None, true) for each, true in calls) <= 1


def test_another_platform_keeps_its_classes_with_softer_probabilities():
    model = simulated.train(simulated.cohort(genes=2000), validation="none")
    fresh = simulated.cohort(genes=2000, seed=1)
    offsets = np.random.default_rng(0).lognormal(0, 0.8, 2000)
    here, there = model.predict(fresh), model.predict(fresh.changed(values=fresh.values * offsets))
    assert [each.top_class for each in there] == fresh.labels
    assert min(each.novelty_percentile for each in there) > 99
    assert np.median([max(each.probabilities.values()) for each in here]) > 0.95
    assert max(max(each.probabilities.values()) for each in there) < 0.95


def test_genes_that_say_nothing_get_no_call():
    model = simulated.train(simulated.cohort(genes=1200), validation="none")
    fresh = simulated.cohort(genes=1200, seed=1)
    fresh.values[:, :900] = np.nan
    assert {each.label for each in model.predict(fresh)} == {None}


def test_a_sliver_of_the_genes_gets_no_call_however_clear_it_is():
    model = simulated.train(simulated.cohort(genes=2000, effect=5), validation="none")
    fresh = simulated.cohort(genes=2000, effect=5, seed=1)
    sent = np.isin(np.arange(2000), [0, 8, 16, *range(30, 150)])
    calls = model.predict(fresh.changed(values=np.where(sent, fresh.values, np.nan)))
    assert [each.top_class for each in calls] == fresh.labels
    assert all("Too many genes are missing" in each.reasons[0] for each in calls)


def test_a_few_absent_genes_withhold_nothing_more(model):
    absent = np.random.default_rng(0).choice(200, 10, replace=False)
    assert_called(model.predict(without(absent)), FRESH.labels)


@pytest.mark.parametrize("case", ["dropout-zeros-called", "other-platform-called"])
def test_the_public_cases_get_no_wrong_call(shared_cases, case):
    model = lgpsvm.train(lgpsvm.read_dataset(shared_cases / case / "train.csv"))
    new = lgpsvm.read_dataset(shared_cases / case / "new.csv")
    calls = zip(model.predict(new), new.labels, strict=True)
    assert sum(each.label not in (None, true) for each, true in calls) <= 1


def test_predictions_become_a_data_frame_and_a_used_model_still_pickles(model):
    predictions = model.predict(without(range(20)))
    frame = predictions.to_frame()
    assert frame.index.tolist() == FRESH.samples
    assert frame["top_class"].tolist() == [each.top_class for each in predictions]
    assert ("probability_A" in frame) == (model.options.recipe == "auto")
    assert pickle.loads(pickle.dumps(model)).predict(without(range(20))) == predictions


def test_a_minority_class_of_log_ratios_gets_its_calls():
    own, fresh = (simulated.cohort((45, 12), seed=seed) for seed in (0, 1))
    centre = np.median(np.log2(own.values), axis=0)
    model = simulated.train(replace(own, values=np.log2(own.values) - centre), validation="none")
    predictions = model.predict(replace(fresh, values=np.log2(fresh.values) - centre))
    assert_called(predictions, fresh.labels)


def test_samples_as_sparse_as_the_training_data_get_their_calls():
    own, fresh = (simulated.cohort((25, 25), genes=400, seed=seed) for seed in (0, 1))
    for dataset, seed in ((own, 2), (fresh, 3)):
        dataset.values[np.random.default_rng(seed).random((50, 400)) < 0.5] = np.nan
    predictions = simulated.train(own, validation="none").predict(fresh)
    assert sum(each.label is None for each in predictions) <= 3


def test_coverage_follows_the_genes_influence(model):
    bystanders, markers = model.predict(without(range(100, 140))), model.predict(without(range(24)))
    assert_called(bystanders, FRESH.labels)
    assert bystanders[0].gene_coverage > 0.9
    assert markers[0].gene_coverage < 0.5 and markers[0].label is None
    named = re.findall(r"'G(\d+)'", markers[0].reasons[0])
    assert len(named) == 5 and all(int(gene) < 24 for gene in named)


def test_a_class_that_the_model_never_saw_is_withheld():
    predictions = simulated.train(simulated.cohort((15, 15, 0)), validation="none").predict(FRESH)
    known, unseen = predictions[:26], predictions[26:]
    assert max(each.novelty for each in known) < min(each.novelty for each in unseen)
    assert_called(known, FRESH.labels[:26])
    assert 20 < np.median([each.novelty_percentile for each in known]) < 80
    for each in unseen:
        assert each.label is None and each.novelty_percentile > 95
        assert "novelty percentile" in each.reasons[0] and "adapt" in each.reasons[0]


def test_min_probability_withholds_uncertain_calls():
    model = simulated.train(simulated.cohort(effect=0.6), validation="none")
    fresh = simulated.cohort(effect=0.6, seed=1)
    plain = model.predict(fresh)
    unsure = [max(each.probabilities.values()) < 0.7 or not each.label for each in plain]
    assert [each.label is None for each in model.predict(fresh, min_probability=0.7)] == unsure
    assert sum(each.label is None for each in plain) < sum(unsure) < 36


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
    assert result.withheld <= 34 / 3  # they came from other labs, and some from blood, not marrow
    assert result.metrics.accuracy.value >= {"auto": 0.94, "paper": 0.75}[recipe]

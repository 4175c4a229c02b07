from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from tests import simulated

import lgpsvm
from lgpsvm.card import Overview
from lgpsvm.validation.external import Called, evaluate
from lgpsvm.validation.recognition import Signatures, fingerprints, recognise_format1


def recognised(own, new):
    genes = [f"G{gene}" for gene in range(own.shape[1])]
    dataset = lgpsvm.Dataset(new, [f"s{row}" for row in range(len(new))], genes)
    return Signatures.of(own, genes).recognise(dataset)


@pytest.fixture(scope="module")
def model():
    return simulated.train(simulated.cohort(effect=1), validation="none")


def called(model, dataset):
    return Called(model.classes, model.predict(dataset), np.zeros(len(dataset.samples), bool))


def test_a_cohort_may_lack_a_class_and_spell_the_others_its_own_way():
    model = simulated.train(simulated.cohort(), validation="none")
    external = replace(simulated.cohort((6, 6), seed=1), labels=["a "] * 5 + ["B"] * 7)
    result = model.evaluate(external)
    assert result.confusion_matrix.counts == [[5, 0, 0], [1, 6, 0], [0, 0, 0]]
    assert result.metrics.balanced_accuracy.value == pytest.approx((1 + 6 / 7) / 2)
    assert result.per_class["C"].sensitivity is None
    assert (result.chance, result.training_samples) == (0.5, [])


def test_auc_and_the_accuracy_of_the_calls_match_scikit_learn(model):
    result = model.evaluate(simulated.cohort((30, 30, 30), effect=0.7, seed=1))
    truth = [each.true_class for each in result.predictions]
    chances = [list(each.probabilities.values()) for each in result.predictions]
    area = metrics.roc_auc_score(truth, chances, multi_class="ovr")
    assert 0.6 < area < 1 and result.metrics.auc.value == pytest.approx(area)
    right = [each.true_class == each.top_class for each in result.predictions if not each.withheld]
    assert result.withheld == 90 - len(right)
    assert result.accuracy_when_called.value == pytest.approx(np.mean(right))


def test_a_class_that_the_model_lacks_is_reported_apart(model):
    external = simulated.cohort((6, 6, 6, 4), seed=1)
    result = model.evaluate(external)
    assert result.metrics == model.evaluate(simulated.rows(external, np.arange(18))).metrics
    other = result.other_classes["D"]
    assert other.samples == other.withheld + sum(other.called.values()) == 4
    assert [each.sample for each in result.unscored] == external.samples[18:]
    assert "no class 'D'" in result.dataset.notes[-1]


def test_a_cohort_with_no_class_of_the_model_is_refused(model):
    with pytest.raises(lgpsvm.DataError, match=r"no class 'Z'.*rename_classes"):
        model.evaluate(replace(simulated.cohort((6, 6), seed=1), labels=["Z"] * 12))


def test_each_batch_gets_a_row(model):
    external = replace(simulated.cohort((6, 6), seed=1), batches=["x", "y", "y"] * 4)
    assert model.evaluate(external).batches["y"].classes == {"A": 4, "B": 4, "C": 0}


def test_training_samples_are_not_scored_unless_there_are_no_others(model):
    own, mixed = simulated.cohort(effect=1), simulated.cohort(effect=1, seed=1)
    mixed.values[:5] = own.values[:5]
    result = model.evaluate(mixed)
    assert result.training_samples == own.samples[:5]
    assert len(result.predictions) == np.sum(result.confusion_matrix.counts) == 31
    result = model.evaluate(own)
    assert result.claim == "untested" and len(result.predictions) == 36
    assert "36 of the samples were in the training" in result.dataset.notes[-1]


def test_new_samples_that_repeat_the_ids_of_training_ones_still_test_the_model(model):
    own, new = simulated.cohort(effect=1), simulated.cohort(effect=1, seed=1)
    values = np.vstack([own.values, new.values])
    both = lgpsvm.Dataset(values, own.samples * 2, own.genes, own.labels + new.labels)
    assert model.evaluate(both).headline == model.evaluate(new).headline


@pytest.mark.parametrize("genes", [2, 5, 31, 32, 2000])
def test_training_samples_are_recognised_after_rounding_and_no_others_are(genes):
    rng = np.random.default_rng(genes)
    own, others = rng.normal(7, 2, genes) + rng.normal(size=(2, 200, genes))
    assert recognised(own, own.round(3)).mean() > (0.9 if genes == 2 else 0.999)
    assert not recognised(own, others).any()


def test_sharing_a_floor_in_most_genes_does_not_make_a_copy():
    own, others = np.random.default_rng(0).lognormal(5, 1, (2, 200, 8))
    own[:, 2:], others[:, 2:] = 20, 20
    assert not recognised(own, others).any()


def test_they_are_recognised_when_unlogged_or_short_of_genes():
    own = np.log2(simulated.cohort().values)
    changed = (2**own * 3).round()
    changed[:, ::3] = np.nan
    assert recognised(own, changed).all()


def test_a_format_1_model_needs_the_exact_values_or_the_id_and_the_place():
    rng = np.random.default_rng(0)
    values, plane, ids = rng.normal(size=(4, 9)), rng.normal(size=(4, 2)), list("abcd")
    overview = Overview(ids, ids, plane, np.ones(2), [], np.empty((0, 4)))
    new = np.vstack([values[0], values[1].round(3), rng.normal(size=(2, 9))])
    moved = plane + np.array([[0], [1e-4], [1], [0]])
    seen = recognise_format1(new, list("xbcy"), fingerprints(values), overview, moved)
    assert seen.tolist() == [True, True, False, False]


def test_two_models_are_compared_on_the_classes_that_both_have(model):
    rival = simulated.train(simulated.cohort((8, 8), effect=0.3, seed=2), validation="none")
    external = simulated.cohort((30, 30, 30), effect=1, seed=1)
    found = evaluate(external, called(model, external), called(rival, external)).comparison
    truth = external.labels[:60]
    own, other = ([p.top_class for p in each.predict(external)[:60]] for each in (model, rival))
    scores = [
        metrics.recall_score(truth, c, labels=["A", "B"], average="macro") for c in (own, other)
    ]
    assert found.samples == 60
    assert found.difference.value == pytest.approx(scores[0] - scores[1])
    assert found.only_this_right - found.only_other_right == round(60 * (scores[0] - scores[1]))
    differing = [f"s{row}" for row in range(60) if own[row] != other[row]]
    assert differing and [each.sample for each in found.disagreements] == differing


def test_a_rival_that_takes_cycles_needs_the_data_to_say_what_it_holds():
    training, new = simulated.cohort(), simulated.cohort(seed=1)
    plain, cycles = (simulated.train(training.changed(measure=each)) for each in (None, "ct"))
    with pytest.raises(lgpsvm.DataError, match="Set measure to ct"):
        plain.evaluate(new, against=cycles)
    assert plain.evaluate(new.changed(measure="ct"), against=cycles).comparison

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from tests import simulated

import lgpsvm
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.pipeline import Steps
from lgpsvm.fitting.recipes import Tuner
from lgpsvm.options import TrainOptions


def test_every_sample_is_called_out_of_fold_beside_the_baselines():
    dataset = simulated.cohort()
    result = lgpsvm.train(dataset).result
    assert [each.sample for each in result.predictions] == dataset.samples
    assert {each.fold for each in result.predictions} == {1, 2, 3, 4, 5}
    for each in result.predictions:
        assert each.top_class == max(each.probabilities, key=each.probabilities.get)
        assert sum(each.probabilities.values()) == pytest.approx(1)
    assert result.metrics.balanced_accuracy.value == 1
    assert result.baselines["majority_class"].balanced_accuracy.value == pytest.approx(1 / 3)
    assert result.baselines["linear_svm"].difference.value == 0


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_nothing_in_an_outer_fold_sees_its_test_rows(recipe):
    dataset, train = simulated.cohort(effect=0.5), np.flatnonzero(np.arange(36) % 4)
    classes, rows = np.repeat([0, 1, 2], [14, 12, 10]), np.arange(36)
    options = TrainOptions(recipe=recipe, particles=6, iterations=3)

    def answers(values, labels):
        tuner = Tuner(
            Cohort(values, labels, 3, rows, rows, 0 * rows),
            train,
            options,
            np.random.default_rng(0),
        )
        fit = tuner.fit()[0]
        return fit.search, fit.pipeline.classify(simulated.cohort(seed=1).values)

    before = answers(dataset.values, classes)
    dataset.values[::4], classes[::4] = -dataset.values[::4] * 1e6, 1
    np.testing.assert_equal(answers(dataset.values, classes), before)


@pytest.mark.parametrize("sizes", [(18, 18), (24, 12, 3, 3)])
@pytest.mark.parametrize("copies", [1, 2])
def test_labels_that_mean_nothing_score_at_chance(sizes, copies):
    scores = []
    for seed in range(20):
        dataset = simulated.cohort(sizes, effect=0, seed=seed)
        repeated = simulated.rows(dataset, np.tile(np.arange(sum(sizes)), copies))
        scores.append(simulated.train(repeated, seed=seed).result.metrics.balanced_accuracy.value)
    assert np.mean(scores) == pytest.approx(1 / len(sizes), abs=0.06)


@pytest.mark.parametrize("rarest, folds", [(1500, 3), (40, 5)])
def test_a_large_cohort_tunes_on_fewer_folds_unless_a_class_is_rare(rarest, folds, monkeypatch):
    prepared, fold = [], Steps.fold
    monkeypatch.setattr(Steps, "fold", lambda *given: prepared.append(1) or fold(*given))
    classes = (np.arange(3000) < rarest).astype(int)
    values = np.random.default_rng(0).normal(size=(3000, 3)) + 2 * classes[:, None]
    estimator = lgpsvm.LGPClassifier(particles=1, iterations=1, random_state=0)
    estimator.fit(values, classes)
    assert len(prepared) == folds
    assert balanced_accuracy_score(classes, estimator.predict(values)) > 0.9


def test_a_patients_samples_stay_in_one_fold():
    dataset = replace(simulated.cohort(), groups=[f"p{row % 12}" for row in range(36)])
    folds = [each.fold for each in simulated.train(dataset).result.predictions]
    assert folds[:12] == folds[12:24] == folds[24:]


def test_copies_are_reported_and_kept_together():
    dataset = simulated.cohort()
    dataset.values[5] = dataset.values[0] * 3
    result = simulated.train(dataset).result
    assert result.duplicates == [["s0", "s5"]]
    assert result.predictions[0].fold == result.predictions[5].fold


def test_a_wrong_label_is_pointed_out():
    dataset = simulated.cohort((30, 30, 30))
    dataset.labels[0] = "C"
    suspects = lgpsvm.train(dataset).result.possible_label_errors
    assert [(each.sample, each.top_class) for each in suspects] == [("s0", "A")]


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_the_driving_genes_are_the_markers(recipe):
    result = simulated.train(simulated.cohort((20, 20)), recipe=recipe, validation="none").result
    for each in result.driving_genes["A"][:10]:
        assert each.direction == {0: "up", 1: "down"}[int(each.gene[1:]) // simulated.MARKERS]


def test_the_kind_of_validation_does_not_change_the_model():
    dataset = simulated.cohort(effect=0.7)
    nested, holdout, none = (
        simulated.train(dataset, validation=kind) for kind in ("nested", "holdout", "none")
    )
    assert nested.predict(dataset) == holdout.predict(dataset) == none.predict(dataset)
    assert (holdout.result.folds, len(holdout.result.predictions)) == (1, 9)
    assert none.result.metrics is None


@pytest.mark.parametrize("source, target", [("vdx", "expo"), ("expo", "vdx")])
def test_a_model_survives_another_lab(shared_data, source, target):
    own, other = (
        lgpsvm.read_dataset(shared_data / f"pair_er_{n}.csv.gz") for n in (source, target)
    )
    result = lgpsvm.train(own, validation="none").evaluate(other)
    assert result.metrics.balanced_accuracy.value >= 0.84
    assert result.withheld <= 0.1 * len(other.samples)

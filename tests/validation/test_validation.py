from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from tests import simulated

import lgpsvm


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
    for name in ("linear_svm", "shrunken_centroids", "logistic_regression"):
        assert result.baselines[name].difference.value == pytest.approx(0, abs=0.06)
    assert result.claim == "better_than_chance" and result.label_errors_checked


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_auc_and_the_withheld_count_follow_from_the_predictions(recipe):
    result = simulated.train(simulated.cohort((30, 30), effect=0.4), recipe=recipe).result
    scores = [(each.probabilities or each.scores)["B"] for each in result.predictions]
    assert len(set(scores)) > 50
    area = roc_auc_score([each.true_class for each in result.predictions], scores)
    assert result.per_class["B"].auc.value == pytest.approx(area)
    right = [each.true_class == each.top_class for each in result.predictions if not each.withheld]
    assert result.withheld == 60 - len(right)
    assert result.accuracy_when_called.value == pytest.approx(np.mean(right))


def test_the_baselines_keep_the_level_of_a_few_genes():
    dataset = simulated.cohort((20, 20))
    dataset = replace(dataset, values=np.log2(dataset.values[:, :4]), genes=dataset.genes[:4])
    result = simulated.train(dataset, permutations=19).result
    assert result.baselines["logistic_regression"].balanced_accuracy.value == 1
    assert result.permutation_test.observed == 1


def test_a_panel_has_its_accuracy_by_size_and_how_often_each_gene_was_chosen():
    model = simulated.train(simulated.cohort(), max_genes=12)
    panel = model.result.panel
    assert list(panel.genes) == model.genes and np.mean(list(panel.genes.values())) > 0.4
    assert list(panel.accuracy_by_size) == [2, 5, 10, 12]
    assert panel.accuracy_by_size[12] == model.result.metrics.balanced_accuracy.value


def test_a_panel_of_noise_scores_at_chance():
    models = (
        simulated.train(simulated.cohort((18, 18), 500, 0, s), max_genes=10) for s in range(12)
    )
    scores = [model.result.metrics.balanced_accuracy.value for model in models]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("sizes", [(18, 18), (24, 12, 3, 3)])
@pytest.mark.parametrize("copies", [1, 2])
def test_labels_that_mean_nothing_score_at_chance(sizes, copies):
    scores = []
    for seed in range(20):
        dataset = simulated.cohort(sizes, effect=0, seed=seed)
        repeated = simulated.rows(dataset, np.tile(np.arange(sum(sizes)), copies))
        scores.append(simulated.train(repeated, seed=seed).result.metrics.balanced_accuracy.value)
    assert np.mean(scores) == pytest.approx(1 / len(sizes), abs=0.06)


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
    assert result.withheld <= len(other.samples) / 3

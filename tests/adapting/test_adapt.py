from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from tests import simulated
from tests.adapting.cohorts import EFFECTS, GENES, lab, of_genes, study

import lgpsvm


def labelling(dataset, rows=()):
    labels = [label if row in rows else "" for row, label in enumerate(dataset.labels)]
    return dataset.changed(labels=labels if any(labels) else None)


def right_calls(model, dataset):
    return np.mean(np.array([each.label for each in model.predict(dataset)]) == dataset.labels)


@cache
def parent(**options):
    return simulated.train(study(), name="parent", **options)


FRESH = lab(seed=6)


def test_new_samples_of_the_lab_get_right_calls_only_after_adapting():
    assert right_calls(parent(), FRESH) < 0.6
    assert right_calls(parent().adapt(labelling(lab())), FRESH) >= 0.93


@pytest.mark.parametrize("sizes", [(54, 3, 3), (3, 54, 3), (30, 30, 0)])
def test_an_uneven_mix_of_classes_is_measured_and_does_no_harm(sizes):
    adapted = parent().adapt(labelling(lab(sizes)))
    mix = list(adapted.adaptation.class_mix.values())
    assert mix == pytest.approx(np.array(sizes) / 60, abs=0.04)
    assert adapted.evaluate(FRESH).metrics.balanced_accuracy.value >= 0.93


def test_one_class_is_enough_where_genes_keep_their_levels():
    adapted = parent().adapt(labelling(study((0, 30, 0), seed=4)))
    assert adapted.adaptation.class_mix["B"] > 0.97
    assert adapted.evaluate(study(seed=9)).metrics.balanced_accuracy.value == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda values, own: values - own[0],
        lambda values, own: (values - own.mean(axis=0)) / own.std(axis=0),
        lambda values, own: np.rint(2**values),
    ],
    ids=["log ratios", "z-scores", "counts"],
)
def test_other_scales(change):
    own = lab()
    adapted = parent().adapt(labelling(own.changed(values=change(own.values, own.values))))
    assert right_calls(adapted, FRESH.changed(values=change(FRESH.values, own.values))) >= 0.9


def test_it_needs_only_the_genes_that_the_lab_measures():
    columns = list(range(0, 300, 2))
    adapted = parent().adapt(labelling(of_genes(lab(), columns[::-1])))
    assert adapted.genes == GENES[::2]
    assert adapted.gene_weights.shape == (3, 150)
    assert right_calls(adapted, of_genes(FRESH, columns)) >= 0.9
    assert adapted.predict(FRESH)[0].gene_coverage == 1


def test_gaps_and_failed_samples_are_left_out():
    own = lab()
    values = np.where(np.random.default_rng(0).random((60, 300)) < 0.1, np.nan, own.values)
    values[0], values[1], values[5:, 7] = np.nan, 0, np.nan
    adapted = parent().adapt(labelling(own.changed(values=values)))
    assert adapted.adaptation.dataset.samples == 58 and "G7" not in adapted.genes
    assert any("'s5-0', 's5-1'" in note for note in adapted.adaptation.dataset.notes)
    assert right_calls(adapted, FRESH) >= 0.9


def test_a_panel_takes_qpcr_cycles_once_they_are_named(tmp_path):
    panel = parent(max_genes=30)
    columns = [GENES.index(gene) for gene in panel.genes]

    def cycles(dataset, **options):
        lines = [",".join(["sample", "label", *panel.genes])]
        for sample, label, row in zip(dataset.samples, dataset.labels, dataset.values, strict=True):
            lines.append(",".join([sample, label, *(f"{35 - x:.2f}" for x in row[columns])]))
        (tmp_path / "plate.csv").write_text("\n".join(lines))
        return lgpsvm.read_dataset(tmp_path / "plate.csv", **options)

    with pytest.raises(lgpsvm.DataError, match="measure=ct"):
        panel.adapt(labelling(cycles(lab())))
    adapted = panel.adapt(labelling(cycles(lab(), measure="ct")))
    assert right_calls(adapted, cycles(FRESH, preferred_measure=adapted.measure)) >= 0.85


THREE_OF_EACH = [0, 1, 2, 20, 21, 22, 40, 41, 42]


def test_three_labelled_samples_of_each_class_are_enough():
    adapted = parent().adapt(lab().take(THREE_OF_EACH))
    assert adapted.adaptation.labelled == 9
    assert right_calls(adapted, FRESH) >= 0.9


def test_labels_teach_it_markers_that_only_this_lab_has():
    effects = EFFECTS * 0.5
    effects[1, :90:2] -= 2 * np.sign(EFFECTS[1, :90:2]) * (np.abs(EFFECTS[1, :90:2]) < 1)
    own, fresh = lab(effects=effects), lab((40, 40, 40), 6, effects)
    blind, taught = (parent().adapt(labelling(own, rows)) for rows in ((), range(60)))
    assert right_calls(taught, fresh) > right_calls(blind, fresh) + 0.03


@pytest.mark.parametrize("rows", [(), range(20), THREE_OF_EACH[1:]])
def test_without_enough_labels_it_has_no_estimate(rows):
    assert parent().result.claim == "better_than_chance"
    result = parent().adapt(labelling(lab(), rows)).result
    assert (result.claim, result.metrics, result.predictions) == ("untested", None, [])


def test_its_estimate_comes_from_the_labelled_samples_held_out():
    own = lab()
    result = parent().adapt(labelling(own, range(0, 60, 2))).result
    assert [each.sample for each in result.predictions] == own.samples[::2]
    assert [each.true_class for each in result.predictions] == own.labels[::2]
    assert result.metrics.balanced_accuracy.value >= 0.93
    before = parent().evaluate(own.take(range(0, 60, 2))).metrics.balanced_accuracy.value
    assert result.baselines["unadapted"].balanced_accuracy.value == pytest.approx(before)


def test_labels_that_mean_nothing_earn_no_estimate_above_chance():
    own, scores = lab(), []
    for seed in range(4):
        labels = np.random.default_rng(seed).permutation(own.labels).tolist()
        scores.append(parent().adapt(own.changed(labels=labels)).result.metrics.balanced_accuracy)
    assert np.mean([score.value for score in scores]) == pytest.approx(1 / 3, abs=0.07)


def test_samples_that_fitted_either_model_cannot_test_it():
    assert parent().adapt(study()).result.claim == "untested"
    own = lab()
    evaluation = parent().adapt(labelling(own, THREE_OF_EACH)).evaluate(own)
    assert evaluation.training_samples == [own.samples[row] for row in THREE_OF_EACH]


def test_it_records_where_it_came_from_and_survives_a_bundle(tmp_path):
    adapted = parent().adapt(labelling(lab(), [0, 1]), name="ours")
    adapted.save(tmp_path / "ours.joblib")
    loaded = lgpsvm.load_model(tmp_path / "ours.joblib")
    record = loaded.adaptation
    assert (record.parent, record.parent_name) == (parent().identity, "parent")
    assert (record.dataset.samples, record.labelled, loaded.options.name) == (60, 2, "ours")
    others = (parent(), parent().adapt(labelling(lab(seed=7), [0, 1]), name="ours"))
    assert loaded.identity == adapted.identity not in [other.identity for other in others]
    assert loaded.predict(FRESH, explain=True) == adapted.predict(FRESH, explain=True)
    assert parent().identity in loaded.report()


def test_a_call_depends_on_no_other_sample_sent():
    adapted = parent().adapt(labelling(lab()))
    together = adapted.predict(FRESH)
    assert [adapted.predict(FRESH.take([row]))[0] for row in (0, 59)] == [together[0], together[59]]


def test_an_adapted_model_withholds_what_is_not_from_its_lab():
    other = lab(effects=np.random.default_rng(8).normal(0, 4, (3, 300)))
    calls = parent().adapt(labelling(lab())).predict(other)
    assert np.mean([each.label is None for each in calls]) >= 0.9


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        (labelling(lab((3, 3, 3))), "Too few samples to adapt on: 9"),
        (lab((2, 3, 3)), "Too few samples to adapt on: 8"),
        (labelling(lab()).changed(groups=list("pqrs" * 15)), "Too few samples to adapt on: 4"),
        (labelling(of_genes(lab(), [0, 1, 2, 3])), "Too few genes to adapt on: 4"),
        (labelling(lab()).changed(values=np.zeros((60, 300))), "Too few genes to adapt on: 0"),
        (labelling(lab(effects=np.roll(EFFECTS, 150, axis=1))), "another tissue"),
        (lab().changed(labels=list("ABD" * 20)), "no class 'D'"),
        (lab((20, 20, 0)).changed(labels=["B"] * 20 + ["A"] * 20), "not swapped"),
    ],
)
def test_refusals(dataset, message):
    with pytest.raises(lgpsvm.DataError, match=message):
        parent().adapt(dataset)


def test_a_real_model_adapts_to_its_tissue_and_to_no_other(shared_studies):
    def read(name):
        return lgpsvm.read_dataset(shared_studies / f"{name}.csv.gz")

    model = simulated.train(read("all_subtype__yeoh"), validation="none")
    other_lab = read("all_subtype__chiaretti")
    assert right_calls(model.adapt(labelling(other_lab)), other_lab) >= 0.9
    with pytest.raises(lgpsvm.DataError, match="another tissue"):
        model.adapt(labelling(read("kidney_tumour__tcga")))


def test_an_adapted_model_still_knows_every_sample_that_taught_it(tmp_path):
    once = parent().adapt(of_genes(lab(), range(60)))
    once.adapt(labelling(lab(seed=7))).save(tmp_path / "twice.joblib")
    twice = lgpsvm.load_model(tmp_path / "twice.joblib")
    for taught in (study(), lab()):
        assert twice.evaluate(taught).training_samples == taught.samples
        assert twice.adapt(taught).result.claim == "untested"
    assert not twice.evaluate(FRESH).training_samples


def test_a_panel_of_five_genes_is_adapted_and_then_shared(shared_data):
    vdx, expo = (lgpsvm.read_dataset(shared_data / f"pair_er_{n}.csv.gz") for n in ("vdx", "expo"))
    panel = lgpsvm.train(vdx.take(range(80)), max_genes=5, validation="none")
    assert panel.adapt(expo.take(range(40))).shareable().genes == panel.genes


def test_a_shareable_form_whose_class_means_were_rounded_together_does_not_stop_adapting():
    form = parent().shared_form
    centroids = form.classifier.centroids
    alike = replace(centroids, means=centroids.means[[0, 0, 0]])
    form = replace(form, classifier=replace(form.classifier, centroids=alike))
    adapted = replace(parent(), shared_form=form).adapt(lab())
    with pytest.raises(lgpsvm.DataError, match="no shareable form"):
        adapted.shareable()

from pathlib import Path

import numpy as np
import pytest
from tests import simulated
from tests.model import forging

import lgpsvm
from lgpsvm.preprocess.normalise import normalise

GENES = 1200
NEW = simulated.cohort(genes=GENES, seed=1)


def named(dataset, **changes):
    """With a word that starts with "secret" wherever a patient might be named."""
    count = len(dataset.samples)
    return dataset.changed(
        samples=[f"secret-{row}" for row in range(count)],
        groups=[f"secret-patient-{row}" for row in range(count)],
        batches=[f"secret-site-{row % 2}" for row in range(count)],
        notes=["Sample secret-3 was merged."],
        source={"data": "secret-1.csv"},
        **changes,
    )


@pytest.fixture(scope="module")
def cohort():
    dataset = simulated.cohort(genes=GENES)
    values = dataset.values.copy()
    values[1] = values[0]
    values[2] = np.random.default_rng(0).permutation(values[2])
    return named(dataset, values=values)


@pytest.fixture(scope="module")
def full(cohort):
    return simulated.train(cohort, permutations=2)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.joblib"


def reloaded(model, path):
    model.save(path)
    return lgpsvm.load_model(path)


def labels(model, dataset):
    return [call.label for call in model.predict(dataset)]


def right(model, dataset):
    return np.mean(np.array(labels(model, dataset)) == dataset.labels)


def best_fits(path, n_genes, profiles):
    """Each centred profile's correlation with its best fit from the file's per-gene arrays."""
    document = forging.opened(path)[1] | {"shared_form": None}
    arrays = [each for _, each in forging.entries(document) if isinstance(each, np.ndarray)]
    rows = np.vstack([each.reshape(-1, n_genes) for each in arrays if each.shape[-1] == n_genes])
    own = (profiles - profiles.mean(axis=0)).T
    fitted = rows.T @ np.linalg.lstsq(rows.T, own, rcond=None)[0]
    return np.linalg.norm(fitted, axis=0) / np.linalg.norm(own, axis=0)


def test_it_names_no_sample_patient_batch_or_file(full, path):
    assert full.result.duplicates and full.result.odd_samples and full.result.batches
    full.save(path)
    assert b"secret" in path.read_bytes()
    shared = reloaded(lgpsvm.load_model(path).shareable(), path)
    assert b"secret" not in path.read_bytes()
    assert "secret" not in shared.report()
    assert shared.is_shareable and not full.is_shareable
    assert shared.identity != full.identity
    assert shared.shareable() is shared
    assert (shared.signatures, shared.overview, shared.shared_form) == ([], None, None)


def test_no_profile_can_be_rebuilt(cohort, full, path):
    found = []
    for model in (full, full.shareable()):
        model.save(path)
        columns = [cohort.genes.index(gene) for gene in model.genes]
        ranks = model.classifier.centroids.ranker.apply(cohort.values[3:, columns])
        found.append(best_fits(path, len(columns), ranks))
    assert found[0].min() > 0.9
    assert found[1].max() < 0.75


def test_a_gene_that_one_sample_alone_has_does_not_give_its_value_away():
    dataset = simulated.cohort(genes=120)
    dataset.values[1:, 7] = np.nan
    shared = simulated.train(dataset, validation="none").shareable()
    own = normalise(dataset.values[:1], "ranks")[0, 7]
    kept = shared.classifier.centroids
    assert np.abs(np.append(kept.means[:, 7], kept.ranker.profile[7]) - own).min() > 1e-4


def test_nothing_in_it_grows_with_the_samples(path):
    shapes = []
    for size in (10, 25):
        simulated.train(simulated.cohort((size,) * 3), validation="none").shareable().save(path)
        found = forging.entries(forging.opened(path)[1])
        shapes.append({place: each.shape for place, each in found if isinstance(each, np.ndarray)})
    assert shapes[0] == shapes[1]


def test_it_calls_and_explains_as_the_full_model_does(full, path):
    shared = reloaded(full.shareable(), path)
    calls = shared.predict(NEW, explain=True)
    assert len(shared.genes) == 1000
    assert calls == full.shareable().predict(NEW, explain=True)
    assert [call.top_class for call in calls] == NEW.labels
    assert right(shared, NEW) > 0.85
    assert int(calls[0].explanation.genes_for[0].gene[1:]) < 3 * simulated.MARKERS


def test_its_estimate_is_its_own():
    dataset = simulated.cohort((40, 40), effect=0.4)
    full = simulated.train(dataset, validation="holdout", permutations=2)
    result = full.shareable().result
    assert result.metrics.auc != full.result.metrics.auc
    assert result.calibration != full.result.calibration
    own = result.baselines["full_model"].balanced_accuracy
    assert own.value == full.result.metrics.balanced_accuracy.value
    assert result.permutation_test is None
    assert simulated.train(dataset, validation="none").shareable().result.claim == "untested"


@pytest.mark.parametrize("damage", ["shuffled", "few genes", "another tissue"])
def test_it_withholds_what_it_cannot_judge(full, damage):
    values, rng = NEW.values.copy(), np.random.default_rng(0)
    if damage == "shuffled":
        values = rng.permuted(values, axis=1)
    elif damage == "few genes":
        values[:, :900] = np.nan
    else:
        values[:, rng.choice(GENES, 100)] *= 300
    assert set(labels(full.shareable(), NEW.changed(values=values))) == {None}


@pytest.mark.parametrize("options", [{"recipe": "paper"}, {"max_genes": 6}, {"kernel": "gaussian"}])
def test_other_kinds_of_model_are_shared_too(options, path):
    full, new = simulated.train(named(simulated.cohort()), **options), simulated.cohort(seed=1)
    shared = reloaded(full.shareable(), path)
    assert b"secret" not in path.read_bytes()
    assert shared.genes == full.genes
    pairs = list(zip(shared.predict(new, explain=True), full.predict(new), strict=True))
    assert np.mean([ours.top_class == theirs.top_class for ours, theirs in pairs]) > 0.9
    assert (pairs[0][0].probabilities is None) == ("recipe" in options)


@pytest.mark.parametrize("shared_first", [False, True])
def test_an_adapted_model_is_shared_without_the_labs_samples(full, path, shared_first):
    moved = 2 ** np.random.default_rng(5).normal(0, 1, GENES)
    lab = named(NEW, values=NEW.values * moved)
    adapted = reloaded((full.shareable() if shared_first else full).adapt(lab), path)
    assert not adapted.is_shareable
    shared = reloaded(adapted.shareable(), path)
    assert b"secret" not in path.read_bytes()
    assert shared.adaptation.labelled == len(lab.samples)
    assert shared.result.claim == "better_than_chance"
    # A labelled sample's pull on its class's mean is smaller than the means' rounding.
    centroids = shared.classifier.centroids
    assert len(np.unique(centroids.means)) < centroids.means.size / 4
    assert not len(centroids.factors)
    later = simulated.cohort(genes=GENES, seed=2)
    assert right(shared, later.changed(values=later.values * moved)) > 0.85


def test_a_format_1_model_says_to_train_again():
    old = lgpsvm.load_model(Path(__file__).parents[1] / "fixtures" / "format1" / "auto.joblib")
    with pytest.raises(lgpsvm.DataError, match=r"format 1.*shareable.*Train it again"):
        old.shareable()

import numpy as np
import pytest
from tests import simulated

from lgpsvm.fitting.duplicates import connect, duplicate_links
from lgpsvm.fitting.splits import holdout, k_folds, levelled


@pytest.mark.parametrize("seed", range(30))
def test_each_sample_is_tested_once_and_no_group_is_split(seed):
    rng = np.random.default_rng(seed)
    classes = np.repeat(np.arange(4), rng.integers(8, 30, 4))
    groups = rng.integers(0, 25, len(classes))
    rows = np.arange(len(classes))
    splits = k_folds(rows, classes, groups, rng)
    assert sorted(np.concatenate([test for _, test in splits])) == list(rows)
    for train, test in [*splits, holdout(classes, groups, 0.25, rng)]:
        assert len(test) and len(train) + len(test) == len(rows)
        assert not set(groups[train]) & set(groups[test])
        assert set(classes[train]) == {0, 1, 2, 3}


def test_classes_are_spread_evenly_and_the_count_adapts():
    classes = np.repeat([0, 1, 2], [23, 11, 3])
    rows, rng = np.arange(37), np.random.default_rng(0)
    splits = k_folds(rows, classes, rows, rng)
    counts = np.array([np.bincount(classes[test], minlength=3) for _, test in splits])
    assert len(splits) == 5 and np.ptp(counts, axis=0).max() == 1
    assert len(k_folds(rows[:6], rows[:6] % 2, rows[:6], rng)) == 3


def test_levelled_folds_all_train_on_as_many_of_a_small_class():
    classes, rows, rng = np.repeat([0, 1, 2], [23, 7, 3]), np.arange(33), np.random.default_rng(0)
    for train, _ in levelled(k_folds(rows, classes, rows, rng), classes, rows, rng):
        assert np.bincount(classes[train]).tolist() in ([18, 5, 2], [19, 5, 2])


def test_holdout_tests_the_fraction_asked_for():
    classes = np.repeat([0, 1], [40, 22])
    _, test = holdout(classes, np.arange(62), 17 / 62, np.random.default_rng(0))
    assert np.bincount(classes[test]).tolist() == [11, 6]


def test_copies_are_found_through_noise_and_a_change_of_unit():
    values, rng = simulated.cohort().values, np.random.default_rng(0)
    copies = [values[0], values[1] * rng.lognormal(0, 0.05, 200), np.log2(values[2])]
    classes = np.r_[np.repeat([0, 1, 2], [14, 12, 10]), 0, 1, 0]
    groups = connect(39, duplicate_links(np.vstack([values, *copies]), classes))
    assert list(groups[36:]) == list(groups[:3]) and len(set(groups)) == 36


def test_samples_that_agree_only_in_unexpressed_genes_are_not_copies():
    values = np.random.default_rng(0).lognormal(size=(12, 1500))
    values[:, ::2], values[11] = 0, np.where(np.arange(1500) % 2, values[3], 0)
    assert duplicate_links(values, np.arange(12) % 2) == [(3, 11)]


@pytest.mark.parametrize("copies, noise, genes", [(2, 0.25, 200), (12, 0.05, 200), (2, 0.001, 15)])
def test_technical_replicates_are_grouped(copies, noise, genes):
    rng, own = np.random.default_rng(0), np.repeat(np.arange(20), copies)
    logs = rng.normal(7, 2, genes) + rng.normal(0, 0.8, (20, genes))[own]
    links = duplicate_links(logs + rng.normal(0, noise, logs.shape), own % 2)
    groups = connect(len(own), links)
    assert ((groups[:, None] == groups) == (own[:, None] == own)).all()


def test_a_small_homogeneous_class_is_not_taken_for_copies():
    rng, classes = np.random.default_rng(0), np.repeat([0, 1], [40, 4])
    logs = rng.normal(7, 2, 500) + rng.normal(size=(44, 500)) * np.array([[1], [0.3]])[classes]
    assert duplicate_links(logs, classes) == []


def test_tight_classes_are_not_taken_for_copies():
    dataset = simulated.cohort((5, 5, 5), genes=30, effect=30)
    assert duplicate_links(dataset.values, np.repeat([0, 1, 2], 5)) == []

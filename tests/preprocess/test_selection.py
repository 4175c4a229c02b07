import numpy as np
import pytest

from lgpsvm.preprocess import selection
from lgpsvm.preprocess.selection import select_genes
from lgpsvm.preprocess.weights import GeneStats


def noise(n_classes=2, per_class=40, genes=600):
    classes = np.repeat(np.arange(n_classes), per_class)
    return np.random.default_rng(0).normal(0, 0.5, (len(classes), genes)), classes


def select(values, classes, count, rows=None):
    rows = np.arange(len(classes)) if rows is None else rows
    values = values.astype(np.float32)
    stats = GeneStats.of(values, rows, classes, classes.max() + 1)
    return select_genes(values, rows, classes, stats, count).tolist()


def test_each_step_adds_the_gene_that_most_widens_the_mahalanobis_distance():
    values, classes = noise(genes=30)
    rng = np.random.default_rng(1)
    values += np.outer(classes, rng.normal(size=30))
    values += rng.normal(size=(80, 2)) @ rng.normal(size=(2, 30))
    gap = values[classes == 1].mean(0) - values[classes == 0].mean(0)
    within = (np.cov(values[classes == 0].T) + np.cov(values[classes == 1].T)) / 2
    trust = selection._TRUST_IN_CORRELATIONS
    covariance = trust * within + np.diag((1 - trust) * within.diagonal() + selection._GENE_NOISE)
    covariance += selection._SAMPLE_NOISE

    def distance(genes):
        return gap[genes] @ np.linalg.solve(covariance[np.ix_(genes, genes)], gap[genes])

    expected = []
    for _ in range(10):
        expected.append(max(set(range(30)) - set(expected), key=lambda g: distance([*expected, g])))
    assert select(values, classes, 10) == expected


def test_genes_that_go_up_are_balanced_by_weaker_ones_that_go_down():
    values, classes = noise()
    values[classes == 1, :20] += 2
    values[classes == 1, 20:40] -= 1
    chosen = np.array(select(values, classes, 10))
    assert chosen.max() < 40
    assert 4 <= (chosen >= 20).sum() <= 6


def test_a_hard_pair_of_classes_is_not_crowded_out_by_an_easy_class():
    values, classes = noise(n_classes=3)
    values[classes == 0, :400] += 4
    values[classes == 1, 400:403] += 1.5
    assert {400, 401, 402} <= set(select(values, classes, 12))


def test_rows_outside_the_training_rows_are_not_read():
    values, classes = noise()
    rows = np.arange(0, 80, 2)
    before = select(values, classes, 20, rows)
    values[1::2] = np.outer(classes[1::2], np.arange(600))
    assert select(values, classes, 20, rows) == before


def test_a_gene_that_half_of_the_samples_lack_loses_to_a_complete_one():
    values, classes = noise()
    values[classes == 1, :2] += [3, 2.5]
    values[::2, 0] = np.nan
    assert select(values, classes, 1) == [1]


def test_constant_and_unmeasured_genes_come_last():
    values, classes = noise(genes=6)
    values[:, 0], values[:, 1] = 3, np.nan
    assert sorted(select(values, classes, 4)) == [2, 3, 4, 5]
    assert sorted(select(values, classes, 50)) == list(range(6))


@pytest.mark.parametrize("rows", [[0, 1, 2], [0, 40], [0, 1, 80, 81]])
def test_folds_that_lack_classes_or_samples_still_give_a_panel(rows):
    values, classes = noise(n_classes=3)
    assert len(set(select(values, classes, 5, np.array(rows)))) == 5

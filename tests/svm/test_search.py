import threading

import numpy as np
import pytest
from scipy.special import expit
from tests.svm import oracles

from lgpsvm.svm import warm
from lgpsvm.svm.machine import vote
from lgpsvm.svm.search import Fold, search
from lgpsvm.svm.space import Parameters, Space
from lgpsvm.svm.swarm import optimise

FITNESSES = ["accuracy", "smooth"]


@pytest.fixture(autouse=True)
def threads_even_for_little_work(monkeypatch):
    monkeypatch.setattr("lgpsvm.svm.search._LEAST_CELLS_PER_CALL", 1)


def run(folds, kernel="lgp", **options):
    options = {"fitness": "accuracy", "particles": 12, "iterations": 6, **options}
    return search(folds, Space(kernel), rng=np.random.default_rng(0), **options)


@pytest.mark.parametrize("fitness", FITNESSES)
@pytest.mark.parametrize("kernel", oracles.KERNELS)
def test_the_number_of_threads_changes_nothing(kernel, fitness):
    folds = oracles.folds(*oracles.blobs(200, 30, 4, apart=0.3))
    alone = run(folds, kernel, fitness=fitness)
    assert len(alone[1]) == 6
    for threads in (2, 5):
        assert run(folds, kernel, fitness=fitness, threads=threads) == alone


@pytest.mark.parametrize("kernel", oracles.KERNELS)
def test_pruning_and_warm_starts_leave_the_swarms_path_as_it_is(kernel):
    folds, space = oracles.folds(*oracles.blobs(50, 30, apart=0.3)), Space(kernel)

    def accuracy(p):
        return np.mean(
            [np.mean(vote(oracles.decide(f, p), 3) == f.test_classes) for f in folds]
        ).round(12)

    def score(positions, _):
        return np.array([accuracy(space.parameters(position)) for position in positions])

    rng = np.random.default_rng(0)
    best, history = optimise(score, space.dimensions, particles=12, iterations=6, rng=rng)
    assert run(folds, kernel) == (space.parameters(best), history)


def test_the_smooth_fitness_is_the_class_balanced_sigmoid_of_the_centred_margin():
    scores, classes = oracles.blobs(90, n_classes=4)
    classes = np.minimum(classes, 2)  # one class twice as large
    p, held_out = Parameters("linear", C=0.25), [[], [], []]
    for train, train_classes, test, test_classes in oracles.splits(scores, classes):
        decisions = oracles.libsvm(p, train, train_classes).decision_function(test @ train.T)
        for row, own in zip(decisions, test_classes, strict=True):
            held_out[own].append(row)
    a, b, c = (np.mean(rows, axis=0) for rows in held_out)
    middles = np.array([a[0] + b[0], a[1] + c[1], b[2] + c[2]]) / 2
    pairs, signs = [[0, 1], [0, 2], [1, 2]], [[1, 1], [-1, 1], [-1, -1]]
    toward = [(held_out[own] - middles)[:, pairs[own]] * signs[own] for own in range(3)]
    size = np.sqrt(np.mean([np.mean(each**2) for each in toward]))
    values = [expit(4 * each.min(axis=1) / size) for each in toward]
    folds = oracles.folds(scores, classes)
    found, history = run(folds, "linear", fitness="smooth", particles=1, iterations=1, starts=[p])
    assert found == p
    assert history == pytest.approx([np.mean([np.mean(v) for v in values])], abs=1e-3)


def test_a_search_too_large_for_warm_starts_finds_the_same_fitness(monkeypatch):
    folds = oracles.folds(*oracles.blobs())
    _, expected = run(folds, fitness="smooth")
    monkeypatch.setattr(warm, "_MOST_KEPT", 0)
    assert run(folds, fitness="smooth")[1] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("fitness", FITNESSES)
@pytest.mark.parametrize("dimensions", [0, 5])
def test_folds_may_lack_classes_test_samples_or_components(fitness, dimensions):
    scores, classes = oracles.blobs(30, dimensions)
    some, none = classes != 1, classes < 0
    folds = [
        Fold.of_scores(scores[train], classes[train], scores[test], classes[test], 4)
        for train, test in [(some, ~some), (~some, some), (~none, some), (~none, none)]
    ]
    _, history = run(folds, fitness=fitness)
    assert 0 < history[-1] < 0.5  # two of the three folds test only classes they never saw


def test_progress_rises_to_one_on_the_calling_thread():
    calls, folds = [], oracles.folds(*oracles.blobs(200, apart=0.3))
    run(folds, threads=2, progress=lambda share: calls.append((share, threading.get_ident())))
    shares, threads = zip(*calls, strict=True)
    assert list(shares) == sorted(shares)
    assert (shares[0] >= 0, shares[-1]) == (True, 1)
    assert set(threads) == {threading.get_ident()}


def test_progress_can_stop_a_search_and_no_thread_is_left():
    def stop(_):
        raise InterruptedError

    before = set(threading.enumerate())
    with pytest.raises(InterruptedError):
        run(oracles.folds(*oracles.blobs(200)), threads=3, progress=stop)
    assert set(threading.enumerate()) <= before

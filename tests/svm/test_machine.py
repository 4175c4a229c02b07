from dataclasses import replace

import numpy as np
import pytest
from tests.svm import oracles

from lgpsvm.predict.pipeline import toward_unit
from lgpsvm.svm import compiled
from lgpsvm.svm.machine import Svm, held_out_decisions, solve, vote
from lgpsvm.svm.search import Fold
from lgpsvm.svm.space import Parameters
from lgpsvm.svm.workspace import pose, pose_mix, workspace


def assert_optimal(p, scores, problem, coefficients, biases):
    """The conditions that define the optimum, which need no other solver to converge."""
    kernel = oracles.gram(p, scores, scores)
    for (_, d, rows, a), bias in zip(
        oracles.pairs(problem.starts, coefficients), biases, strict=True
    ):
        labels = np.where(rows < problem.starts[d], 1, -1)
        alpha, part = labels * a, kernel[np.ix_(rows, rows)]
        margins = labels * (part @ a + bias)
        slack = compiled.TOLERANCE + 1e-13 * (np.abs(part) @ alpha).max()
        assert 0 <= alpha.min() <= alpha.max() <= p.C
        assert abs(a.sum()) <= 1e-9 * alpha.sum()
        assert (margins[alpha < p.C] >= 1 - slack).all()
        assert (margins[alpha > 0] <= 1 + slack).all()


def overlapping(n, dimensions, n_classes):
    scores, classes = oracles.blobs(n, dimensions, n_classes, apart=0.3)
    scores, classes = 0.3 * scores[classes.argsort()], np.sort(classes)
    return scores, pose(scores, classes, n_classes)


@pytest.mark.parametrize("shape", [(60, 1, 2), (150, 3, 3), (600, 10, 2)])
@pytest.mark.parametrize("kernel", oracles.KERNELS)
def test_it_converges_where_classes_overlap_in_few_dimensions(kernel, shape):
    scores, problem = overlapping(*shape)
    for p in oracles.draw(kernel, 15):
        coefficients, biases, _ = solve(oracles.fresh(problem), p)
        assert_optimal(p, scores, problem, coefficients, biases)


@pytest.mark.parametrize("kernel", oracles.KERNELS)
def test_a_long_chain_of_warm_starts_stays_optimal(kernel):
    scores, problem = overlapping(45, 12, 3)
    work, coefficients = workspace([problem]), np.zeros((1, 2, 45))
    for p in oracles.draw(kernel, 300):
        kind = compiled.KERNELS.index(kernel)
        biases, _ = compiled.fit(problem, kind, p.row()[None], work, coefficients)
        assert_optimal(p, scores, problem, coefficients[0], biases[0])


@pytest.mark.parametrize("kernel", oracles.KERNELS)
def test_a_samples_decisions_are_the_same_in_any_batch(kernel):
    scores, classes = oracles.blobs(210, 37, 4)
    for p in oracles.draw(kernel, 5):
        svm, samples = Svm.fit(scores[:60], classes[:60], 4, p), scores[60:]
        together = svm.decide(samples)
        np.testing.assert_array_equal(together, [svm.decide(row[None])[0] for row in samples])
        np.testing.assert_array_equal(together[::-3], svm.decide(np.asfortranarray(samples)[::-3]))
        assert svm.decide(samples[:0]).shape == (0, 6)


@pytest.mark.parametrize("kernel", oracles.KERNELS)
def test_a_fold_decides_as_a_fitted_machine_does(kernel):
    scores, classes = oracles.blobs(50, 40)
    train, test, weights = scores[:31], scores[20:], np.array([1, 2, 0.5])
    for p in oracles.draw(kernel, 20):
        expected = Svm.fit(train, classes[:31], 3, p, weights).decide(test)
        problem = pose(np.vstack([train, test]), classes[:31], 3, weights)
        np.testing.assert_allclose(held_out_decisions(problem, p, 30), expected, atol=5e-3)


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_mixing_two_gram_matrices_is_the_same_as_weighting_their_genes(share):
    scores, classes = oracles.blobs(50, 40)
    parts, p = np.split(scores / 4, 2, axis=1), Parameters(marker_share=share)
    problem = pose_mix(np.stack([part @ part.T for part in parts]), classes[:31], 3, None)
    mixed = np.hstack([parts[0] * (1 - share) ** 0.5, parts[1] * share**0.5])
    drawn = toward_unit(mixed, (mixed**2).sum(axis=1))
    expected = Svm.fit(drawn[:31], classes[:31], 3, p).decide(drawn[31:])
    np.testing.assert_allclose(held_out_decisions(problem, p, 19), expected, atol=5e-3)


@pytest.mark.parametrize("kernel", oracles.KERNELS)
@pytest.mark.parametrize(
    "scores",
    [np.zeros((12, 0)), np.zeros((12, 3)), np.full((12, 3), 7.0)],
    ids=["no components", "zero", "constant"],
)
def test_without_information_the_larger_class_wins(kernel, scores):
    classes = np.array([0, 1, 1] * 4)
    for p in oracles.draw(kernel, 10):
        decisions = Svm.fit(scores, classes, 2, p).decide(scores)
        assert np.isfinite(decisions).all()
        if np.abs(oracles.gram(p, scores, scores)).max() * p.C < 1e12:  # else only rounding is left
            assert (vote(decisions, 2) == 1).all()


def test_copies_with_conflicting_labels_go_to_the_majority():
    scores, classes = oracles.blobs(20, 30, 2)
    labels = np.r_[classes, classes, 1 - classes]
    svm = Svm.fit(np.tile(scores, (3, 1)), labels, 2, Parameters(C=1000, eta=8, degree=5))
    np.testing.assert_array_equal(vote(svm.decide(scores), 2), classes)


@pytest.mark.parametrize("present", [[1, 3], [0, 2, 4], [2]])
def test_a_class_absent_from_training_is_never_named(present):
    scores, classes = oracles.blobs(30, n_classes=len(present), apart=3)
    classes = np.array(present)[classes]
    svm = Svm.fit(scores, classes, 5, Parameters("linear"))
    np.testing.assert_array_equal(vote(svm.decide(scores), 5), classes)


def test_two_hundred_classes():
    scores, classes = oracles.blobs(600, 20, 200, apart=5)
    svm = Svm.fit(scores, classes, 200, Parameters("linear"))
    np.testing.assert_array_equal(vote(svm.decide(scores[:70]), 200), classes[:70])


def test_a_tied_vote_goes_to_the_first_class_and_a_zero_to_the_second():
    decisions = np.array([[1, -1, 1], [-1, 1, -1], [0, 0, 0], [-1, 1, 1]])
    assert vote(decisions, 3).tolist() == [0, 0, 2, 1]


def test_arrays_that_do_not_fit_never_reach_the_compiled_code():
    scores, classes = oracles.blobs()
    svm = Svm.fit(scores, classes, 3, Parameters())
    for call, message in [
        (lambda: Svm.fit(scores, classes, 2, Parameters()), "classes"),
        (lambda: Svm.fit(scores, classes[1:], 3, Parameters()), "classes"),
        (lambda: Svm.fit(scores, classes, 3, Parameters(), [1, 0, 1]), "weights"),
        (lambda: Svm.fit(scores * np.nan, classes, 3, Parameters()), "finite"),
        (lambda: Fold.of_scores(scores, classes, scores, classes + 1, 3), "classes"),
        (lambda: svm.decide(scores[:, 1:]), "of 8 and of 7 values"),
        (lambda: vote(svm.decide(scores), 4), "each pair"),
        (lambda: replace(svm, starts=svm.starts + 1), "fit together"),
        (lambda: replace(svm, biases=svm.biases[1:]), "fit together"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_with_every_coefficient_at_its_bound_the_bias_is_central():
    # Balanced weights make any bias in a range optimal. Rounding must not pick an end of it.
    for seed in range(40):
        scores, classes = oracles.blobs(30 + 7 * seed, n_classes=3, seed=seed)
        classes = np.minimum(classes, 1)
        weights = len(classes) / 2 / np.bincount(classes)
        svm = Svm.fit(scores, classes, 2, Parameters("linear", C=1e-5), weights)
        decisions = svm.decide(scores)[:, 0]
        assert abs(decisions[classes == 0].max() + decisions[classes == 1].min()) < 1e-9


@pytest.mark.parametrize("n_classes, most", [(2, 2500), (3, 2500), (3, 100)])
def test_machines_that_share_dot_products_equal_those_fitted_alone(monkeypatch, n_classes, most):
    scores, classes = oracles.blobs(603, 10, n_classes)
    choices = [Parameters("linear"), Parameters(gamma=0.1, eta=0.1)]
    alone = [Svm.fit(scores, classes, n_classes, each) for each in choices]
    monkeypatch.setattr("lgpsvm.svm.machine._MOST_AT_ONCE", most)
    for one, other in zip(Svm.fit_each(scores, classes, n_classes, choices), alone, strict=True):
        np.testing.assert_allclose(one.decide(scores), other.decide(scores), atol=2e-2)


def test_a_large_cohort_is_solved_pair_by_pair_to_the_same_machine(monkeypatch):
    (scores, classes), weights = oracles.blobs(101, 10, 4), np.array([1, 2, 0.5, 1])
    whole = Svm.fit(scores, classes, 4, Parameters(), weights)
    monkeypatch.setattr("lgpsvm.svm.machine._MOST_AT_ONCE", 100)
    in_pairs = Svm.fit(scores, classes, 4, Parameters(), weights)
    np.testing.assert_allclose(in_pairs.decide(scores), whole.decide(scores), atol=5e-3)

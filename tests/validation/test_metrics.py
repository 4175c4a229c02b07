import numpy as np
import pytest
from scipy.stats import binomtest, gmean, norm
from sklearn import metrics
from sklearn.calibration import calibration_curve as reliability

from lgpsvm.validation.calibration_curve import calibration_curve
from lgpsvm.validation.metrics import Scorecard


def scorecard(truth, calls, groups=None, scores=None, weights=None):
    n_classes = max(truth.max(), calls.max()) + 1
    groups = np.arange(len(truth)) if groups is None else groups
    scores = np.eye(n_classes)[calls] if scores is None else scores
    names = list("ABCDEFGHIJKLMN"[:n_classes])
    return Scorecard(names, truth, calls, groups, scores, weights=weights)


def noisy_calls(rng, truth, error):
    return np.where(rng.random(len(truth)) < error, rng.integers(0, 4, len(truth)), truth)


@pytest.mark.parametrize("seed", range(10))
def test_values_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(4), rng.integers(3, 30, 4))
    calls = noisy_calls(rng, truth, rng.random())
    card = scorecard(truth, calls)
    assert {name: each.value for name, each in card.metrics() if name != "auc"} == pytest.approx(
        {
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, calls),
            "accuracy": metrics.accuracy_score(truth, calls),
            "f_score": metrics.f1_score(truth, calls, average="macro"),
            "g_mean": gmean(metrics.recall_score(truth, calls, average=None)),
            "mcc": metrics.matthews_corrcoef(truth, calls),
        }
    )
    assert card.confusion_matrix().counts == metrics.confusion_matrix(truth, calls).tolist()
    (right_rest, wrongly_called), (missed, hits) = metrics.confusion_matrix(truth == 0, calls == 0)
    own = card.per_class()["A"]
    for rate, good, bad in (
        (own.sensitivity, hits, missed),
        (own.specificity, right_rest, wrongly_called),
        (own.precision, hits, wrongly_called),
    ):
        exact = binomtest(good, good + bad)
        assert (rate.value, rate.low, rate.high) == pytest.approx(
            (exact.statistic, *exact.proportion_ci())
        )


@pytest.mark.parametrize("n_classes", [2, 14])
def test_a_perfect_score_has_an_interval_that_narrows_with_more_samples(n_classes):
    few, many = (np.repeat(np.arange(n_classes), size) for size in (10, 100))
    for (_, wide), (_, narrow) in zip(
        scorecard(few, few).metrics(), scorecard(many, many).metrics(), strict=True
    ):
        assert wide.value == wide.high == 1
        assert 0.55 < wide.low < narrow.low < 1


def test_intervals_cover_the_truth():
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(4), [30, 20, 6, 4])
    found = [scorecard(truth, noisy_calls(rng, truth, 0.2)).metrics() for _ in range(100)]
    assert sum(m.balanced_accuracy.low <= 0.85 <= m.balanced_accuracy.high for m in found) >= 92


def test_repeating_every_sample_does_not_narrow_the_interval():
    truth = np.repeat(np.arange(4), 10)
    calls = noisy_calls(np.random.default_rng(0), truth, 0.3)
    twice = scorecard(np.tile(truth, 2), np.tile(calls, 2), np.tile(np.arange(40), 2))
    once = scorecard(truth, calls).metrics().accuracy
    assert twice.metrics().accuracy.model_dump() == pytest.approx(once.model_dump())


def test_the_difference_from_a_baseline_is_paired():
    truth = np.repeat(np.arange(4), 50)
    calls = noisy_calls(np.random.default_rng(0), truth, 0.5)
    card = scorecard(truth, calls)
    same, majority = card.baseline(calls).difference, card.baseline(truth * 0).difference
    assert same.value == 0 and -0.04 < same.low < 0 < same.high < 0.04
    assert majority.value == pytest.approx(card.metrics().balanced_accuracy.value - 0.25)
    assert majority.low > 0.2


@pytest.mark.parametrize("seed", range(5))
def test_weighted_values_and_auc_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(4), rng.integers(3, 30, 4))
    scores = (np.eye(4)[truth] + rng.normal(size=(len(truth), 4))).round(1)  # with ties
    calls = scores.argmax(axis=1)
    card = scorecard(truth, calls, scores=scores, weights=rng.random(len(truth)))
    found, weight = card.metrics(), {"sample_weight": card.sample_weights}
    areas = [metrics.roc_auc_score(truth == c, scores[:, c], **weight) for c in range(4)]
    assert [each.auc.value for each in card.per_class().values()] == pytest.approx(areas)
    assert found.auc.value == pytest.approx(np.mean(areas))
    assert found.mcc.value == pytest.approx(metrics.matthews_corrcoef(truth, calls, **weight))
    assert found.balanced_accuracy.value == pytest.approx(
        metrics.balanced_accuracy_score(truth, calls, **weight)
    )


@pytest.mark.parametrize("sizes, shift", [((30, 30), 0), ((50, 6), 1.5), ((10, 10), 3)])
def test_auc_intervals_cover_the_truth(sizes, shift):
    rng, truth, covered = np.random.default_rng(0), np.repeat([0, 1], sizes), 0
    for _ in range(200):
        score = rng.normal(size=len(truth)) + shift * truth
        card = scorecard(truth, (score > 0) * 1, scores=np.c_[-score, score])
        auc = card.per_class()["B"].auc
        covered += auc.low <= norm.cdf(shift / 2**0.5) <= auc.high
    assert covered >= 186


def test_a_mean_of_one_class_has_clopper_and_pearsons_interval():
    truth, calls = np.zeros(20, int), (np.arange(20) < 3) * 1
    found = scorecard(truth, calls).metrics()
    score = found.balanced_accuracy
    assert (score.low, score.high) == pytest.approx(binomtest(17, 20).proportion_ci())
    assert found.auc is None


def test_the_calibration_curve_matches_scikit_learn():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1, 2], 50)
    chances = rng.dirichlet(np.ones(3), 150)
    observed, stated = reliability(chances.argmax(axis=1) == truth, chances.max(axis=1), n_bins=10)
    curve = calibration_curve(chances, truth)
    assert curve.stated == pytest.approx(stated) and curve.observed == pytest.approx(observed)

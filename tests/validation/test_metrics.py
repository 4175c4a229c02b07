import numpy as np
import pytest
from scipy.stats import binomtest, gmean
from sklearn import metrics

from lgpsvm.validation.intervals import sample_worth
from lgpsvm.validation.metrics import Scorecard


def scorecard(truth, calls, groups=None):
    n_classes = max(truth.max(), calls.max()) + 1
    worth = sample_worth(truth, np.arange(len(truth)) if groups is None else groups, n_classes)
    return Scorecard(list("ABCDEFGHIJKLMN"[:n_classes]), truth, calls, np.stack([worth, worth]))


def noisy_calls(rng, truth, error):
    return np.where(rng.random(len(truth)) < error, rng.integers(0, 4, len(truth)), truth)


@pytest.mark.parametrize("seed", range(10))
def test_values_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(4), rng.integers(3, 30, 4))
    calls = noisy_calls(rng, truth, rng.random())
    card = scorecard(truth, calls)
    assert {name: each.value for name, each in card.metrics() if each} == pytest.approx(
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

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import accuracy_score, balanced_accuracy_score, roc_auc_score, roc_curve
from sklearn.utils.class_weight import compute_sample_weight

from lgpsvm.report.curves import held_out_curves
from lgpsvm.results.estimates import HeldOutPrediction

CLASSES = ["a", "b", "c"]


def held_out(truth, probabilities):
    return [
        HeldOutPrediction(
            sample=f"s{row}",
            true_class=CLASSES[true],
            top_class=CLASSES[chances.argmax()],
            probabilities=dict(zip(CLASSES, chances, strict=True)),
            fold=1,
        )
        for row, (true, chances) in enumerate(zip(truth, probabilities, strict=True))
    ]


@pytest.fixture(params=range(3))
def calls(request):
    """Classes of 60, 30 and 10, with probabilities coarse enough to tie."""
    rng = np.random.default_rng(request.param)
    truth = np.repeat([0, 1, 2], [60, 30, 10])
    votes = rng.multinomial(13, rng.dirichlet(np.ones(3), len(truth)) / 2 + np.eye(3)[truth] / 2)
    votes[::4] = votes[::4, ::-1]
    return truth, votes / 13


def test_roc_is_scikit_learns(calls):
    truth, probabilities = calls
    curves = held_out_curves(CLASSES, held_out(truth, probabilities))
    for k, name in enumerate(CLASSES):
        false, true, _ = roc_curve(truth == k, probabilities[:, k], drop_intermediate=False)
        assert curves.roc[name].false_positive_rate == pytest.approx(false)
        assert curves.roc[name].sensitivity == pytest.approx(true)
        assert curves.roc[name].area == pytest.approx(
            roc_auc_score(truth == k, probabilities[:, k])
        )


def test_calibration_is_that_of_a_cohort_with_equal_classes(calls):
    truth, probabilities = calls
    equalised = np.repeat(np.arange(len(truth)), np.array([1, 2, 6])[truth])
    right = probabilities.argmax(axis=1) == truth
    confidence = probabilities.max(axis=1)
    observed, stated = calibration_curve(right[equalised], confidence[equalised], n_bins=10)

    bins = held_out_curves(CLASSES, held_out(truth, probabilities)).calibration
    assert bins.observed == pytest.approx(observed)
    assert bins.stated == pytest.approx(stated)
    assert sum(bins.share) == pytest.approx(1)


def test_call_rate_weights_classes_equally(calls):
    truth, probabilities = calls
    called_as = probabilities.argmax(axis=1)
    weights = compute_sample_weight("balanced", truth)

    rows = held_out_curves(CLASSES, held_out(truth, probabilities)).call_rate.table()
    assert rows[0] == pytest.approx((0, 1, balanced_accuracy_score(truth, called_as)))
    assert len(rows) > 3
    for threshold, called, accuracy in rows:
        kept = probabilities.max(axis=1) >= threshold
        assert called == pytest.approx(np.average(kept, weights=weights))
        assert accuracy == pytest.approx(
            accuracy_score(truth, called_as, sample_weight=weights * kept)
        )


def test_a_class_with_no_held_out_sample_has_no_roc():
    curves = held_out_curves(CLASSES, held_out([0, 2], np.eye(3)[[0, 2]]))
    assert {name: roc.area for name, roc in curves.roc.items()} == {"a": 1, "c": 1}

import pytest

from lgpsvm.report.verdict import reach_verdict
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import Baseline, ClassMetrics, Metrics, TrainingResult
from lgpsvm.results.record import Estimate


def estimate(low, high):
    return Estimate(value=(low + high) / 2, low=low, high=high)


def verdict(
    score=(0.9, 1.0), lead=(-0.1, 0.1), sizes=(40, 40), kernel="lgp", grouped=True, gap=0, **fields
):
    classes = dict(zip("abc", sizes, strict=False))
    result = {
        "folds": 5,
        "metrics": Metrics.model_construct(balanced_accuracy=estimate(*score)),
        "baselines": {"linear_svm": Baseline.model_construct(difference=estimate(*lead))},
        "per_class": {},
        "predictions": [],
        "possible_label_errors": [],
        "duplicates": [],
    }
    return reach_verdict(
        DatasetSummary(samples=sum(sizes), genes=10, classes=classes, notes=[]),
        TrainingResult.model_construct(**result | fields),
        kernel=kernel,
        grouped=grouped,
        calibration_error=gap,
    )


def test_a_sound_model_is_still_warned_about_other_cohorts():
    found = verdict()
    assert found.headline == "Expect 90% to 100% balanced accuracy on samples like these."
    assert [caution.title for caution in found.cautions] == ["No external validation."]


def test_an_interval_that_reaches_chance_promises_nothing():
    assert "no better than chance" in verdict(score=(0.49, 0.9)).headline
    assert verdict(score=(0.49, 0.9), sizes=(40, 40, 40)).finding == "signal"


def test_an_untested_model_gets_no_figure():
    found = verdict(metrics=None, folds=0)
    assert found.finding == "untested"
    assert "%" not in " ".join([found.headline, *found.sentences])


@pytest.mark.parametrize(
    ("lead", "words"),
    [
        ((0.01, 0.2), "beat a linear SVM"),
        ((-0.01, 0.2), "no clear gain over"),
        ((0, 0), "no clear gain over"),
        ((-0.2, -0.01), "linear SVM did better"),
    ],
)
def test_a_lead_is_claimed_only_when_its_interval_shows_it(lead, words):
    assert words in verdict(lead=lead).sentences[-1]


def test_a_linear_model_is_not_compared_with_itself():
    assert "points" not in verdict(kernel="linear").sentences[-1]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"sizes": (40, 9)}, "fewer than 10 samples of 'b'"),
        ({"duplicates": [["s1", "s2", "s3"]]}, "3 samples form 1 near-identical set."),
        ({"gap": 0.2}, "20 points away"),
        ({"folds": 1}, "Another split"),
        ({"score": (0.7, 1.0)}, "spans 30 points"),
        ({"grouped": False}, "group column"),
        ({"possible_label_errors": [object()]}, "label on 1 sample."),
        (
            {"per_class": {"b": ClassMetrics.model_construct(sensitivity=estimate(0.1, 0.7))}},
            "recognised in 'b'",
        ),
    ],
)
def test_each_weakness_adds_its_own_caution(change, words):
    added, _external = verdict(**change).cautions
    assert words in added.detail

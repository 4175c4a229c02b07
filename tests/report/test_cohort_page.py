"""The report on an external cohort."""

import pytest
from tests.report import made_up
from tests.report.made_up import changed, words

from lgpsvm.report.evaluation import render_evaluation

MODEL = made_up.card(12)
FIRST = changed(MODEL.result.predictions[0], probabilities=None, true_class="type 0")


def report(**fields):
    return render_evaluation(MODEL, made_up.evaluation(MODEL, **fields))


def test_it_headlines_the_cohorts_figure_and_names_the_model():
    page = report(metrics=made_up.metrics(0.6, 0.7))
    assert words(page, "verdict").startswith("Balanced accuracy on this cohort is 65%")
    assert "AUC 0.650 0.600 to 0.700" in words(page, "metrics")
    assert words(page, "identity") == MODEL.identity
    for part in ('alt="ROC', "<b>Calibration.", 'id="confusion"'):
        assert part in page


def test_each_truth_stands_beside_its_call_with_mistakes_first():
    predictions = [
        changed(FIRST, sample="good", top_class="type 0"),
        changed(FIRST, sample="bad", top_class="type 1"),
        changed(FIRST, sample="held", top_class="type 2", withheld=True),
    ]
    assert words(report(predictions=predictions), "scored").endswith(
        "bad type 0 type 1 wrong held type 0 type 2 withheld good type 0 type 0 right"
    )


def test_classes_that_the_model_lacks_and_samples_that_it_saw_are_set_apart():
    page = report(
        other_classes={"normal": {"samples": 5, "withheld": 3, "called": {"type 1": 2}}},
        training_samples=["old"],
        unscored=[
            changed(FIRST, sample="n1", true_class="normal", top_class="type 1"),
            changed(FIRST, sample="old", top_class="type 0"),
        ],
    )
    assert "5 samples of 'normal'. Any call on them is wrong, and 2" in words(page, "verdict")
    assert "had seen 1 sample" in words(page, "verdict")
    assert words(page, "other-classes").endswith("normal 5 3 ▲ type 1 2")
    assert words(page, "unscored").endswith(
        "n1 normal type 1 wrong old type 0 type 0 right, seen in training"
    )


def test_the_training_data_is_no_test():
    opening = words(report(training_samples=MODEL.overview.samples), "verdict")
    assert opening.startswith("The model was trained on these samples")


def test_a_cohort_of_one_class_has_no_roc_and_no_claim_to_beat_chance():
    page = report(predictions=MODEL.result.predictions[::3], chance=1)
    assert "would score 100%" in words(page, "verdict")
    assert 'alt="ROC' not in page


@pytest.mark.parametrize(
    ("lead", "finding"),
    [
        ((0.01, 0.1), "This model did better."),
        ((-0.1, -0.01), "The other model did better."),
        ((-0.01, 0.1), "does not show that either model is better."),
    ],
)
def test_a_comparison_names_a_winner_only_when_its_interval_does(lead, finding):
    page = report(comparison=made_up.comparison(MODEL, lead))
    assert finding in words(page, "comparison")
    assert "Against model 0123456789ab (the other)" in words(page, "comparison")
    assert "Balanced accuracy 85.0% 80.0% to 90.0% 77.5%" in words(page, "both-models")
    assert f"{FIRST.sample} type 0 ✓ type 0 ✗ type 1" in words(page, "disagreements")


def test_a_comparison_on_one_models_training_samples_names_no_winner():
    comparison = made_up.comparison(MODEL, (0.1, 0.2)) | {"trained_on": True}
    text = words(report(comparison=comparison), "comparison")
    assert "no fair comparison" in text
    assert "did better" not in text

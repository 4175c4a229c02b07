"""What the model's report claims, and what it warns of."""

import re
from dataclasses import replace

import pytest
from tests.report import made_up
from tests.report.made_up import estimate, metrics, with_result, words

from lgpsvm.options import TrainOptions
from lgpsvm.report.page import render_report
from lgpsvm.report.verdict import model_verdict
from lgpsvm.results.estimates import CalibrationCurve

SOUND = made_up.card(60, classes=2)


def said(model):
    verdict = model_verdict(model, model.result.calibration)
    return " ".join([verdict.headline, *verdict.sentences])


def leads(**differences):
    score = estimate(0.7, 0.9)
    return {
        key: {"balanced_accuracy": score, "difference": estimate(*lead)}
        for key, lead in differences.items()
    }


def test_a_sound_model_is_still_warned_about_other_cohorts():
    found = model_verdict(SOUND, None)
    assert found.headline == "Expect 80% to 90% balanced accuracy on samples like these."
    assert [caution.title for caution in found.cautions] == ["No external validation."]


def test_an_interval_that_reaches_chance_promises_nothing():
    text = said(with_result(SOUND, metrics=metrics(0.45, 0.65)))
    assert "no better than chance" in text
    assert "Expect" not in text


def test_an_interval_below_chance_is_not_said_to_include_it():
    assert "does not lie above" in said(with_result(SOUND, metrics=metrics(0, 0.1)))


def test_ten_right_of_ten_is_too_few_samples_and_not_chance():
    perfect = {key: {"value": 1, "low": 0.48, "high": 1} for key in metrics()}
    text = said(with_result(made_up.card(10, classes=2), metrics=perfect))
    assert "too few samples" in text
    assert "no better than chance" not in text


def test_an_untested_model_gets_no_figure():
    assert "%" not in said(with_result(SOUND, metrics=None, folds=0))


def test_it_says_how_many_calls_would_be_withheld_and_how_the_rest_did():
    model = with_result(SOUND, withheld=3, accuracy_when_called=estimate(0.9, 1))
    assert "3 calls would have been withheld, and 95.0% of the rest were right" in said(model)
    assert "withheld" not in said(SOUND), "nobody counted them"


@pytest.mark.parametrize(
    ("lead", "expected"),
    [
        ((0.01, 0.2), "beat the best baseline, logistic regression"),
        ((-0.01, 0.2), "do not set it apart from the best baseline, logistic regression"),
        ((0, 0), "do not set it apart"),
        ((-0.2, -0.01), "lost to the best baseline, logistic regression"),
    ],
)
def test_a_lead_is_claimed_only_over_the_best_baseline_and_by_its_interval(lead, expected):
    baselines = leads(logistic_regression=lead, shrunken_centroids=(0.2, 0.3))
    assert expected in said(with_result(SOUND, baselines=baselines))


def test_a_linear_model_is_not_compared_with_itself():
    model = with_result(SOUND, baselines=leads(linear_svm=(0, 0)))
    assert "linear SVM" in said(model)
    assert "linear SVM" not in said(replace(model, options=TrainOptions(kernel="linear")))


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (made_up.card(19, classes=2), "fewer than 10 samples of 'type 1'"),
        (replace(SOUND, grouped=False), "group_column"),
        (with_result(SOUND, duplicates=[["a", "b", "c"]]), "3 samples form 1 near-identical set."),
        (with_result(SOUND, folds=1), "Another split"),
        (with_result(SOUND, metrics=metrics(0.7, 1)), "spans 30 points"),
        (with_result(SOUND, odd_samples=[{"sample": "s7", "reason": "Odd."}]), "rest: 's7'"),
        (with_result(SOUND, possible_label_errors=SOUND.result.predictions[:1]), "on 1 held-out"),
        (with_result(SOUND, batches=made_up.batches(SOUND)), "may still lean on batch"),
        (
            with_result(SOUND, batches=made_up.batches(SOUND, confounded_classes=["type 1"])),
            "For 'type 1', no batch",
        ),
        (
            with_result(
                SOUND, calibration=CalibrationCurve(stated=[], observed=[], share=[], error=0.2)
            ),
            "20 points away",
        ),
        (
            with_result(
                SOUND,
                per_class={
                    name: made_up.changed(rates, sensitivity=estimate(0.1, 0.7))
                    for name, rates in SOUND.result.per_class.items()
                },
            ),
            "recognised in 'type 0', 'type 1'",
        ),
    ],
)
def test_each_weakness_adds_its_own_caution(model, expected):
    added, _other_labs = model_verdict(model, model.result.calibration).cautions
    assert expected in added.detail


def test_label_errors_are_said_to_be_absent_only_where_they_were_looked_for():
    assert "None was found among the 60" in words(render_report(SOUND), "label-errors")

    guessing = with_result(
        SOUND, metrics=metrics(0.45, 0.65), possible_label_errors=SOUND.result.predictions[:1]
    )
    page = render_report(guessing)
    assert "None were looked for" in words(page, "label-errors")
    assert "label errors" not in words(page, "verdict")


def test_batches_get_both_figures_and_a_row_each():
    page = render_report(with_result(SOUND, batches=made_up.batches(SOUND)))
    assert "80% to 90% balanced accuracy on samples like these, and 55% to 85% at a new" in page
    assert "batch alone would score 58.0%" in words(page, "batches")
    assert "apart from batch 85.0% 80.0% to 90.0% A new lab 70.0%" in words(page, "labs")
    assert "site 2 4 6 82.5% 70.0% to 95.0% 75.0% 60.0% to 90.0%" in words(page, "batch-rows")


def test_where_class_and_batch_coincide_the_opening_gives_no_accuracy():
    batches = made_up.batches(
        SOUND, batch_alone=1, new_lab=None, confounded_classes=SOUND.classes, adjusted=True
    )
    page = render_report(with_result(SOUND, metrics=None, baselines={}, batches=batches))
    opening = words(page, "verdict")
    assert opening.startswith("These data cannot tell class from batch.")
    assert re.findall(r"[\d.]+%", opening) == ["100.0%"], "only what batch alone would score"
    assert "Batch alone could give these counts" in words(page, "classes")
    assert "was 95" not in words(page, "methods")
    assert 'alt="ROC' not in page

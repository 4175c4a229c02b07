"""The summary of a set of calls, and each sample's page."""

import re

import pytest
from tests.report import made_up
from tests.report.made_up import changed, words

from lgpsvm.report.calls import render_calls

MODEL = made_up.with_everything(made_up.card(12))
CALLS = made_up.calls(MODEL, withheld=[1])


def called_as(*labels):
    """None stands for a call of the first class that is withheld."""
    return [
        changed(CALLS[0], label=label, top_class=label or "type 0", explanation=None)
        for label in labels
    ]


def test_the_summary_comes_first_and_counts_the_calls():
    page = render_calls(MODEL, called_as("type 0", "type 2", "type 2", None), ["A note."])
    assert page.index('id="summary"') < page.index('id="sample-1"')
    assert words(page, "summary").startswith("3 of 4 samples got a call.")
    assert "A note." in words(page, "summary")
    assert "type 0 1 1 33.3% ▲ type 1 0 0 33.3% ■ type 2 2 0 33.3%" in words(page, "tally")


@pytest.mark.parametrize(
    ("labels", "warning"),
    [
        (["type 1"] * 5, "All 5 samples fall into one class, 'type 1'"),
        (["type 1"] * 19 + ["type 2"], "19 of the 20 samples fall into one class"),
        (["type 1"] * 6 + [None] * 3, "All 6 calls fall into one class"),
        ([None] * 6, "All 6 samples fall into one class, 'type 0'"),
        (["type 1"] * 4, None),
        (["type 1"] * 8 + ["type 2"] * 2, None),
        ([], None),
    ],
)
def test_it_warns_when_a_batch_falls_into_one_class(labels, warning):
    summary = words(render_calls(MODEL, called_as(*labels)), "summary")
    assert warning in summary if warning else "one class" not in summary


def test_the_calls_of_a_model_that_guesses_carry_a_warning_on_every_page():
    guessing = made_up.with_result(MODEL, metrics=made_up.metrics(0.3, 0.4), batches=None)
    assert "shown to beat chance" in words(render_calls(guessing, CALLS), "sample-3")
    assert "shown to beat chance" not in render_calls(MODEL, CALLS)


def test_a_call_that_stands_despite_a_failed_check_says_so():
    standing = changed(CALLS[1], label=CALLS[1].top_class, reasons=[])
    page = render_calls(MODEL, [standing, CALLS[0]])
    assert "A check failed, so" in words(page, "sample-1")
    assert "A check failed" not in words(page, "sample-2")


def test_a_page_shows_the_call_the_checks_and_the_genes_beside_the_training_ranges():
    gene = {
        "gene": "200003_at",
        "symbol": None,
        "weight": 0.5,
        "value": 3,
        "ranges": {"type 0": (0, 1), "type 1": (2, 4), "type 2": (-1, 0.5)},
    }
    check = {"name": "zeros", "meaning": "Zero values.", "value": 0.2, "passed": True}
    call = changed(
        CALLS[0],
        label="type 1",
        top_class="type 1",
        probabilities={"type 0": 0.0001, "type 1": 0.9, "type 2": 0.0999},
        explanation={
            "runner_up": "type 2",
            "genes_for": [gene],
            "genes_against": [],
            "checks": [check | {"low": 0.1, "high": 0.3}],
        },
    )
    page = render_calls(MODEL, [call])
    text = words(page, "sample-1").replace("\N{MINUS SIGN}", "-")
    assert MODEL.identity in text
    assert "Call: type 1, with probability 90.0%" in text
    assert "type 1 90.0% ■ type 2 10.0% ● type 0 <0.1%" in text
    assert "zeros 0.20 0.10 to 0.30 ✓ pass Zero values." in text
    assert "For type 1 SYM3 200003_at +0.500 3.00 2.00 to 4.00 -1.00 to 0.50" in text
    assert "for type 2: none" in text
    # The axis runs from -1 to 4: the top class, the runner-up, the other class, then the sample.
    assert re.findall(r' d="([^"]+)', page) == ["M60 2H100", "M0 4H30", "M20 6H40", "M80 0V99"]


def test_a_withheld_sample_is_given_no_class():
    page = render_calls(MODEL, CALLS)
    text = words(page, "sample-2")
    assert "No call It is unlike any training class." in text
    assert "Call:" not in text
    assert "novelty 3.75 ≤ 2.50 ✗ fail" in text
    assert f"{CALLS[1].sample} withheld {CALLS[2].sample}" in words(page, "calls")


def test_calls_without_probabilities_or_explanations_still_get_pages():
    bare = changed(CALLS[0], probabilities=None, explanation=None, novelty_percentile=None)
    text = words(render_calls(MODEL, [bare]), "sample-1")
    assert f"Call: {bare.label} " in text
    assert "gives no probabilities" in text
    assert "None" not in text

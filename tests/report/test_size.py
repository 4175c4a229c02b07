"""The pages at the limits."""

import base64
import gzip
import re

import pytest
from tests.report import made_up

from lgpsvm.report import calls
from lgpsvm.report.page import render_report


@pytest.mark.parametrize(("classes", "has_probabilities"), [(7, True), (200, False)])
def test_the_largest_cohort_gives_a_small_report_with_every_sample(classes, has_probabilities):
    model = made_up.with_everything(made_up.card(12_000, classes, genes=2000))
    ids = model.overview.samples
    duplicates = [ids[:6000], *([sample, sample] for sample in ids[::4])]
    html = render_report(made_up.with_result(model, duplicates=duplicates))
    assert len(html.encode()) < 3_000_000

    ending, text = re.search(r'"predictions.csv(.gz)?" href="[^,]+,([^"]+)', html).groups()
    content = base64.b64decode(text)
    header, *rows = (gzip.decompress(content) if ending else content).splitlines()
    assert len(rows) == 12_000
    assert (b"probability" in header) == has_probabilities
    assert ("without probabilities" in html) != has_probabilities


def test_a_samples_page_stays_small_with_many_classes():
    model = made_up.card(50, classes=50)
    assert len(calls.render_calls(model, made_up.calls(model)).encode()) < 50 * 16_000


def test_samples_past_the_last_page_are_still_in_the_summary(monkeypatch):
    monkeypatch.setattr(calls, "MOST_PAGES", 4)
    model = made_up.card(9)
    page = calls.render_calls(model, made_up.calls(model))
    assert page.count('<section class="sample"') == 4
    assert "Only the first 4 samples" in page
    assert all(sample in made_up.words(page, "calls") for sample in model.overview.samples)

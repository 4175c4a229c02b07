"""New samples: their calls, explanations and evaluation, and adapting to them."""

import codecs
from dataclasses import replace

import numpy as np
from playwright.sync_api import expect
from tests.report.cohorts import cohort, save
from tests.web.actions import (
    PHONE,
    QUICK,
    SIZES,
    accessibility_faults,
    button,
    choose,
    control,
    csv_rows,
    downloaded,
    expect_text,
    get_calls,
    link,
    opened,
    overflows,
    table_rows,
    visit,
)

CALLS = "[aria-label=Calls]"


def new_samples(sizes):
    data = cohort(sizes, seed=1)
    return replace(data, samples=[f"new{number}" for number in range(len(data.samples))])


def unlabelled(data, path):
    return save(data, path, note=["x"] * len(data.samples))


def predicted(server, model, path, **options):
    answer = server.http.post(
        "/predict", files={"data": path.read_bytes()}, data={"model": model, **options}
    )
    return answer.raise_for_status().json()["predictions"]


def test_5000_calls_are_searched_sorted_and_filtered(page, server, model, tmp_path):
    data = new_samples({"a": 2500, "b": 2500})
    data.values[[1234, 3210, 4999], :55] = np.nan
    path = unlabelled(data, tmp_path / "many.csv")
    calls = predicted(server, model, path)
    withheld = [call for call in calls if call["label"] is None]
    assert {"new1234", "new3210", "new4999"} <= {call["sample"] for call in withheld}
    get_calls(page, server, model, path)
    first = page.locator(f"{CALLS} tbody tr").first

    expect(page.locator(".notice.warning")).to_contain_text(withheld[0]["sample"])
    expect(link(page, "Adapt the model to this lab")).to_be_visible()
    assert len(table_rows(page, CALLS)) == 50
    button(page, "Next").click()
    expect(first).to_contain_text("new50")

    page.get_by_role("button", name="Withheld").click()
    assert [row[0] for row in table_rows(page, CALLS)] == [c["sample"] for c in withheld[:50]]
    control(page, "Find a sample").fill("NEW4999")
    page.reload()
    expect(page.locator(f"{CALLS} tbody tr")).to_have_count(1)
    expect(first).to_contain_text("Withheld")

    control(page, "Find a sample").clear()
    page.get_by_role("button", name="All 5,000").click()
    button(page, "Probability").click()
    least_sure = min(calls, key=lambda call: call["probabilities"][call["top_class"]])
    assert table_rows(page, CALLS)[0][0] == least_sure["sample"]
    button(page, "Sample").dblclick()
    assert [row[0] for row in table_rows(page, CALLS)[:2]] == ["new4999", "new4998"]

    # The click comes straight after typing, and the file is whole whatever the table shows.
    control(page, "Find a sample").press_sequentially("new1")
    assert len(csv_rows(downloaded(button(page, "Download CSV")))) == 5000


def test_calls_outlast_a_job_their_file_a_reload_and_their_model(
    page, server, training_file, tmp_path
):
    model = server.train(training_file, **QUICK)["model_id"]
    data = new_samples(SIZES)
    data.samples[0] = "Müller 腫瘍"
    path = unlabelled(data, tmp_path / "new.csv")
    files, as_csv = {"data": path.read_bytes()}, {"Accept": "text/csv"}
    expected = server.http.post("/predict", files=files, data={"model": model}, headers=as_csv)
    calls = predicted(server, model, path)
    get_calls(page, server, model, path)
    shown = table_rows(page, CALLS)
    for call, (sample, label, probability, *_) in zip(calls, shown, strict=True):
        assert (sample, label.split()[0]) == (call["sample"], call["label"] or "Withheld")
        assert probability.startswith(f"{call['probabilities'][call['top_class']]:.1%}")

    path.unlink()
    server.train(training_file, **QUICK)
    # Excel needs the mark to read the names as UTF-8.
    assert downloaded(button(page, "Download CSV")) == codecs.BOM_UTF8 + expected.content
    server.http.delete(f"/models/{model}")
    page.reload()
    expect_text(page, "This model has been deleted.")
    assert table_rows(page, CALLS) == shown
    assert downloaded(button(page, "Download CSV")) == codecs.BOM_UTF8 + expected.content


def test_a_sample_opens_its_explanation(page, server, model, tmp_path):
    data = new_samples(SIZES)
    data.values[0, 30] = np.nan
    path = unlabelled(data, tmp_path / "new.csv")
    explanation = predicted(server, model, path, explain=True)[2]["explanation"]
    get_calls(page, server, model, path)
    expect_text(page, "1 missing value")
    link(page.get_by_role("table"), "new2").click()
    page.reload()

    expect(page.locator(".verdict")).to_contain_text("new2")
    genes = table_rows(page, "[aria-label='Genes for a']")
    assert [row[0] for row in genes] == [each["gene"] for each in explanation["genes_for"]]
    assert len(table_rows(page, "[aria-label=Checks]")) == len(explanation["checks"])
    expect(opened(button(page, "Printable page")).locator("body")).to_contain_text("new2")
    page.bring_to_front()
    link(page, "Next").click()
    expect(page.locator(".verdict")).to_contain_text("new3")


def test_the_minimum_probability_withholds_in_the_services_words(page, server, model, tmp_path):
    path = unlabelled(new_samples(SIZES), tmp_path / "new.csv")
    visit(page, server, f"models/{model}/predict")
    choose(page, "data", path)
    control(page, "Minimum probability").fill("1")
    button(page, "Get calls").click()
    expect_text(page, "24 samples: 0 called, 24 withheld")
    reason = predicted(server, model, path, min_probability=1)[0]["reasons"][0]
    expect_text(page, reason[:20])
    assert "min_probability" not in page.locator("main").inner_text()


def test_a_labelled_file_gets_its_accuracy(page, server, model, tmp_path):
    data = new_samples(SIZES)
    data.labels[0] = "b"
    path = save(data, tmp_path / "labelled.csv")
    answer = server.http.post(f"/models/{model}/evaluate", files={"data": path.read_bytes()}).json()
    get_calls(page, server, model, path)
    expect_text(page, f"This file carries labels. {answer['headline']}")
    link(page, "See the evaluation").click()
    page.reload()

    expect_text(page, f"Balanced accuracy{answer['metrics']['balanced_accuracy']['value']:.1%}")
    assert table_rows(page, "[aria-label*=wrong]")[0][:2] == ["new0", "b"]
    expect(opened(button(page, "Read the report")).locator("body")).to_contain_text("new0")


def test_classes_are_renamed_to_the_models_for_an_evaluation(page, server, model, tmp_path):
    visit(page, server, f"models/{model}/evaluate")
    choose(page, "data", save(new_samples({"a": 12, "type b": 12}), tmp_path / "other.csv"))
    expect(page.get_by_role("row", name="type b")).to_contain_text("Not in the model")
    control(page, "Rename or merge type b").fill("b")
    button(page, "Evaluate").click()
    expect_text(page, "Samples that it got wrong")
    rows = table_rows(page, "[aria-label='Each class']")
    assert [row[:2] for row in rows] == [["a", "12"], ["b", "12"]]


def test_two_models_are_compared(page, server, model, tmp_path):
    noise = save(cohort(SIZES, signal=0, seed=2), tmp_path / "noise.csv")
    other = server.train(noise, **QUICK)["model_id"]
    path = save(new_samples(SIZES), tmp_path / "labelled.csv")
    files, against = {"data": path.read_bytes()}, {"against": other}
    answer = server.http.post(f"/models/{model}/evaluate", files=files, data=against).json()
    visit(page, server, f"models/{model}/compare")
    control(page, "Compare with").select_option(other)
    choose(page, "data", path)
    button(page, "Compare").click()

    expect_text(page, f"points{100 * answer['comparison']['difference']['value']:+.1f}")
    differing = [each["sample"] for each in answer["comparison"]["disagreements"]]
    assert [row[0] for row in table_rows(page, "[aria-label*=differ]")] == differing[:20]
    page.set_viewport_size(PHONE)
    assert not overflows(page)
    assert accessibility_faults(page) == []


def test_withheld_calls_lead_to_an_adapted_model(page, server, model, tmp_path, name):
    data = new_samples({"a": 20, "b": 20})
    data.values[:] += np.random.default_rng(0).normal(0, 1, 60)
    data.values[0, :50] = np.nan
    path = unlabelled(data, tmp_path / "our-lab.csv")
    get_calls(page, server, model, path)
    link(page, "Adapt the model to this lab").click()
    expect_text(page, "our-lab.csv")
    control(page, "Name").fill(name)
    button(page, "Adapt").click()

    expect(page.locator("h1")).to_have_text(name)
    adapted = server.http.get(f"/models/{name}").json()
    assert (adapted["parent_id"], adapted["adaptation"]["source"]["data"]) == (model, path.name)
    calls = [call["label"] or "Withheld" for call in predicted(server, name, path)]
    assert [row[1].split()[0] for row in table_rows(page, CALLS)] == calls
    link(page, "Overview").click()
    expect_text(page, "its parent's estimate does not apply")
    link(page, "shared").click()
    expect(link(page, name)).to_be_visible()

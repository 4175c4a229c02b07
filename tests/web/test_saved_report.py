"""Saved reports, opened from disk in a browser."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from tests.report import made_up
from tests.report.cohorts import AWKWARD, cohort, save
from tests.servers import LGPSVM
from tests.web.actions import downloaded, overflows, table_rows

from lgpsvm.report.calls import render_calls
from lgpsvm.report.evaluation import render_evaluation
from lgpsvm.report.page import render_report

PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 900}
# The width of an A4 sheet within its margins.
PAPER = {"width": 680, "height": 1000}
LONG = "Adenocarcinoma_of_the_gastro_oesophageal_junction, poorly differentiated "

chromium_only = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def open_saved(page, server, job, folder):
    path = folder / "report.html"
    path.write_bytes(server.http.get(f"/models/{job['model_id']}/report").content)
    page.goto(path.as_uri())
    return path


def assert_shows(text, estimate, scale=100):
    numbers = re.findall(r"-?\d+\.\d+", text.replace("\N{MINUS SIGN}", "-"))
    expected = [scale * estimate[part] for part in ("value", "low", "high")]
    assert list(map(float, numbers)) == pytest.approx(expected, abs=0.000501 * scale)


@chromium_only
def test_it_opens_offline_with_the_apis_figures(page, server, tmp_path):
    data = cohort({"a": 20, "b": 14, "c": 9}, signal=0.7)
    job = server.train(save(data, tmp_path / "cohort.csv"))
    path = open_saved(page, server, job, tmp_path)
    result = job["result"]
    assert result["metrics"]["accuracy"]["value"] < 1, "equal figures could hide a mix-up"

    shown = page.locator("#metrics dd").all_inner_texts()
    names = ["balanced_accuracy", "accuracy", "auc", "f_score", "g_mean", "mcc"]
    for text, name in zip(shown, names, strict=True):
        assert_shows(text, result["metrics"][name], scale=1 if name in ("auc", "mcc") else 100)
    rows = table_rows(page, "#baselines")[1:]
    names = ["shrunken_centroids", "logistic_regression", "linear_svm", "majority_class"]
    for (*_, score, lead), name in zip(rows, names, strict=True):
        assert_shows(score, result["baselines"][name]["balanced_accuracy"])
        assert_shows(lead, result["baselines"][name]["difference"])
    for row, (name, rates) in zip(
        table_rows(page, "#per-class"), result["per_class"].items(), strict=True
    ):
        assert (row[0][-1], int(row[1])) == (name, rates["samples"])
        for text, rate in zip(row[2:5], ["sensitivity", "specificity", "precision"], strict=True):
            assert_shows(text, rates[rate])
    counts = [list(map(int, row[1:])) for row in table_rows(page, "#confusion")]
    assert counts == result["confusion_matrix"]["counts"]

    files = {"Held-out predictions": "predictions", "Driving genes": "genes", "weight": "weights"}
    for title, route in files.items():
        served = server.http.get(f"/models/{job['model_id']}/{route}.csv").content
        assert downloaded(page.get_by_role("link", name=title)) == served
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert [url for url in page.requested if not url.startswith("data:")] == [path.as_uri()]


@chromium_only
def test_its_command_reproduces_the_predictions(page, server, tmp_path):
    data = cohort({"a": 12, "b": 12}, signal=0.7)
    columns = {"-it's the class": data.labels, "patient": [f"p{k // 2}" for k in range(24)]}
    job = server.train(
        save(data, tmp_path / "-my $cohort; 腫瘍.csv", **columns),
        label_column="-it's the class",
        group_column="patient",
        name="--`Müller`",
        kernel="gaussian",
        validation="holdout",
        test_fraction=0.4,
        particles=5,
        seed=11,
    )
    open_saved(page, server, job, tmp_path)
    new = save(cohort({"a": 5, "b": 5}, signal=0.7, seed=1), tmp_path / "new.csv")

    script = page.inner_text("#command") + " >&2 && lgpsvm predict model.joblib new.csv"
    environment = os.environ | {"PATH": str(Path(LGPSVM).parent)}
    printed = subprocess.check_output(script, shell=True, cwd=tmp_path, env=environment)
    files, as_csv = {"data": new.read_bytes()}, {"Accept": "text/csv"}
    served = server.http.post(f"/predict?model={job['model_id']}", files=files, headers=as_csv)
    assert printed == served.content


def three_pages(classes, prefix):
    model = made_up.with_everything(made_up.card(2 * classes, classes, prefix=prefix))
    evaluation = made_up.evaluation(
        model, comparison=made_up.comparison(model), batches=model.result.batches.rows
    )
    return {
        "model": render_report(model),
        "calls": render_calls(model, made_up.calls(model, withheld=[1])[:3]),
        "cohort": render_evaluation(model, evaluation),
    }


@pytest.mark.parametrize(
    ("classes", "prefix"), [(2, " ".join(AWKWARD)), (8, LONG), (24, ""), (25, LONG)]
)
def test_every_page_fits_a_phone_a_desktop_and_paper(page, classes, prefix):
    for name, html in three_pages(classes, prefix).items():
        page.set_content(html)
        assert page.locator("script, img[src=x]").count() == 0
        # A page that is out of view would otherwise not be laid out.
        page.add_style_tag(content=".sample { content-visibility: visible }")
        for media, size in [("screen", PHONE), ("screen", DESKTOP), ("print", PAPER)]:
            page.emulate_media(media=media)
            page.set_viewport_size(size)
            assert not overflows(page), (name, media, size)


def test_row_names_stay_while_a_matrix_is_swiped(page):
    page.set_viewport_size(PHONE)
    page.set_content(three_pages(12, LONG)["model"])
    for names in ("#confusion tbody th", "#per-class tbody th", "#batch-rows tbody th", ".heat li"):
        name = page.locator(names).first
        start = name.bounding_box()
        moved = name.evaluate(
            "name => Object.assign(name.closest('.scroll'), {scrollLeft: 9999}).scrollLeft"
        )
        assert moved > 50, names
        assert name.bounding_box()["x"] == pytest.approx(start["x"], abs=2), names
        assert start["width"] < PHONE["width"] / 2, "the names leave room for the values"


@chromium_only
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_each_sample_prints_on_one_sheet(page, paper):
    model = made_up.with_everything(made_up.card(7, classes=7, prefix=LONG))
    page.set_content(render_calls(model, made_up.calls(model, withheld=[1])[:3]))
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1 + 3

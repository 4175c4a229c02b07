"""A report saved from the service and opened from disk."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from tests.report.cohorts import cohort, save
from tests.servers import LGPSVM
from tests.web.actions import downloaded, table_rows


def open_saved(page, server, job, folder):
    path = folder / "report.html"
    path.write_bytes(server.http.get(f"/models/{job['model_id']}/report").content)
    page.goto(path.as_uri())
    return path


def assert_shows(text, estimate, scale=100):
    numbers = re.findall(r"-?\d+\.\d+", text.replace("\N{MINUS SIGN}", "-"))
    expected = [scale * estimate[part] for part in ("value", "low", "high")]
    assert list(map(float, numbers)) == pytest.approx(expected, abs=0.000501 * scale)


def test_it_opens_offline_with_the_apis_figures(page, server, tmp_path):
    data = cohort({"a": 20, "b": 14, "c": 9}, signal=0.7)
    job = server.train(save(data, tmp_path / "cohort.csv"))
    path = open_saved(page, server, job, tmp_path)
    result = job["result"]
    assert result["metrics"]["accuracy"]["value"] < 1, "equal figures could hide a mix-up"

    shown = page.locator("#metrics dd").all_inner_texts()
    names = ["balanced_accuracy", "accuracy", "f_score", "g_mean", "mcc"]
    for text, name in zip(shown, names, strict=True):
        assert_shows(text, result["metrics"][name], scale=1 if name == "mcc" else 100)
    rows = table_rows(page, "#baselines")[1:]
    for (*_, score, lead), name in zip(rows, ["linear_svm", "majority_class"], strict=True):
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

    for title, route in [("Held-out predictions", "predictions"), ("Driving genes", "genes")]:
        served = server.http.get(f"/models/{job['model_id']}/{route}.csv").content
        assert downloaded(page.get_by_role("link", name=title)) == served
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert [url for url in page.requested if not url.startswith("data:")] == [path.as_uri()]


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
    assert printed == server.http.post("/predict", files=files, headers=as_csv).content

import base64
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import numpy as np
import pytest
from tests.report.cohorts import cohort
from tests.report.made_up import words

import lgpsvm
from lgpsvm.report import figures, matrices
from lgpsvm.report.marks import OTHER, class_marks

QUICK = {"particles": 3, "iterations": 2}
SIZES = {"a": 12, "b": 10, "c": 8}


@pytest.fixture(scope="module")
def model():
    return lgpsvm.train(cohort(SIZES), seed=3, name="it's", **QUICK)


@pytest.mark.parametrize(
    ("recipe", "validation", "kernel"),
    [
        ("auto", "nested", "lgp"),
        ("auto", "holdout", "linear"),
        ("auto", "none", "polynomial"),
        ("paper", "nested", "gaussian"),
        ("paper", "holdout", "lgp"),
        ("paper", "none", "linear"),
    ],
)
def test_it_claims_only_what_was_done(recipe, validation, kernel):
    model = lgpsvm.train(
        cohort(SIZES), recipe=recipe, validation=validation, kernel=kernel, **QUICK
    )
    page = model.report()
    tested = validation != "none"

    assert ("has not been tested" in page) != tested
    assert ('id="confusion"' in page) == ("predictions.csv" in page) == tested
    assert ('alt="ROC' in page) == ("<dt>AUC" in page) == tested
    assert ("<b>Calibration." in page) == (tested and recipe == "auto")
    methods = words(page, "methods")
    assert ("nested" in methods) == (validation == "nested")
    assert ("min-max" in methods) == (recipe == "paper")
    assert ("robabilities" in methods) == (recipe == "auto")
    assert ("LGP" in methods) == (kernel == "lgp")
    assert not re.search(r"\b(None|nan)\b(?! were)", methods + words(page, "verdict"))
    search = words(page, "search")
    assert "accura" not in search.lower()
    assert all(name in search for name in model.result.search.parameters)


def opening(dataset):
    return words(lgpsvm.train(dataset, **QUICK).report(), "verdict")


def test_labels_that_mean_nothing_get_no_promise():
    # A 95% interval is wrong now and then, so one cohort in five may seem to hold a signal.
    verdicts = [opening(cohort(SIZES, signal=0, seed=seed)) for seed in range(5)]
    assert sum("no better than chance" in v and "Expect" not in v for v in verdicts) >= 4


def test_a_signal_is_promised_only_if_it_holds_apart_from_batch():
    data = cohort({"a": 30, "b": 30}, signal=2)
    assert opening(replace(data, batches=["x", "y"] * 30)).startswith("Expect")
    assert opening(replace(data, batches=data.labels)).startswith("These data cannot tell")
    # The genes tell the batches apart, and the labels follow the batch 5 times in 6.
    labels = list("aaaaab" * 5 + "bbbbba" * 5)
    assert "Expect" not in opening(replace(data, labels=labels, batches=data.labels))


def test_a_wrong_label_and_a_duplicate_are_named():
    data = cohort({"a": 25, "b": 25}, signal=3)
    data.labels[0] = "b"
    data.values[2] = data.values[1]
    data.values[30] = data.values[3]
    page = lgpsvm.train(data, **QUICK).report()
    assert " s0 " in words(page, "label-errors")
    assert "s1, s2 s3, s30 (their labels differ)" in words(page, "data")


def test_without_a_file_its_python_call_reproduces_the_model(model):
    names = {"lgpsvm": lgpsvm, "dataset": cohort(SIZES)}
    exec(words(model.report(), "python-call"), names)
    new = cohort(SIZES, seed=1)
    assert names["model"].options == model.options
    assert names["model"].predict(new) == model.predict(new)


def test_it_is_the_same_on_any_thread_under_any_style_and_after_saving(model, tmp_path):
    alone = model.report()
    model.save(tmp_path / "model.joblib")
    loaded = lgpsvm.load_model(tmp_path / "model.joblib")
    style = {"text.usetex": True, "axes.grid": True, "image.origin": "lower"}
    with matplotlib.rc_context(style), ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: loaded.report(), range(3))) == {alone}
        assert matplotlib.rcParams["axes.grid"]


def test_training_does_not_wait_for_it():
    script = (
        "import sys, lgpsvm\n"
        "lgpsvm.train(lgpsvm.read_dataset(lgpsvm.example_path('train')), validation='holdout')\n"
        "print({'matplotlib', 'lgpsvm.report'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_classes_named_by_negative_numbers_stay_numbers_in_its_files():
    page = lgpsvm.train(cohort({"-1": 8, "+1": 8}), **QUICK).report()
    files = re.findall(r'href="data:text/csv[^,]+,([^"]+)', page)
    predictions, genes, *_ = (base64.b64decode(file).decode() for file in files)
    assert "\ns0,-1," in predictions
    assert "\n-1,1," in genes


def test_the_heat_map_groups_columns_by_class_and_averages_large_cohorts(monkeypatch):
    monkeypatch.setattr(matrices, "MOST_COLUMNS", 3)
    overview = SimpleNamespace(
        genes=["g"], labels=list("babab"), heat=np.array([[0.0, -1, 2, -2, 2]])
    )
    heat = matrices.heat_map(overview, ["a", "b"])
    expected = [figures.bitmap(np.array([row]), "RdBu_r", -2.5, 2.5) for row in ([-1.5], [1, 2])]
    assert [block.image for block in heat.blocks] == expected


def test_no_two_named_classes_look_alike_and_the_smallest_go_grey():
    marks = class_marks({f"c{size}": size for size in range(1, 26)})
    assert [name for name in marks if marks[name] == OTHER] == ["c1", "c2", "c3", "c4"]
    assert len(set(marks.values())) == 22


def test_the_manuals_example_writes_the_three_reports(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    pages = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert len({words(page, "identity") for page in pages.values()}) == 1
    assert words(pages["report.html"], "verdict").startswith("Expect")
    assert pages["calls.html"].count('class="evidence"') == 20
    assert "on this cohort" in words(pages["test.html"], "verdict")

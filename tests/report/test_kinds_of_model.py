"""The reports of panels, and of adapted, shareable and format 1 models."""

import base64
import re
from dataclasses import replace
from pathlib import Path

import pytest
from tests.report.cohorts import cohort
from tests.report.made_up import words

import lgpsvm
from lgpsvm.io.export import gene_weights_csv, panel_csv
from lgpsvm.report.calls import render_calls

QUICK = {"particles": 3, "iterations": 2}
SIZES = {"a": 16, "b": 16}
LAB = cohort(SIZES, genes=120, seed=1, signal=3)
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"


@pytest.fixture(scope="module")
def model():
    data = cohort(SIZES, genes=120, signal=3)
    data = replace(data, samples=[f"patient{row}x" for row in range(32)])
    return lgpsvm.train(data, name="first", **QUICK)


def download(page, name):
    return base64.b64decode(re.search(rf'download="{name}" href="[^,]+,([^"]+)', page)[1]).decode()


def test_driving_genes_point_to_max_genes_and_every_weight_downloads(model):
    page = replace(model, symbols={gene: gene.upper() for gene in model.genes}).report()
    assert "max_genes" in words(page, "genes")
    assert re.search(r"G(\d) g\1", words(page, "driving-genes"))
    assert len(download(page, "weights.csv").splitlines()) == 1 + 120
    assert download(model.report(), "weights.csv") == gene_weights_csv(model)


@pytest.mark.parametrize("validation", ["nested", "none"])
def test_a_panel_lists_its_genes_and_shows_only_what_folds_measured(validation):
    model = lgpsvm.train(LAB, max_genes=6, validation=validation, permutations=19, **QUICK)
    page, tested = model.report(), validation == "nested"
    listed = words(page, "panel-genes").split()
    assert [word for word in listed if "%" not in word] == list(model.result.panel.genes)
    assert ("%" in "".join(listed)) == ('id="panel-sizes"' in page) == tested
    assert download(page, "panel.csv") == panel_csv(model)
    assert {line.endswith(",") for line in panel_csv(model).splitlines()[1:]} == {not tested}
    assert f"p = {model.result.permutation_test.p_value:.2g}." in words(page, "permutations")


def test_a_model_adapted_without_labels_shows_no_estimate(model):
    adapted = model.adapt(replace(LAB, labels=None))
    page = adapted.report()
    assert "estimate does not carry over" in words(page, "verdict")
    assert "%" not in words(page, "verdict") + words(page, "methods")
    assert f"parent is model {model.identity} (first)" in words(page, "adaptation")
    assert "32 samples and 120 genes. None of them had a label" in words(page, "adaptation")
    assert words(page, "identity") == adapted.identity != model.identity
    assert "Expect" not in render_calls(adapted, adapted.predict(LAB, explain=True))


def test_a_model_adapted_with_labels_shows_its_own_estimate(model):
    labels = [label if row % 2 else "" for row, label in enumerate(LAB.labels)]
    page = model.adapt(replace(LAB, labels=labels)).report()
    assert "On 16 held-out samples from the lab that it was adapted to" in words(page, "verdict")
    assert "Its parent, unadapted" in words(page, "baselines")
    assert "nested" not in words(page, "methods")


def test_a_shareable_model_says_so_and_names_no_sample(model):
    page = model.shareable().report()
    assert "linear form" in words(page, "shareable")
    assert "On 32 held-out samples" in words(page, "verdict")
    assert "The full model" in words(page, "baselines")
    assert "patient0x" in download(model.report(), "predictions.csv")
    assert not re.search(r'patient\d|predictions.csv|id="samples"|class="heat', page)


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_a_format_1_model_shows_what_it_stored_and_says_to_train_again(recipe, model):
    old = lgpsvm.load_model(FORMAT_1 / f"{recipe}.joblib")
    page = old.report()
    assert "Train it again" in words(page, "format-1")
    assert "weights.csv" not in page
    assert ("99% of the variance" in words(page, "methods")) == (recipe == "auto")
    assert "nearest-class-mean" not in words(page, "methods")
    assert "Train it again" not in model.report()

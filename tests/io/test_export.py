"""Results as CSV."""

import csv
import io

import pytest

from lgpsvm.io.export import driving_genes_csv, held_out_csv, predictions_csv, write_csv
from lgpsvm.results.estimates import HeldOutPrediction
from lgpsvm.results.fit import DrivingGene
from lgpsvm.results.prediction import Prediction


def cells(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "  =1", "\tx"])
def test_text_never_starts_a_formula(name):
    assert cells(write_csv([[name]])) == [["'" + name]]


def test_no_formula_hides_behind_another_separator():
    assert cells(write_csv([["a;=1", "b\r=2"]])) == [["a;'=1", "b\n'=2"]]


def test_numbers_and_ordinary_text_are_unchanged():
    row = [-1.5, "-1", "ER-", 'Müller, "腫瘍"', None]
    assert cells(write_csv([row])) == [["-1.5", "-1", "ER-", 'Müller, "腫瘍"', ""]]


def test_predictions():
    call = Prediction(
        sample="s",
        label=None,
        top_class="B",
        probabilities={"B": 0.75, "A": 0.25},
        gene_coverage=1,
        novelty=2,
        reasons=["Odd."],
    )
    assert predictions_csv(["A", "B"], [call], "ab12").splitlines() == [
        "sample,label,top_class,probability_A,probability_B,gene_coverage,novelty,reasons,"
        "novelty_percentile,model",
        "s,,B,0.25,0.75,1.0,2.0,Odd.,,ab12",
    ]


def test_held_out_predictions_and_driving_genes():
    call = HeldOutPrediction(sample="s", true_class="A", top_class="B", probabilities=None, fold=2)
    assert cells(held_out_csv(["A", "B"], [call]))[1] == ["s", "A", "B", "", "", "2"]
    genes = {"A": [DrivingGene(gene="4609", direction="down", weight=1)]}
    assert cells(driving_genes_csv(genes, {"4609": "MYC"}))[1] == [
        "A",
        "1",
        "4609",
        "down",
        "1.0",
        "MYC",
    ]

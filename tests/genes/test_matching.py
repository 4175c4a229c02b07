"""Matching genes by name."""

import numpy as np
import pytest
from tests.io.files import read

from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError
from lgpsvm.genes.matching import GeneIndex


def aligned(model, genes):
    """For each model gene, the place of the one sent for it, from 1, or 0 if it is absent."""
    dataset = Dataset(np.arange(1.0, len(genes) + 1)[None], ["s"], genes)
    return np.nan_to_num(GeneIndex(model).align(dataset))[0].tolist()


@pytest.mark.parametrize(
    ("model", "sent", "expected"),
    [
        (["A", "B", "C"], ["C", "extra", "A"], [3, 0, 1]),
        (["TP53", "myc"], ["MYC", "Tp53"], [2, 1]),
        (["h", "H", "w"], ["H", "W"], [0, 1, 2]),
        (
            ["ENSG00000141510.5", "ENSG00000091831"],
            ["ENSG00000091831.2", "ENSG00000141510.12"],
            [2, 1],
        ),
        (["ENSG00000182378"], ["ENSG00000182378.14", "ENSG00000182378.14_PAR_Y"], [1]),
        (["ENSG00000141510"], ["ENSG00000141510.2", "ENSG00000141510.1"], [2]),
        (["AC004556.1", "Hsa.30", "MYC"], ["AC004556.3", "Hsa", "MYC"], [0, 0, 3]),
        (["SEPTIN2", "MARCH1"], ["1-Mar", "SEPT2"], [2, 1]),
        (["MARCH1", "MARC1", "MYC"], ["1-Mar", "MYC"], [0, 0, 2]),
        (["MARCH1", "MARC1"], ["1-Mar", "MARC1"], [1, 2]),
    ],
)
def test_genes_are_matched_by_name(model, sent, expected):
    assert aligned(model, sent) == expected


def test_the_models_own_order_is_not_copied():
    dataset = Dataset(np.ones((1, 2)), ["s"], ["A", "B"])
    assert GeneIndex(["A", "B"]).align(dataset) is dataset.values


def test_no_overlap_shows_both_kinds_of_id():
    with pytest.raises(DataError, match=r"such as '1007_s_at'; the data has 'TP53'"):
        aligned(["1007_s_at"], ["TP53"])


@pytest.mark.parametrize("date", ["2-Sep", "02-SEP", "Sep-02", "2. Sep", "2023-09-02", "2-Sep-23"])
def test_a_date_is_read_as_the_symbol_it_was(date):
    dataset = read(f"gene,s1\nTP53,1\n{date},2\n")
    assert dataset.genes == ["TP53", "SEPT2"]
    assert "SEPT2" in dataset.notes[0]


def test_a_date_that_was_two_genes_is_not_merged():
    dataset = read("gene,s1\nTP53,1\n1-Mar,2\n2-Mar,3\n1-Mar,4\n")
    assert dataset.genes == ["TP53", "2-Mar"]
    assert "two different genes" in dataset.notes[0]


def test_genes_without_ids():
    assert read("gene,s1\nA,1\n,2\n---,3\n,4\nB,5\n").genes == ["A", "B"]
    assert read("gene,s1\nA,1\n,2\nB,5\n").genes == ["A", "(no id)", "B"]

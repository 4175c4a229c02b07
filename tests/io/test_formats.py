"""The formats other than delimited text."""

import datetime
import gzip

import numpy as np
import pytest
from tests.io.files import (
    BY_GENE,
    BY_SAMPLE,
    LABELS,
    SAMPLES,
    arff,
    assert_is_the_cohort,
    gct,
    read,
    refusal,
    res,
    series_matrix,
    text,
    xlsx,
)

CLS = "4 2 1\n# tumour normal\n0 0 1 1 \n\n"
NUMBERED = [f"sample_{number}" for number in range(1, 5)]


@pytest.mark.parametrize("content", [gct(), gct().replace("\n", "\t\t\r\n"), res()])
def test_genepattern_matrices(content):
    assert_is_the_cohort(read(content, CLS))


@pytest.mark.parametrize(
    "labels",
    [
        "4 2 1\n#normal tumour\n1 1 0 0\n",
        "4\t2\t1\n# normal tumour\ntumour\ttumour\nnormal\tnormal\n",
        "4 2 1\n# tumour normal\n1 1 2 2\n",
        "4 2 1\n# tumour normal\nT T N N\n",
    ],
)
def test_cls_labels_are_names_numbers_or_symbols(labels):
    assert read(gct(), labels).labels == LABELS


def test_gct_1_3_has_its_own_metadata():
    rows = [["id", "entrez", "kind", *SAMPLES], ["dose", "na", "na", 1, 2, 3, -666]]
    rows += [["state", "na", "na", *LABELS], *([g, 7, "x", *row] for g, *row in BY_GENE[1:])]
    content = "#1.3\n3\t4\t2\t2\n" + text(rows, "\t")
    assert_is_the_cohort(read(content, label_column="state"))
    assert read(content, label_column="dose").labels == ["1", "2", "3"]


def test_series_matrix_characteristics_are_found_by_key():
    content = gzip.compress(series_matrix().encode())
    assert_is_the_cohort(read(content))
    assert read(content, label_column="age:ch1").labels == ["61", "47", "47"]


@pytest.mark.parametrize(
    "body",
    [
        None,
        "1.5, 20, -3.25, 'tumour'\n% a remark\n4,0,6.5,\"tumour\",{2}\n7.75 8 0 normal\n"
        "10,11.5,12,normal",
        "{0 1.5, 1 20, 2 -3.25}\n{0 4, 2 6.5}\n{0 7.75,1 8,3 'normal'}\n10,11.5,12,normal\n",
    ],
)
def test_arff_dense_and_sparse(body):
    assert_is_the_cohort(read(arff(body)), samples=NUMBERED)


def test_arff_with_ids_a_clinical_attribute_and_coded_classes():
    content = (
        "@RELATION r\n@ATTRIBUTE id STRING\n@ATTRIBUTE age REAL\n@ATTRIBUTE 'HLA A' REAL\n"
        "@ATTRIBUTE c{-1,1}\n@DATA\n'it\\'s',50,?,-1\nb,60,2,1\n"
    )
    dataset = read(content)
    assert (dataset.samples, dataset.genes, dataset.labels) == (
        ["it's", "b"],
        ["HLA A"],
        ["-1", "1"],
    )


@pytest.mark.parametrize(
    ("content", "labels", "cause"),
    [
        (gct().rsplit("MYC", 1)[0], None, "declares 3 genes but holds 2"),
        (gct().replace("3\t4", "3\t5"), None, "declares 5 samples but holds 4"),
        (gct().replace("8.0", "x"), None, "Row 5, column 5 ('b1') holds 'x' for 'ESR1'"),
        (res()[:-12], None, "cut short"),
        (gct(), "3 2 1\n# a b\n0 1 1\n", "3 labels for 4 samples"),
        (gct(), "4 2 1\n# a b\n0 1 2 3\n", "do not match the classes"),
        (gct(), "#numeric\n#age\n1 2 3 4\n", "continuous"),
        (CLS, None, "Send it as the labels"),
        (series_matrix().rsplit("!", 1)[0], None, "cut short"),
        (series_matrix([]), None, "usual for RNA-seq"),
        (arff("1,2,tumour\n"), None, "Row 8 ('1') has 3 cells"),
        (arff("{9 1}\n"), None, "Row 8 should be pairs"),
        (arff().split("@data")[0], None, "before @data"),
    ],
    ids=range(13),
)
def test_a_broken_promise_is_refused(content, labels, cause):
    assert cause in refusal(content, labels)


def test_a_format_with_one_orientation_refuses_the_other():
    assert "always genes_in_rows" in refusal(gct(), orientation="samples_in_rows")


def test_xlsx_with_a_title_a_margin_and_a_sheet_of_notes():
    rows = [[], [None, "Table S1"], [], *([None, *row] for row in BY_SAMPLE)]
    dataset = read(xlsx(notes=[["Read me"]], values=rows))
    assert_is_the_cohort(dataset)
    assert dataset.notes[0] == "The sheet 'values' is read, not 'notes'."


def test_xlsx_dates_are_genes_again():
    rows = [["gene", 1, 2], ["TP53", 1, None], [datetime.datetime(2021, 9, 2), "3.5", 4]]
    dataset = read(xlsx(values=rows))
    assert (dataset.samples, dataset.genes) == (["1", "2"], ["TP53", "SEPT2"])
    assert np.array_equal(dataset.values, [[1, 3.5], [np.nan, 4]], equal_nan=True)


def test_xlsx_errors_name_the_sheets_row_and_column():
    rows = [[], *([None, *row] for row in BY_GENE), [None, "KRAS", 1, "#DIV/0!", 3, 4]]
    assert "Row 6, column 4 ('a2') holds '#DIV/0!'" in refusal(xlsx(values=rows))


def test_xlsx_with_two_matrices_is_ambiguous():
    assert "'train', 'test'" in refusal(xlsx(train=BY_SAMPLE, test=BY_SAMPLE[:3]))


def test_cls_numbers_that_gsea_would_read_otherwise_are_noted():
    assert "'1' is read as 'tumour'" in read(gct(), "4 2 1\n# normal tumour\n1 1 0 0\n").notes[1]

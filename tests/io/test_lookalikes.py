"""Genes and samples that resemble annotation, and tables that resemble a matrix."""

import numpy as np
import pytest
from tests.io.files import (
    BY_SAMPLE,
    GENES,
    assert_is_the_cohort,
    read,
    refusal,
    series_matrix,
    text,
    transposed,
)

NUMBERED = [f"CG{number}" for number in range(100, 120)]
IDS = [f"s{number}" for number in range(12)]

either_way = pytest.mark.parametrize("turn", [list, transposed])


def cohort(genes, counts=False):
    values = np.random.default_rng(0).normal(50, 9, (len(IDS), len(genes)))
    values = values.round(0 if counts else 3).tolist()
    rows = ([name, "AB"[n % 2], *values[n]] for n, name in enumerate(IDS))
    return [["sample", "label", *genes], *rows]


def with_column(rows, name, cells):
    return [[*row, cell] for row, cell in zip(rows, [name, *cells], strict=True)]


@either_way
@pytest.mark.parametrize("place", [0, 20])
@pytest.mark.parametrize("gene", ["EFS", "wingless", "y", "EGFP", "tumor_marker", "area_mean"])
def test_a_gene_with_a_doubtful_name_is_known_by_its_values(gene, place, turn):
    genes = [*NUMBERED[:place], gene, *NUMBERED[place:]]
    assert read(text(turn(cohort(genes))), labelled=True).genes == genes


@either_way
@pytest.mark.parametrize("gene", ["Y_RNA", "Metazoa_SRP", "geneA", "@SUM(A1)", "=1+1", "<b>id</b>"])
def test_an_oddly_named_gene_stays_among_counts(gene, turn):
    genes = [*NUMBERED, gene]
    assert read(text(turn(cohort(genes, counts=True)))).genes == genes


@either_way
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("EFS", [40.5 + n for n in range(12)]),
        ("creatinine", [0.811 + n / 8 for n in range(12)]),
        ("age_at_diagnosis", [44.123 + n for n in range(12)]),
        ("y", [0, 1] * 6),
    ],
)
def test_a_clinical_variable_does_not_pass_for_a_gene(name, cells, turn):
    content = text(turn(with_column(cohort(NUMBERED), name, cells)))
    assert read(content, label_column="label").genes == NUMBERED


def test_symbols_stay_around_a_long_run_of_numbered_ids():
    symbols = [f"{first}W{last}" for first in "AY" for last in "ABEGHQZ"]
    genes = [*symbols[:7], *(f"LOC{100500 + number}" for number in range(30)), *symbols[7:]]
    assert read(text(cohort(genes, counts=True))).genes == genes


def test_a_flag_among_counts_is_not_a_gene():
    rows = with_column(cohort(NUMBERED, counts=True), "is_AML", [0, 1] * 6)
    assert read(text(rows)).genes == NUMBERED


def test_a_models_gene_stays_in_any_letter_case():
    content = text(cohort(["Efs", *NUMBERED], counts=True))
    assert read(content, known_genes=["EFS", *NUMBERED], labelled=False).genes[0] == "Efs"


@either_way
@pytest.mark.parametrize(("place", "values"), [(1, [7] * 20), (13, [7] * 20), (13, range(20))])
def test_a_sample_of_whole_numbers_stays_among_decimals(place, values, turn):
    rows = cohort(NUMBERED)
    rows.insert(place, ["Pool", "A", *values])
    assert "Pool" in read(text(turn(rows)), known_genes=NUMBERED, labelled=False).samples


def test_rising_counts_in_the_first_column_are_ids_only_with_a_note():
    content = text([["AR", "TP53", "ESR1"], *([n, 5, 6] for n in range(6))])
    assert read(content, known_genes=["AR", "TP53"], labelled=False).genes[0] == "AR"
    assert read(content.replace("AR", "MYC")).genes[0] == "MYC"
    assert "'AR' are read as the samples' ids" in read(content).notes[0]


def test_many_probes_to_a_gene_are_not_a_long_table():
    rows = [["gene", "probe", "s1"], *([GENES[n % 3], f"{n}_at", n] for n in range(12))]
    assert read(text(rows)).values.tolist() == [[9, 10, 11]]


@pytest.mark.parametrize("corner", ["", "sample"])
@pytest.mark.parametrize(
    "title", ["Table 1, log2, by sample, 2021", "Study,2021,v2", "By A, B, and C\nUlm, May, 2021"]
)
def test_a_title_that_holds_the_separator_is_not_the_header(title, corner):
    assert_is_the_cohort(read(f"{title}\n" + text(BY_SAMPLE).replace("sample", corner)))


@either_way
@pytest.mark.parametrize("footnote", ["Source: lab,,,,", "Source: lab", "*log2,,,,"])
def test_a_footnote_is_neither_gene_nor_sample(footnote, turn):
    assert_is_the_cohort(read(text(turn(BY_SAMPLE)) + footnote))


def test_a_lone_column_read_as_annotation_is_named_in_the_error():
    assert "'mean'" in refusal("gene,mean\nTP53,1.5\nMYC,2\n")


def test_a_series_matrix_saved_as_csv():
    assert_is_the_cohort(read(series_matrix().replace("\t", ","), label_column="state"))


def test_an_attribute_named_class_outranks_the_last():
    attributes = "@attribute class {a,b}\n@attribute g1 real\n@attribute sex {m,f}\n"
    assert read(f"@relation r\n{attributes}@data\na,1,m\nb,2,f\n").labels == ["a", "b"]


def test_windows_1252_in_a_heading_or_a_number():
    headed = text(BY_SAMPLE).replace("label", "Catégorie").encode("cp1252")
    assert_is_the_cohort(read(headed, label_column="Catégorie"))
    spaced = text(BY_SAMPLE).replace("20.0", "1\u00a0020").encode("cp1252")
    assert read(spaced).values[0, 1] == 1020

"""Orientation, and telling annotation from values."""

import numpy as np
import pytest
from tests.io.files import (
    BY_GENE,
    BY_SAMPLE,
    GENES,
    SAMPLES,
    assert_is_the_cohort,
    read,
    refusal,
    text,
    transposed,
)

SYMBOLS = ["A1BG", "AAK1", "ABAT", "BMI1", "C1orf112", "CLU", "DDX3X", "EFS", "IDS", "MUT"]
SYMBOLS += ["NKX2-1", "OS9", "PGR", "REST", "SET", "T", "TP53", "XIST", "ZNF3", "ZYX"]
VALUES = np.arange(80).reshape(4, 20) / 4
NAMELESS = [["", "ann", "bo"], ["foo", 1.5, 2], ["bar", 3, 4]]


def cohort(before=(), after=()):
    """Twenty genes, between columns given as (name, cells)."""
    columns = [("sample", SAMPLES), *before, *zip(SYMBOLS, VALUES.T.tolist(), strict=True), *after]
    return transposed([name, *cells] for name, cells in columns)


@pytest.fixture(params=[list, transposed], ids=["samples_in_rows", "genes_in_rows"])
def turn(request):
    return request.param


@pytest.mark.parametrize("side", ["before", "after"])
@pytest.mark.parametrize(
    "name",
    [
        *("age", "AGE", "Batch", "stage", "OS", "OS.time", "osMonths", "PFS_MONTHS", "patient_id"),
        *("age_at_diagnosis", "Tumor Size (cm)", "er", "PSA", "creatinine", "PAM50", "TP53_mut"),
    ],
)
def test_a_numeric_clinical_column_is_not_a_gene(name, side, turn):
    dataset = read(text(turn(cohort(**{side: [(name, [61, 47, 52, 70])]}))))
    assert dataset.genes == SYMBOLS
    assert np.array_equal(dataset.values, VALUES)
    assert name in dataset.notes[0]


def test_a_clinical_column_is_found_among_the_genes_too(turn):
    rows = [
        [*row[:10], extra, *row[10:]]
        for row, extra in zip(cohort(), ["age", 1, 2, 3, 4], strict=True)
    ]
    assert read(text(turn(rows))).genes == SYMBOLS


def test_an_unknown_column_that_words_cut_off_is_not_a_gene(turn):
    before = [("mg/L (d0)", [1, 2, 3, 4]), ("Herkunft", ["Ulm", "Ulm", "Jena", "Jena"])]
    assert read(text(turn(cohort(before)))).genes == SYMBOLS


@pytest.mark.parametrize("gene", ["A1BG", "NKX2-1", "ZYX"])
@pytest.mark.parametrize("cells", [["n.d."] * 4, ["x", "x", "x", 1], ["<1", "<2", "<1", "<1"]])
def test_words_do_not_turn_a_gene_into_annotation(gene, cells, turn):
    columns = [[gene, *cells] if column[0] == gene else column for column in transposed(cohort())]
    assert repr(gene) in refusal(text(turn(transposed(columns))))


@pytest.mark.parametrize("place", [1, 2, 4])
def test_words_do_not_turn_a_sample_into_annotation(place, turn):
    rows = cohort()
    rows[place][1:] = ["failed", "low"] * 10
    assert repr(rows[place][0]) in refusal(text(turn(rows)))


def test_a_word_in_a_lone_sample_is_an_error(turn):
    rows = cohort()[:2]
    rows[1][5] = "oops"
    assert "'oops'" in refusal(text(turn(rows)), known_genes=SYMBOLS, labelled=False)


@pytest.mark.parametrize("place", [1, 5])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Entrez_Gene_Id", [7157, 2099, 4609]),
        ("Length", [2579, 6330, 4518]),
        ("width", [2579, 6330, 4518]),
        ("Chr", [17, 6, "X"]),
        ("Start", ["1;5", 90, 100]),
        ("gene_biotype", ["coding"] * 3),
        ("Pathway", ["repair", "hormone", "growth"]),
        ("log2FoldChange", [1.5, -2, 0.1]),
        ("a1.Detection Pval", [0.01, 0, 0.4]),
        ("call", "APM"),
    ],
)
def test_a_fact_about_genes_is_not_a_sample(name, cells, place):
    rows = [[*r[:place], c, *r[place:]] for r, c in zip(BY_GENE, [name, *cells], strict=True)]
    dataset = read(text(rows))
    assert_is_the_cohort(dataset, labels=None)
    assert name in dataset.notes[0]


def test_a_sample_may_have_any_name():
    names = ["control", "Stage_1", "tumor", "gene_KO", *(f"S{n}" for n in range(20)), "age"]
    assert (
        read(text([["gene", *names], ["TP53", *range(25)], ["MYC", *range(25)]])).samples == names
    )


def test_genes_named_by_description_all_stay():
    genes = [f"tumor protein {letter}" for letter in "abcdefghijklmnopqrstuvwx"]
    assert read(text([["sample", *genes], ["s1", *range(24)], ["s2", *range(24)]])).genes == genes


def test_the_ids_are_not_the_descriptions_or_the_coordinates():
    front = [["Description", "chr", "start"], *(["a gene", "chr1", 5] for _ in GENES)]
    assert_is_the_cohort(read(text(a + b for a, b in zip(front, BY_GENE, strict=True))), None)


def test_a_models_genes_choose_the_column_of_ids():
    rows = [["ENSG0000001", *row] for row in BY_GENE]
    rows[0][0] = "gene_id"
    assert_is_the_cohort(read(text(rows), known_genes=["myc", "tp53"]), labels=None)


def test_a_gene_without_a_symbol_takes_its_entrez_id():
    assert read("Hugo_Symbol\tEntrez_Gene_Id\ts1\nTP53\t7157\t1\n\t99\t2\n").genes == ["TP53", "99"]


@pytest.mark.parametrize("name", ["samples", "ID", "", "Nr.", "Proband"])
def test_numeric_sample_ids_are_not_a_gene(name):
    rows = [[name, "type", "g1", "g2", "g3"], *([n * 7, "AB"[n % 2], n, 2, 3] for n in range(8))]
    dataset = read(text(rows))
    assert (dataset.samples[:2], dataset.genes) == (["0", "7"], ["g1", "g2", "g3"])
    assert dataset.labels == list("AB") * 4


@pytest.mark.parametrize("columns", [slice(1, None), slice(2, None)])
def test_samples_without_ids_are_numbered(columns):
    dataset = read(text(row[columns] for row in BY_SAMPLE))
    assert (dataset.samples[-1], dataset.genes) == ("sample_4", GENES)


def test_the_sample_column_is_preferred_to_the_patient():
    rows = [[p, *row] for p, row in zip(["patient", 1, 2, 1, 2], BY_SAMPLE, strict=True)]
    assert_is_the_cohort(read(text(rows)))


def test_numeric_gene_ids_in_either_orientation(turn):
    rows = [["sample", "label", 7157, 1, 29974], ["x", 1, 5, 6, 7], ["z", 2, 8, 9, 10]]
    dataset = read(text(turn(rows)))
    assert (dataset.genes, dataset.labels) == (["7157", "1", "29974"], ["1", "2"])


def test_uncounted_reads_totals_and_second_headers_are_left_out():
    rows = [BY_GENE[0], ["gene_id", *["normalized_count"] * 4], ["N_unmapped", 9, 9, 9, 9]]
    rows += [*BY_GENE[1:3], ["__ambiguous", 9, 9, 9, 9], BY_GENE[3], ["Total", 9, 9, 9, 9]]
    assert_is_the_cohort(read(text(rows)), labels=None)


def test_an_unclear_orientation_is_refused_with_its_option():
    assert "Set orientation to samples_in_rows or genes_in_rows" in refusal(text(NAMELESS))


@pytest.mark.parametrize(
    "clue",
    [
        {"orientation": "genes_in_rows"},
        {"known_genes": ["FOO", "baz"]},
        {"labels": "id,label\nbo,A\nann,B\n"},
    ],
)
def test_what_settles_the_orientation(clue):
    assert read(text(NAMELESS), **clue).samples == ["ann", "bo"]


def test_repeated_genes_take_the_largest_value(turn):
    rows = [["sample", "TP53", "MYC", "TP53", "TP53"], ["s1", 1, 2, 5, ""], ["s2", "", 4, "", ""]]
    dataset = read(text(turn(rows)))
    assert dataset.genes == ["TP53", "MYC"]
    assert np.array_equal(dataset.values, [[5, 2], [np.nan, 4]], equal_nan=True)
    assert "largest value: 'TP53'" in dataset.notes[0]


def test_a_sample_without_values_is_kept_for_prediction_only(turn):
    content = text(turn([*BY_SAMPLE, ["c1", "normal", "", "NA", ""]]))
    assert np.isnan(read(content, labelled=False).values[4]).all()
    assert_is_the_cohort(read(content, labelled=True))


def test_a_gene_without_values_stays(turn):
    rows = [[*row, cell] for row, cell in zip(BY_SAMPLE, ["KRAS", "", "", "", ""], strict=True)]
    assert read(text(turn(rows))).genes == [*GENES, "KRAS"]


@pytest.mark.parametrize("gene", ["Gapdh", "Cit", "Hist1h2ab", "mt-Co1"])
def test_a_gene_that_looks_like_a_word_stays_among_its_like(gene, turn):
    genes = [gene, *(f"{stem}1" for stem in map(str.capitalize, SYMBOLS[:10]))]
    assert read(text(turn([["sample", "label", *genes], ["s1", "A", *range(11)]]))).genes == genes


def test_an_abbreviation_among_numbered_ids_is_not_a_gene(turn):
    genes = [f"ENSG{n:011}" for n in range(20)]
    assert read(text(turn([["sample", "LDH", *genes], ["s1", *range(21)]]))).genes == genes


def test_whole_numbers_under_a_strange_name_are_not_a_sample():
    rows = [["gene", "n_exons", *SAMPLES], *([g, len(g), 1.5, 2.5, 3.5, 4.5] for g in SYMBOLS)]
    assert read(text(rows)).samples == SAMPLES


def test_classes_in_a_last_column_that_is_named_like_the_genes():
    rows = [["V1", "V2", "V3", "V4"], *(row[2:] + row[1:2] for row in BY_SAMPLE[1:])]
    dataset = read(text(rows), orientation="samples_in_rows")
    assert (dataset.genes, dataset.labels) == (["V1", "V2", "V3"], [r[1] for r in BY_SAMPLE[1:]])


@pytest.mark.parametrize("heading", ["class", ""])
def test_classes_in_a_row_above_the_header(heading):
    assert_is_the_cohort(read(text([[heading, *(row[1] for row in BY_SAMPLE[1:])], *BY_GENE])))


def test_prediction_ignores_words_in_a_column_that_the_model_does_not_use(turn):
    rows = cohort(before=[("IDH1", ["wt", "wt", "R132H", 0])])
    assert read(text(turn(rows)), known_genes=SYMBOLS, labelled=False).genes == SYMBOLS


@pytest.mark.parametrize("name", ["sample", "patient", "biopsy", "1"])
@pytest.mark.parametrize("corner", ["", "id", "gene", "sample"])
def test_one_sample_to_predict(corner, name, turn):
    content = text(turn([[corner, *SYMBOLS], [name, *range(20)]]))
    dataset = read(content, known_genes=SYMBOLS, labelled=False)
    assert (dataset.samples, dataset.genes) == ([name], SYMBOLS)

"""Patients, batches and clinical columns, and the options that overrule them."""

import numpy as np
import pytest
from tests.io.files import (
    BY_GENE,
    BY_SAMPLE,
    GENES,
    LABELS,
    SAMPLES,
    arff,
    assert_is_the_cohort,
    gct,
    read,
    refusal,
    res,
    source,
    text,
    transposed,
)

from lgpsvm.io.read import inspect_dataset

IDS = [f"s{number}" for number in range(12)]
CLASSES = list("AB") * 6
PATIENTS = [f"p{number // 2}" for number in range(12)]
BATCHES = list("111122223333")
SYMBOLS = [f"{letter}{letter}X{number}" for number, letter in enumerate("ABCDEFGHIJKLMNOPQRSTUVWX")]
STATUS = [0, 1, 1] * 4

either_way = pytest.mark.parametrize("turn", [list, transposed])


def cohort(genes=SYMBOLS, at=0, draw=None, **columns):
    rng = np.random.default_rng(0)
    shape = len(genes), 12
    values = draw(rng, shape) if draw else rng.normal(8, 2, shape).round(2)
    lines = [[gene, *row] for gene, row in zip(genes, values.tolist(), strict=True)]
    lines[at:at] = [[name, *cells] for name, cells in columns.items()]
    return transposed([["sample", *IDS], ["label", *CLASSES], *lines])


def sheet(ids=IDS, **columns):
    return text(transposed([name, *cells] for name, cells in ({"id": ids} | columns).items()))


@either_way
@pytest.mark.parametrize(("patient", "batch"), [("patient", "batch"), ("Donor ID", "seq_batch")])
def test_patients_and_batches_are_found_by_name(patient, batch, turn):
    dataset = read(text(turn(cohort(**{patient: PATIENTS, batch: BATCHES, "sex": "FFFM" * 3}))))
    assert (dataset.genes, dataset.groups, dataset.batches) == (SYMBOLS, PATIENTS, BATCHES)
    assert dataset.fields["sex"] == list("FFFM" * 3)
    assert f"patients are taken from {patient!r}" in " ".join(dataset.notes)
    assert f"batches are taken from {batch!r}" in " ".join(dataset.notes)


def test_a_labels_file_may_give_only_patients_and_batches_and_none_turns_them_off():
    matrix, labels = text(cohort()), sheet(subject=PATIENTS, site=BATCHES)
    dataset = read(matrix, labels)
    assert (dataset.labels, dataset.groups, dataset.batches) == (CLASSES, PATIENTS, BATCHES)
    dataset = read(matrix, labels, group_column="none", batch_column="None")
    assert (dataset.labels, dataset.groups, dataset.batches) == (CLASSES, None, None)
    assert read(matrix, sheet(patient=PATIENTS)).labels == CLASSES


@pytest.mark.parametrize(
    "columns",
    [{"patient": IDS}, {"subject": ["case", "control"] * 6}, {"run": IDS}, {"batch": "1" * 12}],
)
def test_a_field_that_groups_nothing_is_not_taken(columns):
    dataset = read(text(cohort(**columns)))
    assert (dataset.groups, dataset.batches) == (None, None)


def test_the_inspection_names_what_was_taken_and_what_else_could_be():
    content = text(cohort(site="xy" * 6, family=PATIENTS[::-1], batch=BATCHES, patient=PATIENTS))
    found = inspect_dataset(source(content))
    assert (found.group_column, found.batch_column) == ("patient", "batch")
    assert found.group_candidates[0] == "patient" and "family" in found.group_candidates
    assert found.batch_candidates[:2] == ["batch", "site"]
    assert inspect_dataset(source(content), label_column="batch").batch_column == "site"


@either_way
@pytest.mark.parametrize("at", [0, 10, 24])
@pytest.mark.parametrize("cells", [STATUS, ["neg", "pos", "pos"] * 4, ["0", "1+", "3+"] * 4])
def test_a_status_named_like_a_gene_is_no_gene_and_can_be_the_label(cells, at, turn):
    content = text(turn(cohort(at=at, HER2=cells)))
    assert read(content).genes == SYMBOLS
    assert "HER2" in inspect_dataset(source(content)).label_candidates
    assert read(content, label_column="HER2").labels == list(map(str, cells))
    if cells is STATUS:
        assert "HER2" in read(content, keep_columns=["her2"]).genes


@pytest.mark.parametrize("scale", [np.asarray, lambda counts: np.log2(counts + 1).round(3)])
def test_a_gene_with_low_counts_is_not_taken_for_a_status(scale):
    content = text(cohort(at=10, HER2=STATUS, draw=lambda rng, shape: scale(rng.poisson(3, shape))))
    assert "HER2" in read(content).genes


@either_way
@pytest.mark.parametrize("draw", [None, lambda rng, shape: rng.integers(0, 300, shape)])
@pytest.mark.parametrize("genes", [["ER", "PR", "HER2", "KI67"], ["PSA", *SYMBOLS, "ER"]])
def test_a_panel_keeps_its_markers(genes, draw, turn):
    assert read(text(turn(cohort(genes, draw=draw)))).genes == genes


def test_a_receptors_status_beside_a_panel_is_no_gene():
    assert read(text(cohort(["PR", "KI67"], ER=STATUS))).genes == ["PR", "KI67"]


def test_an_unknown_second_id_among_counts_is_not_a_sample():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(5, 1, (24, 1)), (24, 5))
    rows = [["gene", "Key", "ref_RNA", *SAMPLES]]
    rows += [
        [g, rng.integers(99999), *row] for g, row in zip(SYMBOLS, counts.tolist(), strict=True)
    ]
    assert read(text(rows)).samples == ["ref_RNA", *SAMPLES]


def test_a_category_before_the_names_is_not_the_genes_id():
    rows = [["Kind", "Name", *SAMPLES], *(["Endogenous", *row] for row in BY_GENE[1:])]
    assert_is_the_cohort(read(text(rows)), labels=None)


@either_way
def test_columns_are_kept_and_dropped_by_name(turn):
    content = text(turn(cohort(age=range(50, 62), batch=BATCHES)))
    dataset = read(content, keep_columns="age", drop_columns=["s0", "batch", SYMBOLS[0]])
    assert (dataset.genes, dataset.samples) == (["age", *SYMBOLS[1:]], IDS[1:])
    assert (dataset.labels, dataset.batches) == (CLASSES[1:], None)
    assert "named 'agee'" in refusal(content, drop_columns="agee")


def test_a_sample_named_like_annotation_is_kept_on_request():
    content = text(BY_GENE).replace("b2", "mean")
    assert read(content, keep_columns="mean").samples == [*SAMPLES[:3], "mean"]


def test_a_format_with_a_fixed_layout_drops_by_name_too():
    dataset = read(gct(), drop_columns="a2,ESR1")
    assert (dataset.samples, dataset.genes) == (["a1", "b1", "b2"], ["TP53", "MYC"])


def test_descriptions_are_kept_and_may_be_the_models_ids():
    content = gct().replace("MYC\tna", "MYC\tc-myc").replace("ESR1\tna", "ESR1\tER")
    assert read(content).descriptions["Description"]["MYC"] == "c-myc"
    assert read(content, known_genes=["ER", "c-myc"], labelled=False).genes == ["ER", "c-myc"]


@pytest.mark.parametrize("ages", [range(50, 62), [50, 61, 72] * 4])
def test_ages_are_not_taken_for_the_labels(ages):
    matrix = text(row[:1] + row[2:] for row in cohort())
    assert "'age' does not look like classes" in refusal(matrix, sheet(age=ages))
    assert read(matrix, sheet(age=ages), label_column="age").labels == list(map(str, ages))


@pytest.mark.parametrize(
    ("in_matrix", "in_labels"),
    [
        ("GSM10{}_run.CEL.gz", "GSM10{}"),
        ("GSM10{}", "GSM10{}_run.CEL"),
        ("TCGA-A1-000{}-01A-11R", "TCGA-A1-000{}"),
        ("TCGA.A1.000{}.01A", "TCGA-A1-000{}-01"),
    ],
)
def test_labels_join_by_the_leading_part_of_an_id(in_matrix, in_labels):
    matrix = text([["gene", *map(in_matrix.format, range(4))], *BY_GENE[1:]])
    labels = sheet(map(in_labels.format, range(3, -1, -1)), state=LABELS[::-1])
    assert read(matrix, labels).labels == LABELS


def test_a_patients_label_is_not_given_to_normal_tissue():
    samples = ["TCGA-A1-0001-01", "TCGA-A1-0001-11", "TCGA-A1-0002-01", "TCGA-A1-0003-11"]
    labels = sheet([f"TCGA-A1-000{n}" for n in (1, 2, 3)], subtype="XYZ")
    dataset = read(text([["gene", *samples], *BY_GENE[1:]]), labels)
    assert (dataset.samples, dataset.labels) == (samples[::2], ["X", "Y"])


def test_a_patients_label_joins_repeats_and_groups_them_but_not_unlike_samples():
    labels = "patient,state\nP1,X\nP2,Y\nP3,X\n"
    rows = [["gene", *(f"P{p}_{n}" for p in "123" for n in "12")], *([g, *range(6)] for g in GENES)]
    dataset = read(text(rows), labels)
    assert dataset.labels == list("XXYYXX")
    assert dataset.groups == ["P1", "P1", "P2", "P2", "P3", "P3"]
    assert "No sample" in refusal(text(rows).replace("_1", "_T").replace("_2", "_N"), labels)


def test_a_few_labels_settle_the_orientation_of_a_tall_matrix():
    rows = [["", 811, 9022], *([f"k{number}", 1.5, 2.5] for number in range(3000))]
    assert read(text(rows), sheet([f"k{n}" for n in range(12)], label=CLASSES)).labels == CLASSES


def test_unknown_gene_ids_do_not_raise_the_question_of_orientation():
    rows = [["", "foo", "bar", "baz"], ["ann", 1, 2, 3], ["bo", 4, 5, 6]]
    assert read(text(rows), known_genes=GENES, labelled=False).genes == ["foo", "bar", "baz"]


def test_swapped_files_are_said_to_be():
    assert "look swapped" in refusal(sheet(label=CLASSES), text(cohort()))


def test_an_arff_comment_is_no_part_of_a_label():
    assert read(arff().replace("normal\n", "normal % checked, 5% pure\n")).labels == LABELS


@pytest.mark.parametrize("descriptions", ["\t1\t\t2\t\t3\t\t4", "\t7"])
def test_res_with_numbers_for_descriptions(descriptions):
    content = res().replace("\tscan 1", descriptions).replace("a gene", "12")
    assert_is_the_cohort(read(content), labels=None)


def test_only_a_short_last_row_suggests_that_the_file_is_cut_short():
    assert "cut short" not in refusal(text(BY_SAMPLE).replace(",20.0", ""))
    assert "cut short" in refusal(text(BY_SAMPLE)[:-10])


def with_lines(*lines):
    return [[*row, *more] for row, more in zip(cohort(), transposed(lines), strict=True)]


@either_way
@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("class", CLASSES, CLASSES[::-1]),
        ("patient", PATIENTS, PATIENTS[::-1]),
        ("patient", IDS, PATIENTS),
        ("batch", BATCHES, BATCHES[::-1]),
    ],
)
def test_two_fields_of_one_name_must_agree(turn, name, first, second):
    label = "class" if name == "class" else "label"
    lines = [[name, *first], [name, *second]]
    message = f"Two columns or rows are named '{name}'"
    assert message in refusal(text(turn(with_lines(*lines))), label_column=label)
    labels = text(turn(transposed([["id", *IDS], *lines])))
    assert message in refusal(text(cohort()), labels, label_column=label)
    agreeing = with_lines(lines[0], [name, "", *map(str.lower, first[1:])])
    assert read(text(turn(agreeing)), label_column=label).labels == CLASSES

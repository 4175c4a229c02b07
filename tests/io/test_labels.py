"""Finding, joining and cleaning labels."""

import pytest
from tests.io.files import (
    BY_GENE,
    BY_SAMPLE,
    LABELS,
    SAMPLES,
    assert_is_the_cohort,
    h5ad,
    read,
    refusal,
    series_matrix,
    source,
    text,
    transposed,
    xlsx,
)

from lgpsvm.io.read import inspect_dataset

MATRIX = text(BY_GENE)
PAIRS = [["b2", "normal"], ["a1", "tumour"], ["zz", "other"], ["b1", "normal"], ["a2", "tumour"]]
SHEET = [["sample", "state"], *PAIRS]


def with_columns(**columns):
    extra = transposed([name, *cells] for name, cells in columns.items())
    return text([*row[:1], *more, *row[2:]] for row, more in zip(BY_SAMPLE, extra, strict=True))


@pytest.mark.parametrize(
    "labels",
    [
        text(SHEET),
        text(PAIRS, "\t"),
        text(transposed(SHEET)),
        text(row[::-1] for row in SHEET),
        text([["x"], *PAIRS], " "),
        "Clinical data\n" + text(SHEET, ";"),
        text([*SHEET, PAIRS[0], ["a1", "NA"], ["yy"]]),
        "#Patient\tSample\tState\nPATIENT_ID\tSAMPLE_ID\tSTATE\n"
        + text((["p", *pair] for pair in PAIRS), "\t"),
        "\n".join(LABELS),
        "\n".join(["state", *LABELS]),
        series_matrix([]),
        xlsx(clinical=SHEET),
        h5ad(),
        "#1.3\n1\t5\t0\t1\n" + text([*transposed(SHEET), ["TP53", *range(5)]], "\t"),
    ],
    ids=range(14),
)
def test_labels_from_a_second_file(labels):
    assert_is_the_cohort(read(MATRIX, labels))


@pytest.mark.parametrize(
    ("in_matrix", "in_labels"),
    [
        ("TCGA.A6.{}", "tcga-a6-{}"),
        ("X{}", "{}"),
        ("00{}", "{}.0"),
        ("/bams/S{}.sorted.bam", "S{}"),
    ],
)
def test_ids_are_joined_though_a_tool_respelled_them(in_matrix, in_labels):
    samples = [in_matrix.format(n) for n in range(1, 5)]
    labels = [["id", "label"], *([in_labels.format(n + 1), LABELS[n]] for n in (3, 2, 1, 0))]
    dataset = read(text([["gene", *samples], *BY_GENE[1:]]), text(labels))
    assert_is_the_cohort(dataset, samples=samples)
    assert "spelled differently" in dataset.notes[0]


def test_numbered_samples_are_joined_by_id_and_not_by_row_number():
    labels = '"","patient","cancer"\n1,4,B\n2,3,B\n3,2,A\n4,1,A\n'
    assert read(text([["gene", 1, 2, 3, 4], *BY_GENE[1:]]), labels).labels == list("AABB")


def test_a_series_matrix_labels_counts_by_title():
    rows = [["gene", *(f"biopsy_{name}" for name in SAMPLES)], *BY_GENE[1:]]
    assert read(text(rows), series_matrix([])).labels == LABELS


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (text([*SHEET, ["a1", "normal"]]), "'a1' is listed more than once"),
        (
            "id,label\nq1,A\nq2,B\nq3,A\nq4,B\n",
            "such as 'a1', 'a2', 'b1' and 1 more; this file has",
        ),
        ("id\na1\na2\nb1\nb2\n", "sample ids, but no classes"),
        ("A\nB\nA\n", "3 labels for 4 samples"),
    ],
)
def test_labels_that_do_not_fit_are_refused(labels, cause):
    message = refusal(MATRIX, labels)
    assert message.startswith("'labels.csv'")
    assert cause in message


def test_spellings_of_one_class_are_merged():
    dataset = read(with_columns(label=["Luminal A", " luminal  a", "Luminal A", "LuminalA"]))
    assert dataset.labels == ["Luminal A"] * 4
    assert "merged" in dataset.notes[0]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1", "1.0", "2", "-1"], ["1", "1", "2", "-1"]),
        (["+", "-", "+", "-"], ["+", "-", "+", "-"]),
        (["None", "INF", "1_1", "ER+"], ["None", "INF", "1_1", "ER+"]),
    ],
)
def test_classes_that_look_like_something_else(cells, labels):
    assert read(with_columns(label=cells)).labels == labels


def test_unlabelled_samples_are_left_out_only_for_training():
    content = with_columns(label=["A", "NA", "B", ""])
    training = read(content, labelled=True)
    assert (training.samples, training.labels) == (["a1", "b1"], ["A", "B"])
    assert training.values[:, 0].tolist() == [1.5, 7.75]
    assert training.notes == ["2 samples have no label and are left out: 'a2', 'b2'."]
    assert inspect_dataset(source(content)).unlabelled == 2
    assert_is_the_cohort(read(content), labels=["A", "", "B", ""])
    assert_is_the_cohort(read(content, labelled=False), labels=None)


def test_the_labelled_part_is_what_reading_for_training_gives():
    content = text([*BY_SAMPLE, ["c1", "", 1, "", ""], ["c2", "normal", "", "", ""]])
    content += "c3,normal,1,2,\n"
    part, training = read(content).labelled(), read(content, labelled=True)
    assert (part.checksum(), part.notes) == (training.checksum(), training.notes)
    assert part.notes == [
        "1 sample has no label and is left out: 'c1'.",
        "1 sample has no values and is left out: 'c2'.",
        "1 missing value is imputed from the training samples.",
    ]
    assert part.labelled() is part


@pytest.mark.parametrize(("in_matrix", "in_labels"), [(1, 0), (0, 1)])
def test_row_numbers_that_start_differently_are_not_joined(in_matrix, in_labels):
    matrix = text([["gene", *range(in_matrix, in_matrix + 4)], *BY_GENE[1:]])
    assert "from 0 and the other from 1" in refusal(
        matrix, text([["", "label"], *enumerate(LABELS, in_labels)])
    )


def test_an_accented_id_is_joined_in_any_encoding():
    matrix, labels = MATRIX.replace("a1", "Müller"), text(SHEET).replace("a1", "Müller")
    assert read(matrix, labels.replace("ü", "u\u0308")).labels == LABELS
    assert read(matrix, labels.encode("cp1252")).labels == LABELS


def test_classes_named_like_the_genes_do_not_cloud_the_orientation():
    matrix = text([["", "k", "l", "m", "n"], *([gene, 1, 2, 3, 4] for gene in "ABC")])
    assert read(matrix, "id,label\nk,A\nl,A\nm,B\nn,B\n").genes == list("ABC")


def test_labels_on_another_sheet_are_not_said_to_be_absent_without_a_reason():
    assert "one sheet" in refusal(
        xlsx(values=[["gene", *"klmn"], *BY_GENE[1:]], classes=SHEET), labelled=True
    )


def test_prediction_ignores_whatever_is_wrong_with_the_labels():
    content = with_columns(label=[""] * 4, stage=[1, 2, "x", 1])
    dataset = read(content, "junk", label_column="absent", group_column="absent", labelled=False)
    assert_is_the_cohort(dataset, labels=None)


def test_the_one_likely_column_is_taken_and_named():
    dataset = read(with_columns(sex="FMFM", batch=[1, 2, 1, 2], diagnosis=LABELS))
    assert_is_the_cohort(dataset)
    assert "The labels are taken from 'diagnosis'." in dataset.notes


def test_rival_columns_are_listed_and_the_option_settles_it():
    content = with_columns(subtype=LABELS, grade=[1, 2, 1, 2], sex="FMFM")
    assert "label_column to one of 'subtype', 'grade', 'sex'" in refusal(content, labelled=True)
    assert "Choose from 'subtype', 'grade'" in refusal(content, label_column="kind")
    assert_is_the_cohort(read(content, label_column=" Subtype"))
    found = inspect_dataset(source(content))
    assert (found.label_column, found.classes, found.samples) == (None, {}, 4)
    assert found.label_candidates[:3] == ["subtype", "grade", "sex"]


def test_a_label_column_that_is_asked_for_is_never_a_gene():
    assert_is_the_cohort(read(with_columns(IDH1=[0, 0, 1, 1]), label_column="IDH1"), list("0011"))


def test_no_labels_is_an_error_only_when_they_are_needed():
    content = text([["gene", "k", "l", "m", "n"], *BY_GENE[1:]])
    assert "No labels were found" in refusal(content, labelled=True)
    assert read(content).labels is None


@pytest.mark.parametrize("pattern", ["{}{}", "{}_rep{}", "{}-x{}y", "/runs/{}_{}/Aligned.out.bam"])
def test_classes_in_sample_names_are_offered_but_not_assumed(pattern):
    samples = [pattern.format(label, n) for n, label in enumerate(LABELS)]
    content = text([["gene", *samples], *BY_GENE[1:]])
    assert "'sample name prefix'" in refusal(content, labelled=True)
    assert read(content, label_column="sample name prefix").labels == LABELS


def test_groups_come_from_either_file():
    content = with_columns(label=LABELS, donor=["P1", "", "p1", "P1"])
    assert read(content, group_column="donor").groups == ["P1", "sample a2", "P1", "P1"]
    labels = "patient,sample,label\n1,a1,T\n2,a2,T\n1,b1,N\n2,b2,N\n"
    assert read(MATRIX, labels, group_column="patient").groups == list("1212")


def test_a_second_file_may_give_only_the_groups():
    dataset = read(text(BY_SAMPLE), "id,pair\na1,x\na2,y\nb1,x\nb2,y\n", group_column="pair")
    assert (dataset.labels, dataset.groups) == (LABELS, list("xyxy"))


def test_a_second_file_replaces_the_matrixs_labels_and_says_so():
    dataset = read(text(BY_SAMPLE), "id,label\na1,x\na2,y\nb1,x\nb2,y\n")
    assert dataset.labels == list("xyxy")
    assert "not the matrix's own" in dataset.notes[0]


@pytest.mark.parametrize("heading", [[], ["label"]])
def test_a_bare_list_of_labels_may_hold_spaces(heading):
    labels = ["lung A", "lung A", "breast A", "breast A"]
    assert read(MATRIX, "\n".join(heading + labels)).labels == labels


def test_a_sheets_header_may_be_a_comment():
    rows = zip(SAMPLES, LABELS, "pqrr", strict=True)
    dataset = read(MATRIX, text([["#SampleID", "label", "patient"], *rows]))
    assert (dataset.labels, dataset.groups) == (LABELS, list("pqrr"))

"""The bundled example, and public files as their authors saved them."""

import csv
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from lgpsvm import example_path, read_dataset
from lgpsvm.io.read import inspect_dataset

# The labels file and the label_column of each matrix that needs one.
LABELS = {
    "all_aml_train.gct": ("all_aml_train.cls", None),
    "all_aml_test.gct": ("all_aml_test.cls", None),
    "all_aml_train.res": ("all_aml_train.cls", None),
    "test_l1000.gct": (None, "pert_type"),
    "data_set_ALL_AML_train.csv": ("actual.csv", None),
    "data_set_ALL_AML_independent.csv": ("actual.csv", None),
    "SRP029880.raw_counts.tsv": ("SRP029880.colData.tsv", None),
    "COREAD_CMS13_gex.csv": ("COREAD_CMS13_subtypes.csv", "cms_label"),
    "cervical.txt": (None, "sample name prefix"),
    "featureCounts.txt": (None, "sample name prefix"),
    "cbio_data_expression_median.txt": ("cbio_data_clinical_samples.txt", None),
    "10x_pbmc68k_reduced.h5ad": (None, "bulk_labels"),
}


def index(folder):
    with (folder / "INDEX.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def class_counts(text):
    pairs = (item.rpartition("=") for item in text.split("; "))
    return {name: int(count) for name, equals, count in pairs if equals}


@pytest.mark.parametrize(
    ("part", "classes"),
    [
        ("train", {"BL": 8, "EWS": 23, "NB": 12, "RMS": 20}),
        ("test", {"BL": 3, "EWS": 6, "NB": 6, "RMS": 5}),
    ],
)
def test_the_example_has_the_studys_classes(part, classes):
    summary = read_dataset(example_path(part)).summary()
    assert (summary.genes, summary.classes, summary.notes) == (2308, classes, [])


def test_reading_a_small_file_loads_no_heavy_library():
    code = (
        "import sys, lgpsvm; lgpsvm.read_dataset(lgpsvm.example_path('test'));"
        "print({'pandas', 'sklearn', 'scipy', 'numba', 'h5py'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_public_file_has_its_shape_and_classes(shared_files):
    label_files = {labels for labels, _ in LABELS.values()}
    for row in index(shared_files):
        if (name := row["file"]) in label_files:
            continue
        labels, column = LABELS.get(name, (None, None))
        dataset = read_dataset(
            shared_files / name, labels and shared_files / labels, label_column=column
        )
        samples, genes = map(int, re.findall(r"\d+", row["true_shape"]))
        classes = class_counts(row["true_class_counts"])
        samples -= classes.pop("(unlabelled)", 0)
        assert dataset.values.shape == (samples, genes), name
        # The index words one study's classes as its source_name does.
        found = {
            "normal brain" if k == "normal" else k: n for k, n in dataset.summary().classes.items()
        }
        assert found == classes, name


def test_formats_of_one_cohort_agree(shared_files):
    gct, res = (read_dataset(shared_files / f"all_aml_train.{end}") for end in ("gct", "res"))
    assert gct.checksum() == res.checksum()
    assert read_dataset(shared_files / "data_set_ALL_AML_train.csv").genes == gct.genes


def test_every_cohort_equals_what_numpy_reads(shared_data):
    for row in index(shared_data):
        path = shared_data / f"{row['name']}.csv.gz"
        dataset = read_dataset(path)
        cells = np.loadtxt(path, dtype=object, delimiter=",", quotechar='"', comments=None)
        frame = pd.DataFrame(cells[1:, 2:].astype(float).T, index=cells[0, 2:])
        assert np.array_equal(dataset.values.T, frame.groupby(level=0, sort=False).max()), path.name
        assert dataset.samples == cells[1:, 0].tolist()
        assert Counter(dataset.labels) == class_counts(row["class_counts"]), path.name


def test_every_pipeline_file_with_a_shape_has_it(shared_pipelines):
    for row in index(shared_pipelines):
        shape = re.fullmatch(r"(\d+)x(\d+)", row["true_shape"])
        if shape:
            found = inspect_dataset(shared_pipelines / row["file"])
            assert (found.samples + found.unlabelled, found.genes) == tuple(
                map(int, shape.groups())
            ), row["file"]


@pytest.mark.parametrize(("name", "shape"), [("SDS.txt", (1, 191)), ("BioMark.csv", (5, 4))])
def test_public_qpcr_exports(name, shape, shared_pipelines):
    assert read_dataset(shared_pipelines / f"qpcr_{name}").values.shape == shape


@pytest.mark.parametrize(
    ("data", "labels", "column", "sizes"),
    [
        ("nanostring_matrix.csv", "nanostring_samples.csv", "Sample_Diagnosis", [14, 14, 14]),
        ("xena_entrez_subset.tsv", "xena_LUAD_clinicalMatrix", "Expression_Subtype", [61, 78, 87]),
        (
            "../files/cbio_data_expression_median.txt",
            "cbio_data_clinical_patients.txt",
            "OS_STATUS",
            [63, 461],
        ),
    ],
)
def test_public_labels_join(data, labels, column, sizes, shared_pipelines):
    dataset = read_dataset(shared_pipelines / data, shared_pipelines / labels, label_column=column)
    assert sorted(Counter(dataset.labels).values()) == sizes


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("beadstudio-channels-as-samples/export.txt", (4, 30)),
        ("entrez-column/counts.csv", (12, 30)),
        ("geo-gsm-called-truncated/sample.txt", (1, 30)),
        ("htseq-extra-attributes/sample.tsv", (1, 30)),
        ("label-placeholder-as-class/matrix.tsv", (9, 30)),
        ("nanostring-class-column-first/counts.csv", (12, 30)),
        ("one-sample-quantifier/quant.sf", (1, 30)),
        ("one-sample-quantifier/star.tab", (1, 30)),
        ("qpcr-long-export/long.tsv", (12, 30)),
        ("qpcr-long-export/results.csv", (4, 5)),
        ("rcc-called-truncated/sample.RCC", (1, 30)),
        ("sample-ids-cel-suffix/matrix.tsv", (12, 30)),
        ("tall-tcga-entrez/matrix.tsv", (80, 6)),
        ("tcga-patient-level-labels/matrix.tsv", (12, 30)),
        ("two-measures-per-sample/table.tsv", (12, 30)),
    ],
)
def test_the_reading_cases(name, shape, shared_cases):
    labels = (shared_cases / name).with_name("labels.csv")
    dataset = read_dataset(shared_cases / name, labels if labels.exists() else None)
    assert dataset.values.shape == shape

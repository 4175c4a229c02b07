"""Small files of every format, made in memory."""

import csv
import io
import warnings

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.sparse

from lgpsvm.errors import DataError
from lgpsvm.io.read import read_dataset
from lgpsvm.io.source import Source

SAMPLES = ["a1", "a2", "b1", "b2"]
LABELS = ["tumour", "tumour", "normal", "normal"]
GENES = ["TP53", "ESR1", "MYC"]
VALUES = [[1.5, 20.0, -3.25], [4.0, 0.0, 6.5], [7.75, 8.0, 0.0], [10.0, 11.5, 12.0]]
BY_SAMPLE = [
    ["sample", "label", *GENES],
    *([sample, label, *row] for sample, label, row in zip(SAMPLES, LABELS, VALUES, strict=True)),
]
BY_GENE = [["gene", *SAMPLES], *map(list, zip(GENES, *VALUES, strict=True))]


def source(content, name="data.csv"):
    return Source(name, io.BytesIO(content.encode() if isinstance(content, str) else content))


def read(content, labels=None, **options):
    labels = None if labels is None else source(labels, "labels.csv")
    return read_dataset(source(content), labels, **options)


def refusal(content, labels=None, **options):
    with pytest.raises(DataError) as caught:
        read(content, labels, **options)
    return str(caught.value)


def assert_is_the_cohort(dataset, labels=LABELS, samples=SAMPLES):
    assert (dataset.samples, dataset.genes, dataset.labels) == (samples, GENES, labels)
    assert dataset.values.tolist() == VALUES
    assert dataset.values.flags.c_contiguous


def transposed(rows):
    return [list(row) for row in zip(*rows, strict=True)]


def text(rows, delimiter=",", **style):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **{"lineterminator": "\n"} | style).writerows(rows)
    return out.getvalue()


def xlsx(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(out := io.BytesIO())
    return out.getvalue()


def gct():
    rows = [["Name", "Description", *SAMPLES], *([row[0], "na", *row[1:]] for row in BY_GENE[1:])]
    return "#1.2\n3\t4\n" + text(rows, "\t")


def res():
    header = ["Description", "Accession", *(cell for name in SAMPLES for cell in (name, ""))]
    rows = [["a gene", g, *(cell for v in row for cell in (v, "P"))] for g, *row in BY_GENE[1:]]
    return text([header, ["", "scan 1"], [3], *rows], "\t")


def series_matrix(rows=BY_GENE[1:]):
    metadata = [
        ["!Series_title", "A study"],
        ["!Sample_title", *(f"biopsy {name}" for name in SAMPLES)],
        ["!Sample_geo_accession", *SAMPLES],
        ["!Sample_label_ch1", "Cy3", "Cy5", "Cy3", "Cy5"],
        ["!Sample_characteristics_ch1", "age: 61", "state: tumour", "age: 47", "age: 47"],
        ["!Sample_characteristics_ch1", "state: tumour", "", "state: normal", "state: normal"],
        ["!series_matrix_table_begin"],
    ]
    table = text([["ID_REF", *SAMPLES], *rows], "\t", quoting=csv.QUOTE_NONNUMERIC)
    return text(metadata, "\t") + table + "!series_matrix_table_end\n"


def arff(body=None):
    attributes = "".join(f"@attribute {gene} numeric\n" for gene in GENES)
    body = body or text([*row, label] for row, label in zip(VALUES, LABELS, strict=True))
    return f"% A study\n@relation x\n{attributes}@attribute kind {{tumour, normal}}\n@data\n{body}"


def annotated(layout="dense"):
    values = np.array(VALUES, np.float32)
    return anndata.AnnData(
        values if layout == "dense" else getattr(scipy.sparse, f"{layout}_matrix")(values),
        obs=pd.DataFrame({"state": pd.Categorical(LABELS)}, SAMPLES),
        var=pd.DataFrame(index=GENES),
    )


def h5ad(layout="dense", edit=None, data=annotated, **how):
    """`data` makes the AnnData. anndata 0.12 cannot write pandas 3's own strings."""
    out = io.BytesIO()
    quiet, plain = (
        warnings.catch_warnings(action="ignore"),
        pd.option_context("future.infer_string", False),
    )
    with h5py.File(out, "w") as root, quiet, plain:
        anndata.io.write_elem(root, "/", data(layout), dataset_kwargs=how)
        if edit:
            edit(root)
    return out.getvalue()

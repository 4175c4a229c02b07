"""Data frames, AnnData, h5ad and R's objects are read as their CSV would be."""

import gzip
import random
from importlib import import_module
from pathlib import Path

import h5py
import hdf5plugin
import numpy as np
import pandas as pd
import polars as pl
import pytest
from tests.io.files import (
    BY_SAMPLE,
    GENES,
    LABELS,
    SAMPLES,
    VALUES,
    annotated,
    assert_is_the_cohort,
    h5ad,
    read,
    refusal,
    source,
)

from lgpsvm import DataError, read_dataset
from lgpsvm.errors import LimitError
from lgpsvm.genes.symbols import gene_symbols
from lgpsvm.io.read import inspect_dataset
from lgpsvm.limits import Limits

FIXTURES = Path(__file__).parents[1] / "fixtures"
FRAME = pd.DataFrame(BY_SAMPLE[1:], columns=BY_SAMPLE[0])
MATRIX = pd.DataFrame(VALUES, SAMPLES, GENES)
STATE = pd.Series(LABELS, SAMPLES)


pytestmark = pytest.mark.filterwarnings("ignore:::anndata", "ignore:::rdata")


@pytest.fixture
def in_this_process(monkeypatch):
    """A child takes a second to import its libraries, so sound files are read without one."""

    def read_here(format, file, request):
        return import_module(f"lgpsvm.io.formats.{format}").read(file, request, lambda size: None)

    monkeypatch.setattr("lgpsvm.io.formats.read_isolated", read_here)


@pytest.mark.parametrize(
    ("data", "labels"),
    [
        (FRAME, None),
        (FRAME.set_index("sample").convert_dtypes(), None),
        (FRAME.set_index(["sample", "label"]), None),
        (pl.DataFrame(BY_SAMPLE[1:], BY_SAMPLE[0], orient="row"), None),
        (FRAME.drop(columns="label"), FRAME["label"][::-1]),
        (MATRIX, STATE[::-1]),
        (MATRIX, STATE[::-1].to_dict()),
        (MATRIX, np.array(LABELS)),
        (MATRIX, LABELS),
        (MATRIX.T, STATE[::-1].rename("state").to_frame()),
        (MATRIX.T.rename_axis("gene").reset_index(), annotated()),
        (annotated(), None),
        (annotated("csr")[:, GENES], None),
    ],
)
def test_objects_in_memory(data, labels):
    assert_is_the_cohort(read_dataset(data, labels))


def test_a_frame_is_cleaned_as_its_csv_is():
    frame = FRAME.assign(label=[1.0, 2.0, None, 1.0], age=[50, 61, 70, 44], MYC=[1, None, 2, 3])
    frame = frame.rename(columns={"ESR1": "TP53"})
    given, saved = read_dataset(frame, labelled=True), read(frame.to_csv(), labelled=True)
    assert (given.labels, given.genes) == (["1", "2", "1"], ["TP53", "MYC"])
    assert (given.checksum(), given.notes) == (saved.checksum(), saved.notes)


def test_reading_leaves_the_callers_values_alone():
    values = np.random.default_rng(0).random((100, 3000))
    data = type(annotated())(
        values.copy(), var=pd.DataFrame(index=["A", *map(str, range(2998)), "A"][::-1])
    )
    dataset = read_dataset(data, drop_columns=["7"])
    assert len(dataset.genes) == 2998
    assert np.array_equal(data.X, values)


def test_an_array_has_no_names():
    with pytest.raises(DataError, match=r"make a Dataset\(values"):
        read_dataset(np.array(VALUES))


def with_layers(layout="dense"):
    data = annotated(layout)
    data.layers["counts"] = np.ones((4, 3))
    data.var["gene_symbols"], data.var_names = GENES, ["p1", "p2", "p3"]
    data.raw = data[:, :2].copy()
    return data


@pytest.mark.usefixtures("in_this_process")
def test_measure_picks_a_layer_and_var_names_the_genes():
    for data in (with_layers(), source(h5ad(data=with_layers))):
        dataset = read_dataset(data, preferred_measure="NumReads")
        assert (dataset.values.sum(), dataset.measure) == (12, "counts")
        assert gene_symbols(dataset) == {"p1": "TP53", "p2": "ESR1", "p3": "MYC"}
        assert_is_the_cohort(read_dataset(data, known_genes=GENES))
    assert read_dataset(with_layers(), measure="raw").genes == ["p1", "p2"]
    with pytest.raises(DataError, match="one of 'X', 'counts'"):
        read_dataset(with_layers(), measure="tpm")


@pytest.mark.usefixtures("in_this_process")
def test_h5ad_as_anndata_0_14_writes_it():
    dataset = read_dataset(FIXTURES / "compat_0_14.h5ad", measure="counts/raw")
    assert_is_the_cohort(dataset)
    assert dataset.fields["dose/kg"] == ["1", "", "2", "3"]


def test_sparse_h5ad_packed_with_zstd():
    assert_is_the_cohort(read(h5ad("csc", **hdf5plugin.Zstd())))


@pytest.mark.parametrize("kind", ["link", "soft link", "external", "virtual"])
@pytest.mark.usefixtures("in_this_process")
def test_h5ad_reads_no_other_file(kind, tmp_path):
    other, raw = str(tmp_path / "other.h5"), str(tmp_path / "values.bin")
    with h5py.File(other, "w") as file:
        file["X"] = VALUES
    np.array(VALUES).tofile(raw)

    def edit(root):
        del root["X"]
        if kind == "link":
            root["X"] = h5py.ExternalLink(other, "X")
        elif kind == "soft link":
            root["away"], root["X"] = h5py.ExternalLink(other, "/"), h5py.SoftLink("/away/X")
        elif kind == "external":
            root.create_dataset("X", (4, 3), float, external=[(raw, 0, 96)])
        else:
            layout = h5py.VirtualLayout((4, 3), float)
            layout[:] = h5py.VirtualSource(other, "X", (4, 3))
            root.create_virtual_dataset("X", layout)

    assert "not followed" in refusal(h5ad(edit=edit))


@pytest.mark.usefixtures("in_this_process")
def test_h5ad_with_a_sparse_index_out_of_range():
    def edit(root):
        root["X/indices"][0] = -1

    assert "contradicts itself" in refusal(h5ad("csr", edit))


@pytest.mark.parametrize("layout", ["dense", "csr"])
@pytest.mark.usefixtures("in_this_process")
def test_h5ad_that_declares_a_huge_matrix(layout):
    def edit(root):
        if layout == "dense":
            del root["X"]
            root.create_dataset("X", (100_000, 100_000), float, chunks=(100, 100))
        else:
            root["X"].attrs["shape"] = 100_000, 100_000

    with pytest.raises(LimitError, match="300,000,000 values"):
        read(h5ad(layout, edit))


@pytest.mark.usefixtures("in_this_process")
def test_h5ad_that_declares_values_it_does_not_hold():
    def edit(root):
        del root["X"]
        root.create_dataset("X", (4, 3), float)

    assert "no values were ever written" in refusal(h5ad(edit=edit))


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("matrix.rds", "samples.rds"),
        ("sparse.rds", None),
        ("frame.rds", None),
        ("eset.rds", None),
        ("summarized.rds", None),
        ("ranged.rds", None),
        ("exons.rds", None),
        ("list.rds", None),
        ("frames.RData", None),
        ("tximport.rds", "workspace.RData"),
        ("workspace.RData", None),
    ],
)
@pytest.mark.usefixtures("in_this_process")
def test_objects_that_r_saved(name, labels):
    dataset = read_dataset(FIXTURES / "r" / name, labels and FIXTURES / "r" / labels)
    assert_is_the_cohort(dataset, None if name == "sparse.rds" else LABELS)
    assert dataset.fields.get("age", ["50", ""])[:2] == ["50", ""]


@pytest.mark.usefixtures("in_this_process")
def test_measure_picks_an_assay_or_an_object():
    counts = np.array([1, np.nan, *range(3, 13)]).reshape(4, 3)
    for name in ("summarized.rds", "two.RData"):
        values = read_dataset(
            FIXTURES / "r" / name, measure="counts", orientation="genes_in_rows"
        ).values
        assert np.array_equal(values, counts, equal_nan=True)
    with pytest.raises(DataError, match="Set measure to one of 'values', 'counts'"):
        read_dataset(FIXTURES / "r" / "two.RData")


@pytest.mark.usefixtures("in_this_process")
def test_r_objects_that_are_refused():
    with pytest.raises(DataError, match="holds no matrix"):
        read_dataset(FIXTURES / "r" / "call.rds")
    with pytest.raises(LimitError):
        read_dataset(FIXTURES / "r" / "eset.rds", limits=Limits(values=11))


@pytest.mark.parametrize("seed", range(2))
def test_a_damaged_r_object_is_read_soundly_or_refused(seed):
    rng = random.Random(seed)
    content = bytearray(gzip.decompress((FIXTURES / "r" / "summarized.rds").read_bytes()))
    content[rng.randrange(20, len(content))] = 0x7F
    try:
        dataset = read(bytes(content[: -40 if seed == 0 else None]))
    except DataError as error:
        assert str(error).startswith("'data.csv': ")
    else:
        assert dataset.values.shape == (4, 3)


def test_a_published_expression_set(shared_pipelines):
    found = inspect_dataset(shared_pipelines / "zebrafish_eSet.RDS")
    assert (found.samples + found.unlabelled, found.genes) == (16, 24438)

"""A `Dataset` cleans arrays and data frames as a file is cleaned."""

import inspect
import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from tests import simulated

from lgpsvm import DataError, Dataset, read_dataset
from lgpsvm.notes import kind_of
from lgpsvm.options import ReadOptions
from lgpsvm.signatures import takes_options

FRAME = pd.DataFrame(
    np.arange(12.0).reshape(4, 3), ["s3", "s1", "s4", "s2"], ["TP53", "ESR1", "MYC"]
)
LABELS = pd.Series(["c", "a", "d", "b"], FRAME.index)


def labelled(labels, frame=FRAME):
    return Dataset(frame, frame.index, frame.columns, labels)


@pytest.mark.parametrize(
    "labels",
    [
        LABELS.sort_index(),
        LABELS.sort_index().to_frame(),
        LABELS.sort_index().to_dict(),
        pd.concat([pd.Series({"s9": "z"}), LABELS]),
        LABELS.reset_index(drop=True),
    ],
)
def test_labels_join_by_their_index(labels):
    assert labelled(labels).labels == ["c", "a", "d", "b"]


def test_a_shuffled_frame_with_numbered_rows_joins_by_those_numbers():
    frame = FRAME.set_axis([2, 0, 3, 1])
    labels = pd.Series(list("abcd"))
    assert labelled(labels, frame).labels == ["c", "a", "d", "b"]
    dataset = Dataset(frame, pd.Series(list("wxyz")), frame.columns, labels, labels)
    assert (dataset.samples, dataset.groups) == (list("ywzx"), list("cadb"))


def test_row_numbers_are_not_mistaken_for_ids():
    labels = pd.Series(list("abcd"), [2, 0, 3, 1])
    assert Dataset(FRAME.to_numpy(), range(4), FRAME.columns, labels).labels == list("abcd")
    assert Dataset(FRAME.to_numpy(), pd.RangeIndex(4), FRAME.columns, labels).labels == list("bdac")
    shuffled = Dataset(FRAME.set_axis(labels.index), range(4), FRAME.columns, list("abcd"))
    assert shuffled.values.tolist() == FRAME.to_numpy().tolist()
    frame, filtered = FRAME.reset_index(drop=True), labels.set_axis([0, 2, 3, 7])
    with pytest.raises(DataError, match="numbered differently"):
        labelled(filtered, frame)
    with pytest.raises(DataError, match="numbered differently"):
        read_dataset(frame, filtered)
    assert read_dataset(FRAME, labels.reset_index(drop=True)).labels == list("abcd")


def test_an_index_that_names_other_samples_is_never_joined_by_position():
    assert labelled(LABELS.drop("s1")).labels == ["c", "", "d", "b"]
    with pytest.raises(DataError, match="indexed by 'S3'"):
        labelled(LABELS.rename(str.upper))
    with pytest.raises(DataError, match="'s1' two values"):
        labelled(pd.concat([LABELS, pd.Series({"s1": "z"})]))


def test_a_frames_own_names_given_in_another_order_reorder_it():
    dataset = Dataset(FRAME, sorted(FRAME.index), sorted(FRAME.columns), LABELS)
    assert dataset.values.tolist() == FRAME.sort_index().sort_index(axis=1).to_numpy().tolist()
    assert dataset.labels == list("abcd")


@pytest.mark.parametrize("dtype", ["string", "float32", "Int64", "category", "object"])
def test_every_kind_of_gap_is_no_class(dtype):
    labels = pd.Series([1, None, 2, 1], FRAME.index).astype(dtype)
    for given in (labels, labels.to_numpy(), list(labels)):
        assert labelled(given).labels == ["1", "", "2", "1"]


def test_words_for_a_gap_are_no_class_and_a_full_stop_makes_no_new_one():
    cells = ["Not Available", "not reported", "--", "[Not Evaluated]", "tumour.", "tumour", "-"]
    dataset = Dataset(np.eye(7), list("abcdefg"), list("ABCDEFG"), cells)
    assert dataset.labels == ["", "", "", "", "tumour", "tumour", "-"]


def test_a_frame_with_float_labels_equals_its_own_csv(tmp_path):
    frame = FRAME.assign(label=[1.0, 0.0, 1.0, 0.0])
    frame.to_csv(tmp_path / "a.csv", index_label="sample")
    dataset = labelled(frame["label"])
    assert dataset.labels == ["1", "0", "1", "0"]
    assert dataset.checksum() == read_dataset(tmp_path / "a.csv").checksum()


def test_repeated_genes_do_not_depend_on_the_order_of_columns():
    values, genes = np.array([[1.0, 5, 2], [9, 3, 4]]), ["A", "A", "B"]
    forward = Dataset(values, ["x", "y"], genes)
    backward = Dataset(values[:, ::-1], ["x", "y"], genes[::-1])
    assert forward.values.tolist() == backward.values[:, ::-1].tolist() == [[5, 2], [9, 4]]
    assert values[0, 0] == 1


def test_infinite_values_are_refused_not_called():
    cohort = simulated.cohort()
    values = cohort.values.copy()
    values[3, :30] = -np.inf
    with pytest.raises(DataError, match=r"'s3' has -inf for the gene 'G0'.*logarithms"):
        replace(cohort, values=values)


def test_sparse_masked_and_nullable_values():
    gap = FRAME.astype("Float64").mask(FRAME == 4)
    for values in (gap, np.ma.masked_equal(FRAME.to_numpy(), 4)):
        assert np.isnan(Dataset(values, FRAME.index, FRAME.columns).values).nonzero() == (1, 1)
    dense = Dataset(sparse.csr_array(FRAME), FRAME.index, FRAME.columns)
    assert dense.checksum() == labelled(None).checksum()
    with pytest.raises(DataError, match="read_dataset"):
        labelled(None, FRAME.assign(label="a"))


def test_tcga_barcodes_group_a_patients_samples():
    samples = ["TCGA-A1-A0SB-01A", "TCGA.A1.A0SB.11A", "TCGA-A1-A0SD-01A", "other"]
    dataset = Dataset(FRAME.to_numpy(), samples, FRAME.columns, list("tntn"))
    assert dataset.groups == ["TCGA-A1-A0SB", "TCGA-A1-A0SB", "TCGA-A1-A0SD", "sample other"]
    assert "TCGA barcodes name the patients" in dataset.notes[0]
    assert replace(dataset, groups=None, source={"group_column": "none"}).groups is None


def full():
    values = FRAME.mask(FRAME == 4)
    return Dataset(
        values,
        values.index,
        ["TP53", "2-Sep", "TP53"],
        ["a", "", "b", "b"],
        batches=[1, 1, 2, 2],
        fields={"age": [50, 60, None, 80]},
        descriptions={"title": ["p53", "septin", "again"]},
        measure="TPM",
    )


def test_fields_and_notes_follow_their_samples():
    dataset = full()
    assert dataset.descriptions == {"title": {"TP53": "p53", "SEPT2": "septin"}}
    assert list(map(kind_of, dataset.notes)) == ["gene_ids", "gene_ids", "missing"]
    part = dataset.labelled()
    assert (part.batches, part.fields) == (["1", "2", "2"], {"age": ["50", "", "80"]})
    assert list(map(kind_of, part.notes)) == ["gene_ids", "gene_ids", "left_out"]


def test_a_dataset_is_stored_whole_and_cleaning_it_again_changes_nothing():
    dataset = full()
    stored = Dataset.restore(dataset.values, json.loads(json.dumps(dataset.state())))
    for same in (stored, pickle.loads(pickle.dumps(dataset)), replace(dataset)):
        assert (same.state(), same.checksum()) == (dataset.state(), dataset.checksum())


def test_help_shows_each_option():
    @takes_options(ReadOptions)
    def read(data, **options):
        """Args:"""

    assert list(inspect.signature(read).parameters) == ["data", *ReadOptions.model_fields]
    assert "drop_columns: Columns to leave out." in read.__doc__

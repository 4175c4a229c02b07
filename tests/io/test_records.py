"""Samples sent as JSON."""

from types import SimpleNamespace

import numpy as np
import pytest
from tests.io.files import GENES, read

from lgpsvm.errors import DataError, LimitError
from lgpsvm.io.records import dataset_from_records, inspect_records
from lgpsvm.limits import Limits
from lgpsvm.options import ReadOptions


def record(values, id=None, label=None, group=None):
    return SimpleNamespace(id=id, label=label, group=group, values=values)


def test_json_is_cleaned_as_a_file_is():
    samples = [
        record([1, 2, None], "s1", "ER+", "p"),
        record([4, 5, 6], "s2", "er +", "p"),
        record([7, 8, 9], "s3", None),
    ]
    sent = dataset_from_records(["TP53", "TP53", "2-Sep"], samples, labelled=True)
    content = "id,label,donor,TP53,TP53,2-Sep\ns1,ER+,p,1,2,\ns2,er +,p,4,5,6\ns3,,,7,8,9\n"
    filed = read(content, group_column="donor", labelled=True)
    assert (sent.checksum(), sent.notes) == (filed.checksum(), filed.notes)


def test_lists_without_genes_are_in_the_models_order():
    dataset = dataset_from_records(None, [record([1, None, 3])], known_genes=GENES, labelled=False)
    assert dataset.genes is GENES
    assert dataset.samples == ["sample_1"]
    assert np.array_equal(dataset.values, [[1, np.nan, 3]], equal_nan=True)


def test_objects_and_lists_mix():
    samples = [record({"C": 3, "A": None}), record([1, 2])]
    dataset = dataset_from_records(["A", "B"], samples, labelled=False)
    assert dataset.genes == ["A", "B", "C"]
    assert np.array_equal(dataset.values, [[np.nan, np.nan, 3], [1, 2, np.nan]], equal_nan=True)


@pytest.mark.parametrize(
    ("genes", "samples", "cause"),
    [
        (GENES, [], "no samples"),
        (None, [record([1])], "no gene names"),
        (None, [record({})], "no values"),
        (GENES, [record([1, 2], "s")], "'s' has 2 values for 3 genes"),
        (GENES, [record([1, 2, 3], "s")] * 2, "repeated"),
        (GENES, [record([1, np.inf, 3], "s", "A")], "'s' has inf for the gene 'ESR1'"),
        (GENES, [record([1, 2, 3])], "No sample has a label"),
    ],
)
def test_bad_records_are_refused(genes, samples, cause):
    with pytest.raises(DataError, match=cause):
        dataset_from_records(genes, samples, labelled=True)


def test_sparse_objects_count_as_their_full_matrix():
    samples = [record({f"g{n}": 1}) for n in range(20)]
    with pytest.raises(LimitError):
        dataset_from_records(None, samples, labelled=False, limits=Limits(values=399))


def test_json_follows_the_reading_options():
    samples = [record([n, 2], f"s{n}", label, "p") for n, label in enumerate("abc")]
    options = ReadOptions(rename_classes=["a=b"], drop_classes=["c"], group_column="none")
    found = inspect_records(["A", "B"], samples, options=options)
    assert (found.classes, found.patients, found.format) == ({"b": 2}, None, "JSON")
    assert inspect_records(["A", "B"], samples, options=ReadOptions(measure="TPM")).measure == "TPM"


def test_json_for_a_model_of_cycles_is_turned_and_says_what_matched():
    dataset = dataset_from_records(
        ["7157"], [record([25])], known_genes=GENES, preferred_measure="ct", labelled=False
    )
    assert dataset.values.tolist() == [[15]]
    assert "1 by Entrez id. Absent: 'ESR1', 'MYC'." in dataset.notes[-1]

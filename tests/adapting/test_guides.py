"""The examples in the pages on adapting and on panels run as they are written."""

import csv

import numpy as np
import pytest
from tests.adapting.cohorts import lab, of_genes, study
from tests.test_manual import blocks, run

TODAY = lab((4, 4, 4), seed=6)


def write(path, dataset, labelled):
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["sample", *["label"] * labelled, *dataset.genes])
        for sample, label, row in zip(dataset.samples, dataset.labels, dataset.values, strict=True):
            rows.writerow([sample, *[label] * labelled, *row.round(3)])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    counts = of_genes(study((8, 8, 8), seed=1), range(250))
    write(tmp_path / "study_a.csv", study((8, 8, 8)), labelled=True)
    write(tmp_path / "study_b.csv", counts.changed(values=np.rint(2**counts.values)), labelled=True)
    write(tmp_path / "our_samples.csv", lab((30, 6, 4)), labelled=False)
    write(tmp_path / "today.csv", TODAY, labelled=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_from_two_cohorts_to_calls_at_a_third_lab(folder, capsys):
    run(["sh", "-ec", *blocks("docs/adapting.md", "sh")], folder)
    with (folder / "calls.csv").open() as file:
        calls = list(csv.DictReader(file))
    assert [row["top_class"] for row in calls] == TODAY.labels
    assert sum(row["label"] == "" for row in calls) <= 1

    exec(*blocks("docs/adapting.md", "python"), {})
    printed = capsys.readouterr().out.splitlines()[1:]
    assert printed == [f"{row['sample']} {row['label'] or None}" for row in calls]


def test_the_panel_example():
    names = {}
    exec(*blocks("docs/panels.md", "python"), names)
    assert len(names["model"].genes) == 20
    assert list(names["model"].result.panel.accuracy_by_size) == [2, 5, 10, 20]

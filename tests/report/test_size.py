"""The report at the limits. Training that much takes too long, so the results are made up."""

import base64
import gzip
import re
from types import SimpleNamespace

import numpy as np
import pytest

from lgpsvm.options import TrainOptions
from lgpsvm.report.page import render_report
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import Metrics, TrainingResult


def made_up_model(samples, classes):
    rng = np.random.default_rng(0)
    names = [f"Tumour type {k:03}" for k in range(classes)]
    ids = [f"TCGA-{rng.integers(10**12)}-01A-11R" for _ in range(samples)]
    genes = [f"ENSG{k:011}" for k in range(max(classes, 40))]
    truth = np.arange(samples) % classes
    odds = np.exp(rng.normal(0, 2, (samples, classes)) + 6 * np.eye(classes)[truth])
    called = odds.argmax(axis=1)
    counts = np.zeros((classes, classes), int)
    np.add.at(counts, (truth, called), 1)
    predictions = [
        {
            "sample": sample,
            "true_class": names[true],
            "top_class": names[row.argmax()],
            "probabilities": dict(zip(names, (row / row.sum()).tolist(), strict=True)),
            "fold": 1,
        }
        for sample, true, row in zip(ids, truth, odds, strict=True)
    ]
    rate = {"value": 0.8, "low": 0.7, "high": 0.9}
    rates = dict.fromkeys(["sensitivity", "specificity", "precision"], rate)
    baseline = {"balanced_accuracy": rate, "difference": rate}
    driving = [{"gene": gene, "direction": "up", "weight": rng.random()} for gene in genes[:25]]
    result = TrainingResult(
        folds=5,
        metrics=dict.fromkeys(Metrics.model_fields, rate),
        per_class=dict.fromkeys(names, rates | {"samples": samples // classes}),
        confusion_matrix={"classes": names, "counts": counts.tolist()},
        baselines=dict.fromkeys(["majority_class", "linear_svm"], baseline),
        predictions=predictions,
        possible_label_errors=predictions[::10],
        duplicates=[ids[: samples // 2], *([sample, sample] for sample in ids[::4])],
        driving_genes=dict.fromkeys(names, driving),
        search={"particles": 9, "fitness": np.sort(rng.random(1000)), "parameters": {"C": 1}},
    )
    sizes = dict.fromkeys(names, samples // classes)
    return SimpleNamespace(
        classes=names,
        options=TrainOptions(),
        dataset=DatasetSummary(samples=samples, genes=20_000, classes=sizes, notes=[]),
        grouped=False,
        source={},
        checksum="0" * 64,
        versions={"lgpsvm": "1"},
        normalisation="normalised",
        result=result,
        overview=SimpleNamespace(
            samples=ids,
            labels=[names[k] for k in truth],
            scores=rng.normal(size=(samples, 2)) + rng.normal(0, 3, (classes, 2))[truth],
            explained=[0.2, 0.1],
            genes=genes,
            heat=rng.normal(size=(len(genes), samples)),
        ),
    )


@pytest.mark.parametrize(("classes", "has_probabilities"), [(7, True), (200, False)])
def test_the_largest_cohort_gives_a_small_report_with_every_sample(classes, has_probabilities):
    html = render_report(made_up_model(12_000, classes))
    assert len(html.encode()) < 3_000_000

    ending, text = re.search(r'"predictions.csv(.gz)?" href="[^,]+,([^"]+)', html).groups()
    content = base64.b64decode(text)
    header, *rows = (gzip.decompress(content) if ending else content).splitlines()
    assert len(rows) == 12_000
    assert (b"probability" in header) == has_probabilities
    assert ("without probabilities" in html) != has_probabilities

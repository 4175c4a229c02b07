"""Made-up models and results, for sizes and cases that would take too long to train."""

import html
import re
from dataclasses import replace

import numpy as np

from lgpsvm.card import ModelCard, Overview
from lgpsvm.options import TrainOptions
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import Evaluation, Metrics, TrainingResult
from lgpsvm.results.prediction import Prediction


def words(page, element_id):
    """The text of an element that holds no other of its own kind."""
    inner = re.search(rf'<(\w+) [^>]*id="{element_id}"[^>]*>(.*?)</\1>', page, re.DOTALL)[2]
    inner = re.sub("</?(bdi|b|code)>", "", inner)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", inner)).split())


def estimate(low, high):
    return {"value": (low + high) / 2, "low": low, "high": high}


def metrics(low=0.8, high=0.9):
    return dict.fromkeys(Metrics.model_fields, estimate(low, high))


def changed(record, **fields):
    return type(record)(**dict(record) | fields)


def with_result(model, **fields):
    return replace(model, result=changed(model.result, **fields))


def card(samples=60, classes=3, genes=40, prefix="", **fields):
    """`prefix` starts the name of every class, gene and sample."""
    rng = np.random.default_rng(0)
    names = [f"{prefix}type {k}" for k in range(classes)]
    ids = [f"{prefix}TCGA-{rng.integers(10**12)}-01A" for _ in range(samples)]
    gene_ids = [f"{prefix}{200000 + k}_at" for k in range(max(classes, genes))]
    truth = np.arange(samples) % classes
    odds = np.exp(rng.normal(0, 2, (samples, classes)) + 5 * np.eye(classes)[truth])
    counts = np.zeros((classes, classes), int)
    np.add.at(counts, (truth, odds.argmax(axis=1)), 1)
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
    rates = dict.fromkeys(["sensitivity", "specificity", "precision", "auc"], estimate(0.7, 0.9))
    baseline = {"balanced_accuracy": estimate(0.7, 0.9), "difference": estimate(-0.1, 0.2)}
    driving = [{"gene": gene, "direction": "up", "weight": rng.random()} for gene in gene_ids[:20]]
    sizes = dict(zip(names, np.bincount(truth).tolist(), strict=True))
    result = TrainingResult(
        folds=5,
        metrics=metrics(),
        per_class={name: rates | {"samples": size} for name, size in sizes.items()},
        confusion_matrix={"classes": names, "counts": counts.tolist()},
        baselines=dict.fromkeys(
            ["majority_class", "linear_svm", "shrunken_centroids", "logistic_regression"], baseline
        ),
        predictions=predictions,
        duplicates=[],
        driving_genes=dict.fromkeys(names, driving),
        search={"particles": 9, "fitness": np.sort(rng.random(20)), "parameters": {"C": 1}},
    )
    shown = gene_ids[: max(classes, 40)]
    overview = Overview(
        samples=ids,
        labels=[names[k] for k in truth],
        scores=rng.normal(size=(samples, 2)) + rng.normal(0, 3, (classes, 2))[truth],
        explained=np.array([0.2, 0.1]),
        genes=shown,
        heat=rng.normal(size=(len(shown), samples)),
    )
    made = ModelCard(
        normalisation="normalised",
        genes=gene_ids,
        classes=names,
        options=TrainOptions(),
        dataset=DatasetSummary(samples=samples, genes=len(gene_ids), classes=sizes, notes=[]),
        grouped=True,
        source={},
        checksum="0" * 64,
        versions={"lgpsvm": "2.0.0"},
        result=result,
        overview=overview,
        gene_weights=rng.normal(size=(classes, len(gene_ids))),
    )
    return replace(made, **fields)


def batches(model, **fields):
    row = {"balanced_accuracy": estimate(0.7, 0.95), "left_out": estimate(0.6, 0.9)}
    rows = {
        f"{model.classes[0]} site {site}": row
        | {"classes": {name: 4 + site * k for k, name in enumerate(model.classes)}}
        for site in range(3)
    }
    return {
        "rows": rows,
        "batch_alone": 0.58,
        "adjusted": True,
        "unadjusted": estimate(0.9, 1),
        "confounded_classes": [],
        "new_lab": estimate(0.55, 0.85),
    } | fields


def with_everything(model):
    """With batches, a panel, gene symbols and all else that only some models have."""
    held_out = model.result.predictions
    model = with_result(
        model,
        batches=batches(model),
        withheld=2,
        accuracy_when_called=estimate(0.85, 0.95),
        permutation_test={
            "permutations": 999,
            "p_value": 0.001,
            "observed": 0.93,
            "null_mean": 0.5,
            "null_95": 0.61,
            "scheme": "Labels were shuffled within each batch.",
        },
        panel={
            "genes": {gene: 1 - k % 5 / 5 for k, gene in enumerate(model.genes)},
            "accuracy_by_size": {2: 0.61, 5: 0.74, 10: 0.8, 20: 0.84, 40: 0.85},
        },
        odd_samples=[{"sample": held_out[1].sample, "reason": "Its values look unlogged."}],
        possible_label_errors=held_out[::10],
        duplicates=[[each.sample for each in held_out[:2]]],
    )
    symbols = {gene: f"SYM{k}" for k, gene in enumerate(model.genes)}
    return replace(model, symbols=symbols, options=TrainOptions(max_genes=40, permutations=999))


def evaluation(model, **fields):
    """The model's held-out samples, as if they were another cohort."""
    shared = ("metrics", "per_class", "confusion_matrix", "predictions")
    found = {name: getattr(model.result, name) for name in shared}
    found |= {"dataset": model.dataset, "chance": 1 / len(model.classes), "withheld": 0}
    return Evaluation(**found | fields)


def comparison(model, lead=(-0.05, 0.1)):
    first, second = model.classes[:2]
    differing = {"true_class": first, "top_class": first, "other_top_class": second}
    return {
        "other": "0123456789ab",
        "other_name": "the other",
        "samples": model.dataset.samples,
        "metrics": metrics(),
        "other_metrics": metrics(0.7, 0.85),
        "other_withheld": 3,
        "difference": estimate(*lead),
        "only_this_right": 2,
        "only_other_right": 0,
        "disagreements": [differing | {"sample": p.sample} for p in model.result.predictions[:2]],
    }


def calls(model, withheld=()):
    """An explained call for each held-out sample. `withheld` gives the rows that get no label."""
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 1, (20, len(model.classes)))
    made = []
    for row, held_out in enumerate(model.result.predictions):
        genes = [
            {
                "gene": gene,
                "symbol": None,
                "weight": 1 / (k + 1) if k < 10 else -1 / k,
                "value": rng.normal(),
                "ranges": {n: (c - 1, c + 1) for n, c in zip(model.classes, middle, strict=True)},
            }
            for k, (gene, middle) in enumerate(zip(model.genes, centres, strict=False))
        ]
        meaning = "How far the sample lies from the nearest class, against held-out samples. " * 2
        check = {"meaning": meaning, "value": 1.25, "low": None, "high": 2.5, "passed": True}
        checks = [check | {"name": name} for name in ("sent", "zeros", "shape", "odds", "novelty")]
        if row in withheld:
            checks[-1] |= {"value": 3.75, "passed": False}
        chances = held_out.probabilities
        made.append(
            Prediction(
                sample=held_out.sample,
                label=None if row in withheld else held_out.top_class,
                top_class=held_out.top_class,
                probabilities=chances,
                gene_coverage=1,
                novelty=1.25,
                novelty_percentile=62,
                reasons=["It is unlike any training class. " * 13] if row in withheld else [],
                explanation={
                    "runner_up": sorted(chances, key=chances.get)[-2],
                    "genes_for": genes[:10],
                    "genes_against": genes[10:],
                    "checks": checks,
                },
            )
        )
    return made

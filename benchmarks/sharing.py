"""The shareable form on the panel: does it call as the full model does, and what does it reveal?

In each of five folds a model is trained, shared, saved and loaded. Each score below is worked out
from the loaded model, for the training samples and for the held-out ones. Its AUC is the chance
that a training sample scores above a held-out one of its class, so 0.5 means that it tells nothing.

- Rebuilt: a profile's correlation with its best fit from every per-gene array, both less the mean.
- Margin: the log odds of the sample's true class.
- Distance: how near the sample is to its class's stored mean.
- Tracing: whether the stored mean differs from other samples of the cohort as the sample does
  (Homer et al. 2008). It needs such samples, and here it gets the other held-out ones.
"""

import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold

import lgpsvm
from benchmarks import cohorts
from benchmarks.robustness import TISSUES
from lgpsvm.bundle import schema
from lgpsvm.predict.calibration import in_favour

SCORES = ("Rebuilt", "Margin", "Distance", "Tracing")


def per_gene_rows(node, n_genes):
    """Every row of numbers that a stored model has for its genes."""
    if isinstance(node, dict):
        return [row for child in node.values() for row in per_gene_rows(child, n_genes)]
    if isinstance(node, np.ndarray) and node.shape[-1] == n_genes:
        return list(node.reshape(-1, n_genes))
    return []


def rebuilt(model, profiles):
    """The fit is given the profile itself, so nobody with only the file can do better."""
    projection = model.classifier.pipeline.projection
    document = schema.to_document(model) | {"shared_form": None}
    rows = np.array(per_gene_rows(document, len(model.genes)), float)
    # Loadings are of scaled genes, so they are tried as directions of the values too.
    unscaled = projection.loadings / np.where(projection.scale > 0, projection.scale, np.inf)
    rows = np.vstack([rows, unscaled])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300
    sizes, axes = np.linalg.eigh(rows @ rows.T)
    kept = sizes > 1e-10
    own = profiles - projection.centre
    fitted = own @ rows.T @ (axes[:, kept] / np.sqrt(sizes[kept]))
    return np.linalg.norm(fitted, axis=1) / np.linalg.norm(own, axis=1)


def scores(model, dataset, classes, test):
    """Each of `SCORES`, for every sample."""
    columns = {gene: column for column, gene in enumerate(dataset.genes)}
    values = dataset.values[:, [columns[gene] for gene in model.genes]].astype(float)
    pipeline, centroids = model.classifier.pipeline, model.classifier.centroids
    sent = pipeline.embed(pipeline.normaliser.apply(values))
    favour = in_favour(pipeline.decide(sent.scores, sent.norms) - pipeline.calibration.offsets)
    ranks = np.nan_to_num(centroids.ranker.apply(values))
    variance = centroids.within + np.median(centroids.within) / 10
    # Each sample is compared with the held-out ones, less itself or another of its class.
    left_out = test[(classes[:, None] == classes[test]).argmax(axis=1)]
    left_out[test] = test
    others = (ranks[test].sum(axis=0) - ranks[left_out]) / (len(test) - 1)
    residuals = ranks - centroids.means[classes]
    return (
        rebuilt(model, np.nan_to_num(sent.values)),
        favour[np.arange(len(classes)), classes].min(axis=1),
        -(residuals**2 / variance).sum(axis=1),
        ((ranks - others) * (centroids.ranker.profile - others) / variance).sum(axis=1),
    )


def auc(folds, classes):
    """`folds` holds each fold's scores, training rows and test rows."""
    wins = []
    for score, train, test in folds:
        alike = classes[train, None] == classes[test]
        wins.append((np.sign(score[train, None] - score[test])[alike] + 1) / 2)
    return np.concatenate(wins).mean()


def withheld(model, dataset):
    try:
        return np.mean([call.label is None for call in model.predict(dataset)])
    except lgpsvm.DataError:
        return 1.0


def measure(dataset, path):
    """For each form of the model: its figures on one cohort. Also whether each call agrees."""
    classes, rng = np.unique(dataset.labels, return_inverse=True)[1], np.random.default_rng(0)
    with warnings.catch_warnings(action="ignore"):  # classes of three samples make sklearn warn
        folds = list(StratifiedKFold(5, shuffle=True, random_state=1).split(classes, classes))
    calls, scored, unsafe = defaultdict(list), defaultdict(list), defaultdict(list)
    for train, test in folds:
        full, new = lgpsvm.train(dataset.take(train), validation="none"), dataset.take(test)
        full.shareable().save(path)
        few = np.where(rng.random(new.values.shape[1]) < 10 / len(new.genes), new.values, np.nan)
        bad = [new.changed(values=each) for each in (rng.permuted(new.values, axis=1), few)]
        for form, model in (("Full", full), ("Shareable", lgpsvm.load_model(path))):
            calls[form] += model.predict(new)
            scored[form].append([(s, train, test) for s in scores(model, dataset, classes, test)])
            unsafe[form].append([withheld(model, each) for each in bad])
    truth = [dataset.labels[row] for _, test in folds for row in test]
    figures = {}
    for form, own in calls.items():
        by_score = list(zip(*scored[form], strict=True))
        figures[form] = {
            "Balanced accuracy": balanced_accuracy_score(truth, [c.top_class for c in own]),
            "Withheld": np.mean([call.label is None for call in own]),
            "Withheld, shuffled": np.mean(unsafe[form], axis=0)[0],
            "Withheld, 10 genes": np.mean(unsafe[form], axis=0)[1],
            "r, training": np.mean([score[train].mean() for score, train, _ in by_score[0]]),
            "r, held out": np.mean([score[test].mean() for score, _, test in by_score[0]]),
            "Best r, training": max(score[train].max() for score, train, _ in by_score[0]),
            "Best r, held out": max(score[test].max() for score, _, test in by_score[0]),
        } | {
            f"AUC, {name}": auc(each, classes) for name, each in zip(SCORES, by_score, strict=True)
        }
    pairs = list(zip(*calls.values(), strict=True))
    return figures, [(a.top_class == b.top_class, bool(a.label and b.label)) for a, b in pairs]


def other_tissues():
    """The share of samples that each form withholds, over pairs of cohorts with common genes."""
    datasets = [(tissue, cohorts.read(name)) for tissue in TISSUES for name in TISSUES[tissue]]
    shares = []
    for one, first in datasets:
        full, genes = lgpsvm.train(first, validation="none"), set(first.genes)
        shares += [
            [withheld(model, second) for model in (full, full.shareable())]
            for other, second in datasets
            if one != other and len(genes.intersection(second.genes)) >= 100
        ]
    return np.mean(shares, axis=0)


def main():
    cohorts.parser(__doc__).parse_args()
    shown = ["r, training", "r, held out", *(f"AUC, {name}" for name in SCORES)]
    cohorts.header("Cohort", "Agreement", *shown)
    found, pairs = [], []
    with tempfile.TemporaryDirectory() as folder:
        for name in cohorts.panel():
            figures, own = measure(cohorts.read(name), Path(folder) / "shareable.joblib")
            found.append(figures)
            pairs += own
            cells = (f"{figures['Shareable'][key]:.2f}" for key in shown)
            cohorts.row(name, f"{np.mean(own, axis=0)[0]:.1%}", *cells)
    agrees, called = np.transpose(pairs)
    print(
        f"\nThe top classes agree on {agrees.mean():.1%} of {len(agrees):,} held-out samples, and "
        f"on {agrees[called].mean():.1%} of the {called.sum():,} that both forms call.\n"
    )
    cohorts.header("Mean over cohorts", *found[0])
    for key in found[0]["Full"]:
        cohorts.row(
            key, *(f"{np.mean([each[form][key] for each in found]):.3f}" for form in found[0])
        )
    cohorts.row("Withheld, another tissue", *(f"{share:.3f}" for share in other_tissues()))


if __name__ == "__main__":
    main()

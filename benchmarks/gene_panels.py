"""Models of 20 and 50 genes beside four ways of choosing genes by hand, and beside the full model.

Every method chooses its genes within each fold of RepeatedStratifiedKFold(5, 3, random_state=1),
and is sent those genes alone. The peers take some 10 minutes; `--cache` keeps their predictions.
`--part time` needs a quiet machine.
"""

import time
import warnings
from pathlib import Path

import joblib
import numpy as np
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.multiclass import OneVsRestClassifier

import lgpsvm
from benchmarks import cohorts
from benchmarks.peers import log, searched

SIZES, REPEATS = (20, 50), 3


def logistic(**settings):
    return LogisticRegression(class_weight="balanced", max_iter=500, **settings)


def top_k(values, classes, size):
    return np.argsort(-np.nan_to_num(f_classif(values, classes)[0]))[:size]


def shrunken_centroids(values, classes, size):
    """The genes that survive the most shrinkage."""
    counts = np.bincount(classes)
    means = np.eye(len(counts))[classes].T @ values / counts[:, None]
    spread = (values - means[classes]).std(axis=0)
    errors = np.sqrt(1 / counts - 1 / len(classes))[:, None] * (spread + np.median(spread))
    return np.argsort(-np.abs(means / errors).max(axis=0))[:size]


def lasso(values, classes, size):
    """The strongest penalty that leaves enough genes, among the 2,000 best by F test."""
    genes = top_k(values, classes, 2000)
    for strength in np.logspace(-2, 3, 16):
        one = logistic(l1_ratio=1, solver="liblinear", C=strength, random_state=0)
        fitted = OneVsRestClassifier(one).fit(values[:, genes], classes)
        weights = sum(np.abs(each.coef_[0]) for each in fitted.estimators_)
        if np.count_nonzero(weights) >= size:
            break
    return genes[np.argsort(-weights, kind="stable")[:size]]


def elimination(values, classes, size):
    """Halves the genes by their weights. The rotation changes only the speed of an L2 model."""
    genes = np.arange(values.shape[1])
    while len(genes) > size:
        left, lengths, rotation = np.linalg.svd(values[:, genes], full_matrices=False)
        weights = logistic().fit(left * lengths, classes).coef_ @ rotation
        genes = genes[np.argsort(-(weights**2).sum(axis=0))[: max(size, len(genes) // 2)]]
    return genes


PEERS = {
    "recursive elimination": elimination,
    "L1 logistic": lasso,
    "shrunken centroids": shrunken_centroids,
    "top-k": top_k,
}


def folds(classes):
    splitter = RepeatedStratifiedKFold(n_splits=5, n_repeats=REPEATS, random_state=1)
    with warnings.catch_warnings(action="ignore"):  # classes of three samples make sklearn warn
        return list(splitter.split(classes, classes))


def peer_calls(name, logged, classes, size):
    """Genes are centred and share one scale. A tuned L2 logistic model calls from those chosen."""
    calls = np.zeros((REPEATS, len(classes)), int)
    with warnings.catch_warnings(action="ignore"):
        for number, (train, test) in enumerate(folds(classes)):
            values = logged - logged[train].mean(axis=0)
            values /= values[train].std()
            panel = values[:, PEERS[name](values[train], classes[train], size)]
            tuned = searched(logistic(), {"C": [0.01, 0.1, 1, 10]})
            calls[number // 5, test] = tuned.fit(panel[train], classes[train]).predict(panel[test])
    return calls


def only(dataset, genes):
    place = {gene: column for column, gene in enumerate(dataset.genes)}
    values = dataset.values[:, [place[gene] for gene in genes]]
    return lgpsvm.Dataset(values, dataset.samples, genes, dataset.labels)


def own_calls(dataset, classes, size):
    calls, names = np.zeros((REPEATS, len(classes)), int), sorted(set(dataset.labels))
    for number, (train, test) in enumerate(folds(classes)):
        model = lgpsvm.train(dataset.take(train), max_genes=size, validation="none", seed=0)
        predictions = model.predict(only(dataset.take(test), model.genes))
        calls[number // 5, test] = [names.index(each.top_class) for each in predictions]
    return calls


def accuracy(cache):
    remembered = joblib.Memory(cache, verbose=0).cache(peer_calls)
    scales = {row["name"]: row["value_scale"] for row in cohorts.index()}
    heads = [f"{method}, {size}" for size in SIZES for method in ("lgpsvm", *PEERS)]
    print("| Cohort |", " | ".join(heads), "| lgpsvm, all |\n|---" + "|--:" * len(heads) + "|--:|")
    rows = []
    for name in cohorts.panel():
        dataset = cohorts.read(name)
        classes = np.unique(dataset.labels, return_inverse=True)[1]
        logged, calls = log(dataset.values, scales[name]), []
        for size in SIZES:
            calls.append(own_calls(dataset, classes, size))
            calls += [remembered(peer, logged, classes, size) for peer in PEERS]
        calls.append(own_calls(dataset, classes, None))
        rows.append([[100 * balanced_accuracy_score(classes, c) for c in each] for each in calls])
        print(f"| {name} |", " | ".join(f"{x:.1f}" for x in np.mean(rows[-1], 1)), "|", flush=True)
    by_repeat = np.mean(rows, axis=0)
    print("| Mean |", " | ".join(f"{x:.1f}" for x in by_repeat.mean(axis=1)), "|")
    print("| First repeat alone |", " | ".join(f"{x:.1f}" for x in by_repeat[:, 0]), "|\n")
    for size, means in zip(SIZES, by_repeat[:-1].mean(axis=1).reshape(len(SIZES), -1), strict=True):
        print(f"{size} genes: {means[0] - means[1:].max():+.1f} points against the best peer")


def shuffled():
    """A panel's own estimate where there is nothing to find."""
    rng, excess = np.random.default_rng(0), []
    for name in cohorts.panel():
        dataset = cohorts.read(name)
        for _ in range(2):
            labels = rng.permutation(dataset.labels).tolist()
            result = lgpsvm.train(dataset.changed(labels=labels), max_genes=20, seed=0).result
            excess.append(result.metrics.balanced_accuracy.value - 1 / len(set(labels)))
    print(f"On shuffled labels, 20 genes: {np.mean(excess):+.3f} from chance in {len(excess)} runs")


def job_time():
    ratios = {}
    for name in cohorts.panel():
        dataset, seconds = cohorts.read(name), {}
        for size in (None, 50) * 2:  # the first of each warms up
            start = time.perf_counter()
            lgpsvm.train(dataset, max_genes=size, seed=0)
            seconds[size] = time.perf_counter() - start
        ratios[name] = seconds[50] / seconds[None]
    slowest = max(ratios, key=ratios.get)
    print(
        f"A 50-gene job takes {np.median(list(ratios.values())):.2f} times a default one "
        f"(median), and at most {ratios[slowest]:.2f} ({slowest})"
    )


def main():
    arguments = cohorts.parser(__doc__)
    arguments.add_argument("--cache", type=Path, help="folder that keeps the peers' predictions")
    arguments.add_argument("--part", choices=["accuracy", "shuffled", "time"], default="accuracy")
    given = arguments.parse_args()
    {"accuracy": lambda: accuracy(given.cache), "shuffled": shuffled, "time": job_time}[
        given.part
    ]()


if __name__ == "__main__":
    main()

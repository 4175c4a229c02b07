"""Balanced accuracy and calibration within one cohort: the default recipe beside six peers.

Every method gets the same folds, and its predictions are pooled within each repeat. The panel,
which the default was designed on, has RepeatedStratifiedKFold(5, 3, random_state=1). The unseen
cohorts have the first of those repeats. The peers take about half an hour; `--cache` keeps theirs.
"""

import warnings
from pathlib import Path

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold

import lgpsvm
from benchmarks import cohorts
from benchmarks.peers import L2, peers

REPEATS = {"data": 3, "unseen": 1}
OURS = {
    "lgpsvm": {},
    "Linear kernel": {"kernel": "linear"},
    "No swarm": {"particles": 1, "iterations": 1},
}


def out_of_fold(estimator, values, classes, repeats):
    """Probabilities as (repeat, sample, class); one-hot for a method that has none."""
    n_classes = classes.max() + 1
    answers = np.zeros((repeats, len(classes), n_classes))
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=1)
    with warnings.catch_warnings(action="ignore"):  # classes of three samples make sklearn warn
        for number, (train, test) in enumerate(folds.split(values, classes)):
            fitted = clone(estimator).fit(values[train], classes[train])
            if hasattr(fitted, "predict_proba"):
                answers[number // 5, test] = fitted.predict_proba(values[test])
            else:
                answers[number // 5, test] = np.eye(n_classes)[fitted.predict(values[test])]
    return answers


def balanced_accuracy(answers, classes):
    return 100 * np.mean([balanced_accuracy_score(classes, each.argmax(1)) for each in answers])


def calibration(runs, bins=10):
    """Top-class calibration error and Brier score, pooled; each cohort's classes weigh the same."""
    confidence, correct, brier, weight = [], [], [], []
    for answers, classes in runs:
        counts = np.bincount(classes)
        for each in answers:
            confidence += [each.max(1)]
            correct += [each.argmax(1) == classes]
            brier += [((each - np.eye(len(counts))[classes]) ** 2).sum(1)]
            weight += [len(classes) / len(counts) / counts[classes]]
    confidence, correct, brier, weight = map(np.concatenate, (confidence, correct, brier, weight))
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    error = np.abs(np.bincount(bin_of, weight * (confidence - correct))).sum() / weight.sum()
    return error, np.average(brier, weights=weight)


def main():
    arguments = cohorts.parser(__doc__)
    arguments.add_argument("--cache", type=Path, help="folder that keeps the peers' predictions")
    arguments.add_argument("--part", choices=REPEATS, action="append")
    given = arguments.parse_args()
    remembered = joblib.Memory(given.cache, verbose=0).cache(out_of_fold)
    for part in given.part or REPEATS:
        compare(part, remembered)


def compare(part, remembered):
    scales = {row["name"]: row["value_scale"] for row in cohorts.index(part)}
    runs, repeats = {}, REPEATS[part]
    for name in cohorts.panel() if part == "data" else scales:
        values, classes = cohorts.load(name, part)
        answers = {
            method: out_of_fold(
                lgpsvm.LGPClassifier(random_state=0, **own), values, classes, repeats
            )
            for method, own in OURS.items()
        }
        for method, peer in peers(scales[name], values.shape[1]).items():
            answers[method] = remembered(peer, values, classes, repeats)
        if not runs:
            print("| Cohort |", " | ".join(answers), "|\n|---" + "|--:" * len(answers) + "|")
        for method, each in answers.items():
            runs.setdefault(method, []).append((each, classes))
        row = [balanced_accuracy(each, classes) for each in answers.values()]
        cells = [f"**{x:.1f}**" if x == max(row) else f"{x:.1f}" for x in row]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    means = [np.mean([balanced_accuracy(*run) for run in each]) for each in runs.values()]
    print("| Mean |", " | ".join(f"{mean:.1f}" for mean in means), "|")
    print(f"\nMargin over the best peer: {means[0] - max(means[len(OURS) :]):.2f} points\n")
    print("| Method | Calibration error | Brier score |\n|---|--:|--:|")
    for method in ("lgpsvm", L2):
        error, brier = calibration(runs[method])
        print(f"| {method} | {error:.3f} | {brier:.3f} |")


if __name__ == "__main__":
    main()

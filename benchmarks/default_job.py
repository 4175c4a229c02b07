"""A default job beside an expert's own script, both from arrays in memory on the same cores.

The script centres the genes, computes one single-precision Gram matrix, and runs a nested 5 x 5
search of a precomputed SVC over four values of C, then the final fit. It has no gene weights,
probabilities, intervals, baselines or checks. It is timed as scikit-learn's GridSearchCV and as a
bare loop, each on one thread and on all, and the fastest counts.
"""

import os
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import geometric_mean

import numpy as np
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

import lgpsvm
from benchmarks import cohorts
from benchmarks.peers import log

COSTS = [0.1, 1, 10, 100]
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def machine(cost=1.0):
    return SVC(kernel="precomputed", C=cost, class_weight="balanced")


def by_grid_search(gram, classes):
    return GridSearchCV(machine(), {"C": COSTS}, scoring="balanced_accuracy", cv=FOLDS).fit(
        gram, classes
    )


def by_loop(gram, classes):
    scores, weights = np.zeros(len(COSTS)), 1 / np.bincount(classes)[classes]
    for train, test in FOLDS.split(classes, classes):
        own, others = (
            gram[np.ix_(train, train)].astype(float),
            gram[np.ix_(test, train)].astype(float),
        )
        for place, cost in enumerate(COSTS):
            right = machine(cost).fit(own, classes[train]).predict(others) == classes[test]
            scores[place] += weights[test] @ right
    return machine(COSTS[scores.argmax()]).fit(gram, classes)


def script(values, classes, search, threads):
    centred = values.astype(np.float32)
    centred -= centred.mean(axis=0)
    gram = centred @ centred.T
    gram /= gram.diagonal().mean()

    def fold(split):
        train, test = split
        with config_context(assume_finite=True, skip_parameter_validation=True):
            fitted = search(gram[np.ix_(train, train)], classes[train])
            return fitted.predict(gram[np.ix_(test, train)]) if len(test) else fitted

    everything = np.arange(len(classes)), np.arange(0)
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(fold, [everything, *FOLDS.split(classes, classes)]))


def seconds(work, repeats):
    """The quickest of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(name, dataset, logged, repeats):
    """Prints a row, and returns our speed-up over each form of the script."""
    classes = np.unique(dataset.labels, return_inverse=True)[1]
    ours = seconds(partial(lgpsvm.train, dataset), repeats)
    theirs = [
        min(
            seconds(partial(script, logged, classes, search, n), repeats)
            for n in (1, os.cpu_count())
        )
        for search in (by_grid_search, by_loop)
    ]
    shape = "{:,} x {:,}".format(*dataset.values.shape)
    cohorts.row(name, shape, *(f"{each:.3f}" for each in (ours, *theirs)))
    return np.array(theirs) / ours


def main():
    cohorts.parser(__doc__).parse_args()
    warnings.simplefilter("ignore")  # classes of under five samples
    scales = {row["name"]: row["value_scale"] for row in cohorts.index()}
    lgpsvm.train(lgpsvm.read_dataset(lgpsvm.example_path()))
    cohorts.header("Cohort", "Shape", "lgpsvm (s)", "GridSearchCV (s)", "Bare loop (s)")
    ratios = []
    for name in cohorts.panel():
        dataset = cohorts.read(name)
        ratios.append(compare(name, dataset, log(dataset.values, scales[name]), repeats=3))
    large = cohorts.simulated(2000, 20_000, 5)
    at_scale = compare("Simulated", large, large.values, repeats=1)
    cohorts.header("Speed-up", "GridSearchCV", "Bare loop")
    cohorts.row(
        "Panel, geometric mean", *(f"{geometric_mean(x):.2f}" for x in np.transpose(ratios))
    )
    cohorts.row("Panel, least", *(f"{x:.2f}" for x in np.min(ratios, axis=0)))
    cohorts.row("2,000 x 20,000", *(f"{x:.2f}" for x in at_scale))


if __name__ == "__main__":
    main()

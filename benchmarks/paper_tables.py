"""Tables 6-8 of Segera et al. (2019) over many splits: recipe paper, four kernels, four cohorts.

Each published figure is one split. Ours are the mean and range over stratified splits with the
paper's test sizes; all kernels get the same splits. Lung and St. Jude are not the paper's versions:
it has 203 x 3,312 and 215 x 12,558 in seven classes, we 203 x 1,543 and 248 x 2,526 in six.
"""

import numpy as np
from scipy import stats
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split

import lgpsvm
from benchmarks import cohorts

# Each cohort's number of test samples.
COHORTS = {
    "colon_alon": 17,
    "lung_bhattacharjee_1543": 58,
    "aml_all_golub": 17,
    "stjude_yeoh_2526": 60,
}
KERNELS = ["linear", "polynomial", "gaussian", "lgp"]

# The paper's tables, kernels x cohorts.
ACCURACY = [
    [0.7647, 0.9596, 0.9412, 0.9422],
    [0.8235, 0.9592, 0.8235, 0.9395],
    [0.8235, 0.9608, 0.9412, 0.9572],
    [0.8824, 0.9729, 0.9412, 0.9603],
]
F_SCORE = [
    [0.7572, 0.9246, 0.9328, 0.7870],
    [0.8211, 0.7524, 0.7733, 0.6831],
    [0.8211, 0.9306, 0.9377, 0.8477],
    [0.8712, 0.9586, 0.9377, 0.8989],
]
G_MEAN = [
    [0.7676, 0.9791, 0.9412, 0.9557],
    [0.8235, 0.7524, 0.8235, 0.9512],
    [0.8235, 0.9792, 0.9412, 0.9661],
    [0.8824, 0.9861, 0.9412, 0.9709],
]
# The paper's multiclass accuracies look like the second kind, so both stand beside Table 6.
PUBLISHED = {
    "Accuracy (Table 6)": ACCURACY,
    "One-vs-rest accuracy, weighted by class share (Table 6)": ACCURACY,
    "F-score (Table 7)": F_SCORE,
    "G-mean (Table 8)": G_MEAN,
}


def split(name, classes, seed):
    rows = np.arange(len(classes))
    return train_test_split(rows, test_size=COHORTS[name], stratify=classes, random_state=seed)


def metrics(true, predicted):
    """In the order of PUBLISHED."""
    confusion = confusion_matrix(true, predicted)
    right, actual, called = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    one_vs_rest = 1 - (actual + called - 2 * right) / len(true)
    return [
        right.sum() / len(true),
        np.average(one_vs_rest, weights=actual),
        np.mean(2 * right / (actual + called)),
        np.prod(right / actual) ** (1 / len(actual)),
    ]


def measure(name, splits):
    """Metrics x kernels x splits, and the ratio of test to training samples."""
    values, classes = cohorts.load(name)
    results = np.empty((len(PUBLISHED), len(KERNELS), splits))
    for seed in range(splits):
        train, test = split(name, classes, seed)
        for index, kernel in enumerate(KERNELS):
            classifier = lgpsvm.LGPClassifier(recipe="paper", kernel=kernel, random_state=seed)
            predicted = classifier.fit(values[train], classes[train]).predict(values[test])
            results[:, index, seed] = metrics(classes[test], predicted)
    return results, len(test) / len(train)


def difference(paired, test_ratio):
    """The mean and its 95% interval, widened for the splits' overlap (Nadeau and Bengio, 2003)."""
    mean, n = paired.mean(), len(paired)
    half = stats.t.ppf(0.975, n - 1) * paired.std(ddof=1) * np.sqrt(1 / n + test_ratio)
    return f"{mean:+.3f} ({mean - half:+.3f} to {mean + half:+.3f})"


def print_table(metric, title, measured):
    print(f"### {title}\n\n| Kernel |", " | ".join(COHORTS), "|")
    print("|---" * (len(COHORTS) + 1) + "|")
    for index, kernel in enumerate(KERNELS):
        ours = [results[metric, index] for results, _ in measured]
        cells = [
            f"{each.mean():.3f} ({each.min():.2f}-{each.max():.2f}); paper {published:.4f}"
            for each, published in zip(ours, PUBLISHED[title][index], strict=True)
        ]
        print(f"| {kernel} |", " | ".join(cells), "|")
    for index, kernel in enumerate(KERNELS[:-1]):
        cells = [difference(each[metric, -1] - each[metric, index], r) for each, r in measured]
        print(f"| lgp minus {kernel} |", " | ".join(cells), "|")
    print()


def main():
    arguments = cohorts.parser(__doc__)
    arguments.add_argument("--splits", type=int, default=30, help="at least 2")
    splits = arguments.parse_args().splits
    measured = [measure(name, splits) for name in COHORTS]
    print(f"Mean (range) over {splits} splits; for a difference, mean (95% interval).\n")
    for metric, title in enumerate(PUBLISHED):
        print_table(metric, title, measured)


if __name__ == "__main__":
    main()

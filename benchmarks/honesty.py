"""Whether the reported estimates can be believed: shuffled labels, and known truth."""

import numpy as np
from sklearn import metrics

import lgpsvm
from benchmarks import cohorts

SHUFFLES = 20
SHUFFLED = ("colon_alon", "srbct_khan", "brain5_pomeroy", "sarcoma_nakayama")
FRESH_PER_CLASS = 800


def dataset(values, classes):
    samples, genes = (list(map(str, range(count))) for count in values.shape)
    return lgpsvm.Dataset(values, samples, genes, [f"{c:02}" for c in classes])


def shuffled_labels():
    print("| Cohort | Chance | Shuffled | Every sample twice | Twice, with 5% noise |")
    print("|---|--:|--:|--:|--:|")
    for name in SHUFFLED:
        values, classes = cohorts.load(name)
        rng, scores = np.random.default_rng(0), []
        for seed in range(SHUFFLES):
            labels = rng.permutation(classes)
            noisy = values * rng.lognormal(0, 0.05, values.shape)
            variants = [dataset(values, labels)] + [
                dataset(np.vstack([values, copy]), np.tile(labels, 2)) for copy in (values, noisy)
            ]
            results = [lgpsvm.train(each, seed=seed).result for each in variants]
            scores.append([result.metrics.balanced_accuracy.value for result in results])
        means = " | ".join(f"{mean:.3f}" for mean in np.mean(scores, axis=0))
        print(f"| {name} | {1 / (classes.max() + 1):.3f} | {means} |", flush=True)


def population(rng):
    """Class sizes, and a way to draw samples: 2-6 uneven classes, from no signal to a clear one."""
    n_classes, n_genes = rng.choice([2, 2, 3, 4, 6]), 500
    shares = rng.dirichlet(np.full(n_classes, 3))
    sizes = np.maximum(np.round(shares * rng.integers(30, 150)), 4).astype(int)
    markers = rng.random((n_classes, n_genes)) < rng.choice([0.02, 0.1])
    effects = markers * rng.normal(0, rng.uniform(0, 1.2), markers.shape)
    means, factors = rng.normal(7, 2, n_genes) + effects, rng.normal(0, 0.3, (5, n_genes))

    def draw(counts):
        classes = np.repeat(np.arange(n_classes), counts)
        noise = rng.normal(size=(len(classes), 5)) @ factors
        return means[classes] + noise + rng.normal(size=noise.shape), classes

    return sizes, draw


def true_metrics(model, sizes, draw):
    """The shipped model on fresh samples, weighted to the cohort's class shares."""
    values, classes = draw(FRESH_PER_CLASS)
    calls, weight = model.pipeline.classify(values).classes, {"sample_weight": sizes[classes]}
    recall = metrics.recall_score(classes, calls, average=None)
    return {
        "balanced_accuracy": recall.mean(),
        "accuracy": metrics.accuracy_score(classes, calls, **weight),
        "f_score": metrics.f1_score(classes, calls, average="macro", **weight),
        "g_mean": recall.prod() ** (1 / len(recall)),
        "mcc": metrics.matthews_corrcoef(classes, calls, **weight),
    }


def interval_coverage(count):
    rows = []
    for seed in range(count):
        sizes, draw = population(np.random.default_rng(seed))
        model = lgpsvm.train(dataset(*draw(sizes)), seed=seed)
        truth = true_metrics(model, sizes, draw)
        rows.append(
            [
                (
                    told.low <= round(truth[name], 12) <= told.high,
                    told.high - told.low,
                    told.value - truth[name],
                )
                for name, told in model.result.metrics
            ]
        )
    print(f"\n| Metric | Covered, of {count} cohorts | Mean width | Mean error |")
    print("|---|--:|--:|--:|")
    for name, (covered, width, error) in zip(truth, np.mean(rows, axis=0), strict=True):
        print(f"| {name} | {covered:.1%} | {width:.3f} | {error:+.3f} |")


if __name__ == "__main__":
    arguments = cohorts.parser(__doc__)
    arguments.add_argument("--cohorts", type=int, default=400, help="how many to simulate")
    interval_coverage(arguments.parse_args().cohorts)
    print()
    shuffled_labels()

"""Whether the reported estimates can be believed: shuffled labels, batches, and known truth."""

import time
from dataclasses import replace

import numpy as np
from scipy.stats import kstest
from sklearn import metrics

import lgpsvm
from benchmarks import cohorts
from benchmarks.cohorts import header, row

SHUFFLED = ("colon_alon", "srbct_khan", "brain5_pomeroy", "sarcoma_nakayama")
FRESH_PER_CLASS = 400


def dataset(values, classes, **fields):
    samples, genes = (list(map(str, range(count))) for count in values.shape)
    named = {name: [f"n{each}" for each in numbers] for name, numbers in fields.items()}
    return lgpsvm.Dataset(values, samples, genes, [f"c{c:02}" for c in classes], **named)


def shuffled_labels(runs=10):
    header("Cohort", "Chance", "Shuffled", "Every sample twice", "Twice, 5% noise", "20 genes")
    for name in SHUFFLED:
        values, classes = cohorts.load(name)
        rng, scores = np.random.default_rng(0), []
        for seed in range(runs):
            labels = rng.permutation(classes)
            noisy = values * rng.lognormal(0, 0.05, values.shape)
            variants = [dataset(values, labels)] + [
                dataset(np.vstack([values, copy]), np.tile(labels, 2)) for copy in (values, noisy)
            ]
            models = [lgpsvm.train(each, seed=seed) for each in variants]
            models.append(lgpsvm.train(variants[0], seed=seed, max_genes=20))
            scores.append([model.result.metrics.balanced_accuracy.value for model in models])
        row(name, *(f"{mean:.3f}" for mean in (1 / (classes.max() + 1), *np.mean(scores, axis=0))))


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
    """The final model on fresh samples, weighted to the cohort's class shares."""
    values, classes = draw(FRESH_PER_CLASS)
    chances = np.array(
        [[*p.probabilities.values()] for p in model.predict(dataset(values, classes))]
    )
    calls, weight = chances.argmax(axis=1), {"sample_weight": sizes[classes]}
    recall = metrics.recall_score(classes, calls, average=None)
    areas = [metrics.roc_auc_score(classes == c, p, **weight) for c, p in enumerate(chances.T)]
    return {
        "balanced_accuracy": recall.mean(),
        "accuracy": metrics.accuracy_score(classes, calls, **weight),
        "f_score": metrics.f1_score(classes, calls, average="macro", **weight),
        "g_mean": recall.prod() ** (1 / len(recall)),
        "mcc": metrics.matthews_corrcoef(classes, calls, **weight),
        "auc": np.mean(areas),
        "auc of one class": areas[0],
    }


def interval_coverage(runs=400):
    rows = []
    for seed in range(runs):
        sizes, draw = population(np.random.default_rng(seed))
        model = lgpsvm.train(dataset(*draw(sizes)), seed=seed)
        truth = true_metrics(model, sizes, draw)
        told = [*dict(model.result.metrics).values(), model.result.per_class["c00"].auc]
        rows.append(
            [
                (each.low <= round(true, 12) <= each.high, each.high - each.low, each.value - true)
                for each, true in zip(told, truth.values(), strict=True)
            ]
        )
    header("Metric", f"Covered, of {runs} cohorts", "Mean width", "Mean error")
    for name, (covered, width, error) in zip(truth, np.mean(rows, axis=0), strict=True):
        row(name, f"{covered:.1%}", f"{width:.3f}", f"{error:+.3f}")


def expression(rng, classes, nuisance, signal):
    """300 genes, all shifted by each sample's patient or batch, and 10 a class by `signal`."""
    shifts = rng.normal(0, 0.8, (nuisance.max() + 1, 300))[nuisance]
    markers = np.arange(300) // 10 == classes[:, None]
    return rng.normal(7, 2, 300) + shifts + signal * markers + rng.normal(size=shifts.shape)


def by_patient(rng, signal=0):
    """Two to four biopsies of each of 30 patients."""
    patients = np.repeat(np.arange(30), rng.integers(2, 5, 30))
    return dataset(expression(rng, patients % 2, patients, signal), patients % 2, groups=patients)


def by_batch(n_batches, n_classes, tilt, signal=0):
    """A share `tilt` of each batch has the batch's own class, and the rest any class."""

    def make(rng):
        batches = np.arange(96) % n_batches
        others = rng.integers(0, n_classes, 96)
        classes = np.where(rng.random(96) < tilt, batches % n_classes, others)
        return dataset(expression(rng, classes, batches, signal), classes, batches=batches)

    return make


NO_SIGNAL = {
    "Repeat biopsies": by_patient,
    "2 batches, each 85% one class": by_batch(2, 2, 0.7),
    "2 batches, each 65% one class": by_batch(2, 2, 0.3),
    "2 batches, each one class": by_batch(2, 2, 1),
    "12 batches, each 85% one class": by_batch(12, 2, 0.7),
    "6 batches, each 80% one of 3 classes": by_batch(6, 3, 0.7),
}
SIGNAL = {
    "Signal, repeat biopsies": lambda rng: by_patient(rng, 2),
    "Signal, 3 balanced batches": by_batch(3, 2, 0, 1),
    "Signal, 24 balanced batches": by_batch(24, 3, 0, 1.5),
    "Signal, 2 batches each 85% one class": by_batch(2, 2, 0.7, 1.5),
}


def patients_and_batches(runs=40):
    header("Cohort", f"Beats chance, of {runs}", "Estimate", "With the column left out")
    for name, make in (NO_SIGNAL | SIGNAL).items():
        made = [make(np.random.default_rng(seed)) for seed in range(runs)]
        results = [lgpsvm.train(each).result for each in made]
        blind = [lgpsvm.train(replace(each, groups=None, batches=None)).result for each in made[:5]]
        claims = sum(result.claim == "better_than_chance" for result in results)
        row(name, claims, mean_score(results), mean_score(blind))


def mean_score(results):
    scores = [result.metrics.balanced_accuracy.value for result in results if result.metrics]
    return f"{np.mean(scores):.3f}" if scores else "none"


def p_values(runs=100):
    values, classes = cohorts.load("colon_alon")
    kinds = {
        "colon_alon, shuffled": (lambda rng: dataset(values, rng.permutation(classes)), None),
        "The same, 20 genes": (lambda rng: dataset(values, rng.permutation(classes)), 20),
        **{name: (NO_SIGNAL[name], None) for name in list(NO_SIGNAL)[:2]},
    }
    header("No signal", f"p at most 0.05, of {runs}", "Mean p", "Uniform, by Kolmogorov-Smirnov")
    for name, (make, genes) in kinds.items():
        rng, options = np.random.default_rng(0), {"permutations": 19, "validation": "none"}
        models = (lgpsvm.train(make(rng), seed=s, max_genes=genes, **options) for s in range(runs))
        found = np.array([model.result.permutation_test.p_value for model in models])
        # With 19 shuffles p is a multiple of 0.05, and the test needs it continuous.
        uniform = kstest(found - rng.random(runs) / 20, "uniform").pvalue
        row(name, (found <= 0.05).sum(), f"{found.mean():.3f}", f"p = {uniform:.2f}")


def permutation_time(runs=1000):
    header("Cohort", "Default job", f"{runs:,} permutations", "Ratio", "Ratio of CPU time")
    for name in ("colon_alon", "aml_all_golub", "srbct_khan", "prostate_singh", "carcinomas_su"):
        data, times = cohorts.read(name), []
        for permutations in (0, 0, 0, 0, runs):
            start = np.array([time.perf_counter(), time.process_time()])
            lgpsvm.train(data, permutations=permutations)
            times.append([time.perf_counter(), time.process_time()] - start)
        usual, long = np.min(times[:-1], axis=0), times[-1]
        row(name, f"{usual[0]:.3f} s", f"{long[0]:.1f} s", *(f"{r:.0f}" for r in long / usual))


PARTS = {
    "coverage": interval_coverage,
    "shuffled": shuffled_labels,
    "batches": patients_and_batches,
    "p-values": p_values,
    "permutation-time": permutation_time,
}

if __name__ == "__main__":
    arguments = cohorts.parser(__doc__)
    arguments.add_argument("--part", choices=PARTS, help="run only this one")
    arguments.add_argument("--runs", type=int, help="how often to repeat each experiment")
    given = arguments.parse_args()
    for part in [PARTS[given.part]] if given.part else PARTS.values():
        part(given.runs) if given.runs else part()

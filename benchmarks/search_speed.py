"""The paper's LGP search, 80 particles x 50 steps x 5 folds, beside scikit-learn's SVC.

The peer moves the same swarm from the same seed. Like us, it stops at a perfect score, tries the
hardest fold first, and drops a particle as soon as it cannot beat its own best. It is handed
each fold's PCA scores as dot products, builds only the kernel with NumPy, and calls
SVC(kernel="precomputed") with scikit-learn's input checks turned off. Both times are wall-clock
and include making the folds.
"""

import time
from functools import partial
from statistics import geometric_mean

import numpy as np
import sklearn
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks import cohorts
from benchmarks.paper_tables import COHORTS, split
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.recipes import Paper
from lgpsvm.fitting.splits import k_folds
from lgpsvm.svm.search import search
from lgpsvm.svm.space import Space
from lgpsvm.svm.swarm import optimise
from lgpsvm.threads import in_parallel

SPACE = Space("lgp")
ITERATIONS = 50


def ours(folds, rng, threads):
    options = {"particles": SPACE.particles, "iterations": ITERATIONS, "threads": threads}
    return search(folds, SPACE, fitness="accuracy", rng=rng, **options)[1]


def polynomial(dots, eta, delta, degree):
    """By multiplication, which is several times faster than `**`."""
    base = eta * dots + delta
    power = base * base
    for _ in range(int(degree) - 2):
        power *= base
    return power


def peer_accuracy(fold, c, beta1, beta2, beta3, gamma, *shape):
    dots, norms, classes, test_classes = fold
    n = len(classes)
    own = polynomial(norms, *shape) / 2
    kernel = polynomial(dots, *shape)
    kernel -= own[:, None]
    kernel -= own[:n]
    kernel *= 2 * beta3 * gamma
    np.exp(kernel.clip(-300, 0, out=kernel), out=kernel)  # exp is slow where it underflows
    kernel *= beta2
    kernel += beta1 * dots
    svc = SVC(kernel="precomputed", C=c).fit(kernel[:n], classes)
    return np.mean(svc.predict(kernel[n:]) == test_classes)


def peer(folds, rng):
    cached = []
    for fold in folds:
        (dots,), (norms,), starts, _ = fold.problem
        classes = np.repeat(np.arange(fold.n_classes), np.diff(starts))
        used = len(classes) + len(fold.test_classes)
        cached.append((dots.T[:used].copy(), norms[:used], classes, fold.test_classes))

    order = []

    def score(positions, to_beat):
        losses = np.zeros((len(positions), len(cached)))
        for row, loss, best in zip(SPACE.table(positions).tolist(), losses, to_beat, strict=True):
            for index in order or range(len(cached)):
                loss[index] = (1 - peer_accuracy(cached[index], *row[:-1])) / len(cached)
                if round(1 - loss.sum(), 12) <= best:
                    break
        order[:] = order or np.argsort(-np.quantile(losses, 0.25, axis=0), kind="stable").tolist()
        return (1 - losses.sum(axis=1)).round(12)

    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        _, history = optimise(
            score, SPACE.dimensions, particles=SPACE.particles, iterations=ITERATIONS, rng=rng
        )
    return history


def timed(method, threads, values, classes, seed):
    """Seconds taken, per-fold PCA included, and the best fitness."""
    started = time.perf_counter()
    rng, rows = np.random.default_rng(seed), np.arange(len(values))
    cohort, steps = Cohort(values, classes, classes.max() + 1, rows, rows, 0 * rows), Paper("lgp")

    def fold(split):
        return steps.search_fold(steps.view(cohort, "none", *split))

    history = method(in_parallel(fold, k_folds(rows, classes, rows, rng), threads), rng)
    return time.perf_counter() - started, history[-1]


def measure(name, splits):
    """The mean seconds and best fitness of the peer, of one thread and of two."""
    values, classes = cohorts.load(name)
    methods = [(peer, 1), (partial(ours, threads=1), 1), (partial(ours, threads=2), 2)]
    runs = []
    for seed in range(splits):
        train, _ = split(name, classes, seed)
        timed(*methods[1], values[train], classes[train], seed)  # loads the compiled code
        runs.append([timed(*method, values[train], classes[train], seed) for method in methods])
    return np.mean(runs, axis=0).T


def main():
    arguments = cohorts.parser(__doc__)
    arguments.add_argument("--splits", type=int, default=2, help="searches for each cohort")
    splits = arguments.parse_args().splits
    print(
        "| Cohort | SVC (s) | lgpsvm (s) | Speed-up | Two threads (s) | Gain from two "
        "| SVC's best fitness | lgpsvm's |\n|---" + "|--:" * 7 + "|"
    )
    ratios = []
    for name in COHORTS:
        with threadpool_limits(1):
            (theirs, one, two), fitness = measure(name, splits)
        ratios.append(theirs / one)
        print(
            f"| {name} | {theirs:.2f} | {one:.3f} | {theirs / one:.0f}x | {two:.3f} "
            f"| {one / two:.2f}x | {fitness[0]:.4f} | {fitness[1]:.4f} |",
            flush=True,
        )
    print(
        f"\nOn one thread: geometric mean {geometric_mean(ratios):.0f}x, least {min(ratios):.0f}x"
    )


if __name__ == "__main__":
    main()

"""Compiles, or loads from numba's cache, everything that training and prediction call."""

import gc
import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np

_VALUES, _CLASSES = np.random.default_rng(0).lognormal(size=(9, 120)), np.arange(9) % 3


def warm_up() -> None:
    """The solver takes half the time, and numba compiles on one core, so it gets a process."""
    command = [sys.executable, "-P", "-m", __name__]
    with nullcontext() if _seems_cached() else subprocess.Popen(command, stdin=subprocess.DEVNULL):
        from lgpsvm.dataset import Dataset
        from lgpsvm.training import train

        _all_but_the_solver()
    names = [str(number) for number in range(120)]
    dataset = Dataset(_VALUES, names[:9], names, labels=list("abc" * 3))
    train(dataset, particles=2, iterations=1, n_jobs=1).predict(dataset)


def _seems_cached() -> bool:
    """A wrong guess costs only time. Asking numba would hold up the compiling by its import."""
    source = Path(__file__).with_name("svm") / "compiled.py"
    indexes = source.parent.glob("__pycache__/compiled.fit-*.nbi")
    is_fresh = any(index.stat().st_mtime > source.stat().st_mtime for index in indexes)
    return is_fresh and "NUMBA_CACHE_DIR" not in os.environ


def _all_but_the_solver() -> None:
    import scipy.optimize  # noqa: F401  (training imports it late)

    from lgpsvm.algebra import dot_products
    from lgpsvm.predict import residuals
    from lgpsvm.predict.calibration import couple
    from lgpsvm.predict.novelty import Novelty
    from lgpsvm.preprocess.normalise import normalise
    from lgpsvm.preprocess.pca import Projection
    from lgpsvm.preprocess.weights import GeneStats
    from lgpsvm.svm import pairs

    ranks, rows, ones = normalise(_VALUES, "ranks"), np.arange(9), np.ones(120)
    GeneStats.of(ranks, rows, _CLASSES, 3)
    residuals.measure(ranks, rows, _CLASSES, ranks, ranks[0])
    scores, norms, _ = Projection(ones, ones, ranks, ones).apply(ranks)
    Novelty.fit(scores, norms, _CLASSES, 3, rows).isolation(scores, norms, _CLASSES)
    dot_products(_VALUES, _VALUES)
    couple(np.ones((9, 3)))
    pairs.winners(np.ones((1, 3, 9)), 3, 9)
    pairs.toward_own(np.ones((1, 3, 9)), 3, _CLASSES)


def _solver() -> None:
    from lgpsvm.svm import compiled
    from lgpsvm.svm.machine import Svm
    from lgpsvm.svm.space import Parameters

    svm, rows = Svm.fit(_VALUES, _CLASSES, 3, Parameters()), _VALUES @ _VALUES.T
    compiled.kernel_matrices(0, svm.parameters.row()[None], rows, rows[0], rows[0])
    compiled.decide(rows, svm.starts, svm.coefficients, svm.biases)


if __name__ == "__main__":
    gc.disable()  # compiling makes millions of objects, and few of them are garbage
    _solver()
    os._exit(0)  # the code is in the cache, and tidying up would only keep the caller waiting

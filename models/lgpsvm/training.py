"""From a dataset to a validated model."""

import platform
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from lgpsvm.dataset import REPEATED_GENES, Dataset
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.drivers import contributions, driving_genes, overview
from lgpsvm.fitting.recipes import Fit
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.model import Model
from lgpsvm.options import TrainOptions
from lgpsvm.predict.novelty import Novelty
from lgpsvm.predict.screen import Screen
from lgpsvm.results.estimates import TrainingResult
from lgpsvm.threads import single_threaded_blas, thread_count
from lgpsvm.trainable import check_trainable
from lgpsvm.validation.nested import fit_and_validate
from lgpsvm.validation.recognition import fingerprints
from lgpsvm.version import __version__

__all__ = ["check_trainable", "train", "warm_up"]


def train(
    dataset: Dataset,
    *,
    n_jobs: int | None = None,
    progress: Callable[[str, float], None] | None = None,
    limits: Limits = DEFAULT_LIMITS,
    **options: Any,
) -> Model:
    """Validates the procedure on held-out samples, and fits the model on all of them.

    `options` are the fields of `TrainOptions`. `progress(stage, fraction)` may raise to stop.
    `n_jobs` is the number of threads, and never changes the result.
    """
    settings, dataset = TrainOptions.checked(**options), dataset.labelled()
    with single_threaded_blas():
        cohort, names = check_trainable(dataset, settings, limits)
        fit, result = fit_and_validate(
            dataset, cohort, names, settings, thread_count(n_jobs), progress
        )
        return _assemble(dataset, cohort, names, settings, fit, result)


def _assemble(
    dataset: Dataset,
    cohort: Cohort,
    names: list[str],
    options: TrainOptions,
    fit: Fit,
    estimates: dict[str, Any],
) -> Model:
    pipeline, kind = fit.pipeline, fit.pipeline.normaliser.kind
    normalised, stats = cohort.normalised(kind), cohort.stats(kind, np.arange(len(cohort.classes)))
    shares = contributions(pipeline, stats)
    influence = shares.sum(axis=0) if shares.any() else np.ones(len(dataset.genes))
    sets, sizes = np.unique(cohort.copies, return_counts=True)
    result = TrainingResult(
        duplicates=[
            [dataset.samples[row] for row in np.flatnonzero(cohort.copies == number)]
            for number in sets[sizes > 1]
        ],
        driving_genes=driving_genes(shares, stats, dataset.genes, names),
        search=fit.search,
        **estimates,
    )
    return Model(
        genes=list(dataset.genes),
        classes=names,
        options=options,
        dataset=dataset.summary(),
        source=dataset.source,
        grouped=dataset.groups is not None,
        checksum=dataset.checksum(),
        repeated_genes=REPEATED_GENES,
        versions={
            "lgpsvm": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "numba": numba.__version__,
        },
        result=result,
        fingerprints=fingerprints(cohort.values),
        overview=overview(dataset, normalised, fit, stats, shares),
        pipeline=pipeline,
        screen=Screen.fit(cohort, kind, influence / influence.sum()),
        novelty=Novelty.fit(fit.scores, fit.norms, cohort.classes, cohort.n_classes),
    )


def warm_up() -> None:
    """Compiles, or loads from numba's cache, everything that training and prediction call."""
    values = np.random.default_rng(0).lognormal(size=(9, 120))
    names = [str(number) for number in range(120)]
    # Ranks, logs, and values as given under both recipes: each has its own mix of precisions.
    cases = [values, values[:, :12], np.log(values[:, :12]), values]
    for recipe, case in zip(["auto"] * 3 + ["paper"], cases, strict=True):
        dataset = Dataset(case, names[:9], names[: case.shape[1]], labels=list("abc" * 3))
        train(dataset, recipe=recipe, particles=2, iterations=2, n_jobs=1).predict(dataset)

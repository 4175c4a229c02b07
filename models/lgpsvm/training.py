"""From a dataset to a validated model."""

import platform
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np

from lgpsvm.dataset import Dataset
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.drivers import driving_genes, overview, signed_weights
from lgpsvm.fitting.fitted import Fit
from lgpsvm.fitting.trial import ODD_REASONS
from lgpsvm.genes.symbols import gene_symbols
from lgpsvm.io.read import as_dataset
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.model import Model
from lgpsvm.options import TrainOptions
from lgpsvm.predict.explain import ClassRanges
from lgpsvm.preprocess.normalise import DESCRIPTIONS
from lgpsvm.results.estimates import TrainingResult
from lgpsvm.results.fit import OddSample
from lgpsvm.sharing.form import SharedForm
from lgpsvm.signatures import takes_options
from lgpsvm.threads import single_threaded_blas, thread_count
from lgpsvm.trainable import check_trainable
from lgpsvm.validation.nested import fit_and_validate
from lgpsvm.validation.recognition import Signatures
from lgpsvm.version import __version__

_SMALL_JOB = 700_000


@takes_options(TrainOptions)
def train(
    dataset: Any,
    *,
    n_jobs: int | None = None,
    progress: Callable[[str, float], None] | None = None,
    limits: Limits = DEFAULT_LIMITS,
    **options: Any,
) -> Model:
    """Validates the procedure on held-out samples, and fits the model on all of them.

    Args:
        dataset: A `Dataset`, a data frame or an AnnData object, with labels. A list of them is
            several cohorts, each of which may have its own genes and scale.
        n_jobs: The most threads to use. It never changes the result.
        progress: Called with the stage and the fraction done. It may raise to stop the job.
        limits: How large the data may be.
    """
    settings = TrainOptions.checked(**options)
    dataset = as_dataset(dataset, limits=limits).labelled()
    threads = _threads(dataset, settings, n_jobs)
    with single_threaded_blas(), ThreadPoolExecutor(1) as aside:
        checksum = aside.submit(dataset.checksum)
        cohort, names = check_trainable(dataset, settings, limits, threads)
        fit, estimates, shared = fit_and_validate(
            dataset, cohort, names, settings, threads, progress
        )
        return _assemble(
            dataset, cohort, names, settings, fit, estimates, shared, checksum.result()
        )


def _threads(dataset: Dataset, options: TrainOptions, n_jobs: int | None) -> int:
    """A small default job is mostly Python, where threads would only wait for each other."""
    samples, genes = dataset.values.shape
    is_quick = options.recipe == "auto" and not (options.particles or options.permutations)
    return 1 if is_quick and samples * (genes + 30 * samples) < _SMALL_JOB else thread_count(n_jobs)


def _assemble(
    dataset: Dataset,
    cohort: Cohort,
    names: list[str],
    options: TrainOptions,
    fit: Fit,
    estimates: dict[str, Any],
    shared: SharedForm,
    checksum: str,
) -> Model:
    genes = list(dataset.genes) if fit.genes is None else [dataset.genes[g] for g in fit.genes]
    view, shares, symbols = fit.view, fit.classifier.influence, gene_symbols(dataset)
    sets, sizes = np.unique(cohort.copies, return_counts=True)
    result = TrainingResult(
        duplicates=[
            [dataset.samples[row] for row in np.flatnonzero(cohort.copies == number)]
            for number in sets[sizes > 1]
        ],
        driving_genes=driving_genes(shares, view.stats, genes, names),
        search=fit.search,
        odd_samples=[
            OddSample(sample=dataset.samples[row], reason=ODD_REASONS[why])
            for row, why in fit.odd.items()
        ],
        **estimates,
    )
    ranges = ClassRanges(view.stats.means.astype(np.float32), view.stats.within.astype(np.float32))
    return Model(
        genes=genes,
        classes=names,
        options=options,
        dataset=dataset.summary(),
        source=dataset.source,
        grouped=dataset.groups is not None,
        checksum=checksum,
        versions={
            "lgpsvm": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "numba": numba.__version__,
        },
        normalisation=DESCRIPTIONS[view.kind],
        result=result,
        overview=overview(dataset, genes, view, fit.components, shares),
        symbols={gene: symbols[gene] for gene in genes if gene in symbols} if symbols else {},
        measure=dataset.measure,
        gene_weights=signed_weights(shares, view.stats),
        classifier=fit.classifier,
        ranges=None if view.kind == "ranks" else ranges,
        signatures=[Signatures.of(view.cohort.values, genes)],
        shared_form=shared,
    )

"""How long a job will take, roughly. It only has to tell jobs apart that differ tenfold."""

from lgpsvm.options import TrainOptions
from lgpsvm.results.data import DatasetSummary

_FITS = {"nested": 6, "holdout": 2, "none": 1}
_USUAL_SWARM = {"auto": (12, 3), "paper": (80, 50)}  # Particles, and steps until it stops.
_SECONDS_TO_START = 0.1
_SECONDS_FOR_A_VALUE = 3e-8
_SECONDS_FOR_A_PRODUCT = 1e-10
_SECONDS_FOR_A_KERNEL_ENTRY = 1e-8
_CANDIDATES_IN_A_SHUFFLE = 20
# However few the samples, a particle's step costs as much as this many more would.
_OVERHEAD_SAMPLES = 30


def estimate_work(options: TrainOptions, dataset: DatasetSummary) -> float:
    """In seconds of one CPU."""
    samples, genes = dataset.samples, dataset.genes
    particles, steps = _USUAL_SWARM[options.recipe]
    candidates = (options.particles or particles) * (options.iterations or steps)
    preparing = samples * genes * (_SECONDS_FOR_A_VALUE + samples * _SECONDS_FOR_A_PRODUCT)
    one_candidate = (samples + _OVERHEAD_SAMPLES) ** 2 * _SECONDS_FOR_A_KERNEL_ENTRY
    fitting = _FITS[options.validation] * (preparing + candidates * one_candidate)
    shuffling = options.permutations * _CANDIDATES_IN_A_SHUFFLE * one_candidate
    return _SECONDS_TO_START + fitting + shuffling

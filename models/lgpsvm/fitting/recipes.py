"""The two recipes: how a pipeline is chosen and tuned on a set of training rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.fitting.calibration import Calibration
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.pipeline import Pipeline, Steps
from lgpsvm.fitting.splits import Split, k_folds
from lgpsvm.options import Kernel, TrainOptions
from lgpsvm.preprocess.normalise import Kind, candidates
from lgpsvm.results.fit import Search
from lgpsvm.svm.search import Fold, search
from lgpsvm.svm.space import Parameters, Space
from lgpsvm.threads import in_parallel

_PAPER_ITERATIONS = 50
# Recipe auto's scores have unit norm, so one small region suits every cohort. A wider search only
# fits the inner folds' noise.
_AUTO_PARTICLES, _AUTO_ITERATIONS, _AUTO_PATIENCE = 12, 8, 2
_ENOUGH_HELD_OUT, _ENOUGH_OF_A_CLASS = 1600, 50
_PREPARING = 0.5  # the share of recipe auto's work that comes before the search


class Fit(NamedTuple):
    pipeline: Pipeline
    search: Search
    scores: Floats
    norms: Floats
    """The training rows, as the pipeline's projection gives them."""


@dataclass(frozen=True)
class Tuner:
    """Sees only `rows` of the cohort."""

    cohort: Cohort
    rows: Ints
    options: TrainOptions
    rng: np.random.Generator
    threads: int = 1
    progress: Callable[[float], None] = lambda share: None

    def fit(self, with_linear: bool = False) -> list[Fit]:
        """The model and, if asked, the same steps tuned with a linear kernel as its baseline."""
        cohort, recipe = self.cohort, self.options.recipe
        splits = k_folds(self.rows, cohort.classes, cohort.groups, self.rng)
        if recipe == "auto":
            splits = _enough(splits, cohort.classes[self.rows])
        splits = splits or [(self.rows, self.rows)]  # one sample a class leaves nothing to hold out
        kinds: list[Kind] = candidates(cohort.values, self.rows) if recipe == "auto" else ["none"]
        choices = [Steps(cohort, recipe, kind) for kind in kinds]
        steps, folds = self._choose(choices, splits)

        kernels = [self.options.kernel]
        if with_linear and kernels != ["linear"]:
            kernels.append("linear")
        found = [self._search(folds, kernel) for kernel in kernels]
        tuned = [
            (best, _calibrate(folds, best)[0] if recipe == "auto" else None) for best, _ in found
        ]
        pca = steps.pca(self.rows, self.rows[:0])
        return [
            Fit(pipeline, trace, pca.scores, pca.norms)
            for pipeline, (_, trace) in zip(steps.pipelines(pca, tuned), found, strict=True)
        ]

    def _choose(self, choices: list[Steps], splits: list[Split]) -> tuple[Steps, list[Fold]]:
        """The first normalisation, unless the inner folds clearly favour the second."""
        tasks = [(steps, split) for steps in choices for split in splits]

        def prepare(number: int) -> Fold:
            self.progress(self._preparing * number / len(tasks))
            steps, split = tasks[number]
            return steps.fold(split)

        folds = in_parallel(prepare, range(len(tasks)), self.threads)
        preferred, other = folds[: len(splits)], folds[len(splits) :]
        if other and _clearly_better(other, preferred, _auto_start(self.options.kernel)):
            return choices[1], other
        return choices[0], preferred

    @property
    def _preparing(self) -> float:
        return _PREPARING if self.options.recipe == "auto" else 0.05

    def _search(self, folds: list[Fold], kernel: Kernel) -> tuple[Parameters, Search]:
        auto, is_baseline = self.options.recipe == "auto", kernel != self.options.kernel
        space = _auto_space(kernel) if auto else Space(kernel)
        particles = min(_AUTO_PARTICLES, 4 * space.dimensions) if auto else space.particles
        iterations = _AUTO_ITERATIONS if auto else _PAPER_ITERATIONS
        if not is_baseline:
            particles = self.options.particles or particles
            iterations = self.options.iterations or iterations
        best, fitness = search(
            folds,
            space,
            fitness="smooth" if auto else "accuracy",
            particles=particles,
            iterations=iterations,
            rng=self.rng,
            threads=self.threads,
            start=_auto_start(kernel) if auto else None,
            patience=_AUTO_PATIENCE if auto else None,
            progress=lambda share: self.progress(
                self._preparing + (0.95 - self._preparing) * share
            ),
        )
        return best, Search(particles=particles, fitness=fitness, parameters=best.searched())


def _enough(splits: list[Split], classes: Ints) -> list[Split]:
    """A large cohort tunes as well on fewer folds, and each fold takes samples squared to hold."""
    rarest = np.unique(classes, return_counts=True)[1].min()
    share = max(_ENOUGH_HELD_OUT / len(classes), _ENOUGH_OF_A_CLASS / rarest)
    return splits[: math.ceil(share * len(splits))]


def _auto_space(kernel: Kernel) -> Space:
    return Space(
        kernel, log2_c=(0, 3), log2_gamma=(-2, 1.5), log2_eta=(-1, 0), delta=(0.5, 1), degree=(2, 3)
    )


def _auto_start(kernel: Kernel) -> Parameters:
    return Parameters(kernel, C=2, beta1=0.4, beta2=0.4, beta3=0.2, gamma=0.5)


def _calibrate(folds: Sequence[Fold], parameters: Parameters) -> tuple[Calibration, Floats, Ints]:
    """The calibration, and the held-out decisions and classes that it was fitted on."""
    decisions = np.concatenate([fold.decide(parameters) for fold in folds])
    classes = np.concatenate([fold.test_classes for fold in folds])
    return Calibration.fit(decisions, classes, folds[0].n_classes), decisions, classes


def _clearly_better(these: list[Fold], those: list[Fold], parameters: Parameters) -> bool:
    """Whether the true classes get more probability, by 0.01 and a standard error."""
    chances = []
    for folds in (these, those):
        calibration, decisions, classes = _calibrate(folds, parameters)
        chances.append(calibration.probabilities(decisions)[np.arange(len(classes)), classes])
    weights = 1 / np.bincount(classes)[classes]
    weights /= weights.sum()
    gains = chances[0] - chances[1]
    gain = weights @ gains
    return bool(gain > 0.01 + np.linalg.norm(weights * (gains - gain)))

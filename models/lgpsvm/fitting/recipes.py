"""The two recipes. Each says how genes are scaled, what PCA keeps and where the swarm looks."""

import math
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.fitting import trial
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.splits import Split, thinned
from lgpsvm.fitting.view import View
from lgpsvm.options import Kernel, TrainOptions
from lgpsvm.predict.calibration import Calibration
from lgpsvm.predict.pipeline import toward_unit
from lgpsvm.preprocess import pca
from lgpsvm.preprocess.normalise import Kind
from lgpsvm.preprocess.pca import Components, Projection
from lgpsvm.preprocess.weights import inverse
from lgpsvm.svm.search import Fold
from lgpsvm.svm.space import Parameters, Space
from lgpsvm.svm.workspace import pose_mix


class Steps(Protocol):
    """What a recipe decides."""

    @property
    def space(self) -> Space: ...

    @property
    def start(self) -> Parameters:
        """A sound guess, for fits that cannot wait for a search."""

    def swarm(self, held_out: int) -> dict[str, Any]:
        """The settings of `svm.search.search`, for a search that tests so many samples."""

    def screen(self, cohort: Cohort, rows: Ints) -> tuple[Kind, dict[int, str]]:
        """How to normalise, and the rows to keep out of the fit with their reasons."""

    def view(self, cohort: Cohort, kind: Kind, train: Ints, test: Ints | None = None) -> View: ...

    def enough(self, splits: list[Split], classes: Ints) -> list[Split]:
        """The inner folds to use."""

    def search_fold(self, view: View) -> Fold: ...

    def components(self, view: View, parameters: Parameters, axes: bool = False) -> Components:
        """With `axes`, they can be made into a `projection`."""

    def projection(self, view: View, parameters: Parameters, found: Components) -> Projection: ...

    def svm_input(self, view: View, found: Components) -> tuple[Floats, Floats | None]:
        """The scores as the SVM takes them, and the classes' weights."""

    def calibrate(self, decisions: Floats, classes: Ints, n_classes: int) -> Calibration | None: ...


def steps_for(options: TrainOptions) -> Steps:
    if options.recipe == "paper":
        return Paper(options.kernel)
    if options.max_genes:  # a panel's genes are all markers, and so few need a softer margin
        return Auto(options.kernel, log2_c=-0.5, marker_share=0.0)
    return Auto(options.kernel, log2_c=1.0, marker_share=0.4)


_MOST_COMPONENTS = 200  # beyond one for each class; later ones cost time and hold only noise
_ENOUGH_HELD_OUT, _ENOUGH_OF_A_CLASS = 300, 20
_SEARCH_ROWS, _INNER_ROWS = 400, 3000
# What a move across a parameter's whole range has to gain, in samples called right. Without a
# price, a search on few samples follows their noise.
_PRICE, _PRICE_OF_MARKERS = 0.5, 10.0
_OTHER_SHARES = (0.02, 0.7)


@dataclass(frozen=True)
class Auto:
    kernel: Kernel
    log2_c: float
    marker_share: float
    """Where the search starts."""

    @property
    def space(self) -> Space:
        """Scores have unit norm, so one small region suits every cohort."""
        return Space(
            self.kernel,
            log2_c=(self.log2_c - 1, self.log2_c + 2),
            log2_gamma=(-2, 1.5),
            log2_eta=(-1, 0),
            delta=(0.5, 1),
            degree=(2, 3),
            marker_share=(0, 1),
        )

    @property
    def start(self) -> Parameters:
        return Parameters(
            self.kernel, 2**self.log2_c, 0.4, 0.4, 0.2, 0.5, marker_share=self.marker_share
        )

    def swarm(self, held_out: int) -> dict[str, Any]:
        prices = np.append(np.full(self.space.dimensions - 1, _PRICE), _PRICE_OF_MARKERS)
        # A signal may lie in thousands of genes or in a few, so the swarm begins at both ends too.
        shares = (self.marker_share, *_OTHER_SHARES)
        starts = [replace(self.start, marker_share=share) for share in shares]
        sizes = {"particles": 6, "iterations": 5, "patience": 1}
        return sizes | {"fitness": "smooth", "starts": starts, "caution": prices / held_out}

    def screen(self, cohort: Cohort, rows: Ints) -> tuple[Kind, dict[int, str]]:
        kinds = trial.kinds(cohort, rows)
        odd = trial.odd_rows(cohort, rows, kinds)
        return trial.best_kind(cohort, np.setdiff1d(rows, list(odd)), kinds), odd

    def view(self, cohort: Cohort, kind: Kind, train: Ints, test: Ints | None = None) -> View:
        return View.of(cohort, kind, train, test)

    def enough(self, splits: list[Split], classes: Ints) -> list[Split]:
        """A large cohort tunes as well on fewer folds, and a very large one on smaller folds."""
        if not splits:
            return splits
        own = classes[np.concatenate(splits[0])]
        rarest = np.unique(own, return_counts=True)[1].min()
        share = max(_ENOUGH_HELD_OUT / len(own), _ENOUGH_OF_A_CLASS / rarest)
        kept = splits[: math.ceil(share * len(splits))]
        return [(thinned(train, classes, _INNER_ROWS), test) for train, test in kept]

    def search_fold(self, view: View) -> Fold:
        """PCA keeps every component of so few samples, and so leaves dot products as they are."""
        cohort = view.cohort
        most = max(_SEARCH_ROWS, 10 * cohort.n_classes)
        if len(view.train) > most:
            train, test = (thinned(rows, cohort.classes, most) for rows in (view.train, view.test))
            view = View.of(cohort, view.kind, train, test)
        problem = pose_mix(view.grams, view.classes, cohort.n_classes, view.class_weights)
        return Fold(problem, cohort.classes[view.test], np.empty((0, 0)))

    def components(self, view: View, parameters: Parameters, axes: bool = False) -> Components:
        n, share = len(view.train), parameters.marker_share
        most = _MOST_COMPONENTS + view.cohort.n_classes
        if view.values.shape[1] < n:
            values = pca.scaled(view.values[view.rows], view.stats.mean, view.scale(share))
            return pca.from_genes(values, n, 1.0, most)
        even, marked = view.grams
        gram = marked - even
        gram *= np.float32(share)
        gram += even
        if n <= most and not axes:
            return pca.every_component(gram, n)
        return pca.from_gram(gram, n, 1.0, most)

    def projection(self, view: View, parameters: Parameters, found: Components) -> Projection:
        scale, stats = view.scale(parameters.marker_share), view.stats
        return Projection.of(found, view.values, view.train, stats.mean, scale, stats.variance)

    def svm_input(self, view: View, found: Components) -> tuple[Floats, Floats | None]:
        return toward_unit(found.scores, found.norms), view.class_weights

    def calibrate(self, decisions: Floats, classes: Ints, n_classes: int) -> Calibration | None:
        return Calibration.fit(decisions, classes, n_classes)


@dataclass(frozen=True)
class Paper:
    """Segera, Mbuthia and Nyete (2019): min-max scaling, 95% of the variance, and a wide search."""

    kernel: Kernel

    @property
    def space(self) -> Space:
        return Space(self.kernel)

    @property
    def start(self) -> Parameters:
        return Parameters(self.kernel, gamma=2**-6, eta=2**-6)

    def swarm(self, held_out: int) -> dict[str, Any]:
        return {"particles": self.space.particles, "iterations": 50, "fitness": "accuracy"}

    def screen(self, cohort: Cohort, rows: Ints) -> tuple[Kind, dict[int, str]]:
        return "none", trial.odd_rows(cohort, rows, ["none"])

    def view(self, cohort: Cohort, kind: Kind, train: Ints, test: Ints | None = None) -> View:
        return View.of(replace(cohort, batches=0 * cohort.batches), kind, train, test)

    def enough(self, splits: list[Split], classes: Ints) -> list[Split]:
        return splits

    def search_fold(self, view: View) -> Fold:
        scores, n, cohort = self.components(view, self.start).scores, len(view.train), view.cohort
        test_classes = cohort.classes[view.test]
        return Fold.of_scores(scores[:n], view.classes, scores[n:], test_classes, cohort.n_classes)

    def components(self, view: View, parameters: Parameters, axes: bool = False) -> Components:
        values, n = view.cohort.values, len(view.train)
        blocks = pca.scaled_blocks(values, view.rows, *_min_max(view), np.float64)
        if values.shape[1] < n:
            return pca.from_genes(np.hstack(list(blocks)), n, 0.95)
        return pca.from_gram(pca.gram_matrix(blocks), n, 0.95)

    def projection(self, view: View, parameters: Parameters, found: Components) -> Projection:
        values, variance = view.cohort.values, view.stats.variance
        return Projection.of(found, values, view.train, *_min_max(view), variance)

    def svm_input(self, view: View, found: Components) -> tuple[Floats, Floats | None]:
        return found.scores, None

    def calibrate(self, decisions: Floats, classes: Ints, n_classes: int) -> Calibration | None:
        return None


def _min_max(view: View) -> tuple[Floats, Floats]:
    """Each gene's mean and the inverse of its range, in double precision."""
    own = view.cohort.values[view.train]
    counts = np.maximum(view.stats.counts.sum(axis=0), 1)
    ranges = np.nan_to_num(np.fmax.reduce(own, axis=0) - np.fmin.reduce(own, axis=0))
    return np.nansum(own, axis=0) / counts, inverse(ranges)

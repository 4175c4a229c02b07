"""A classifier fitted with tuned parameters, and its checks set on the inner folds' test rows."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.fitting.drivers import class_pulls, shares_of
from lgpsvm.fitting.recipes import Steps
from lgpsvm.fitting.splits import thinned
from lgpsvm.fitting.view import View
from lgpsvm.predict import residuals
from lgpsvm.predict.calibration import Calibration
from lgpsvm.predict.centroids import Centroids, gene_weights, main_factors
from lgpsvm.predict.classifier import Calls, Classifier
from lgpsvm.predict.familiarity import Familiarity
from lgpsvm.predict.novelty import Novelty
from lgpsvm.predict.pipeline import Embedding, Pipeline, from_decisions
from lgpsvm.preprocess.normalise import Normaliser
from lgpsvm.preprocess.pca import Components
from lgpsvm.results.fit import Search
from lgpsvm.svm.layout import Problem
from lgpsvm.svm.machine import Svm, held_out_decisions
from lgpsvm.svm.space import Parameters
from lgpsvm.svm.workspace import pose

_ANCHORS = 300  # training samples that stand for the rest, in novelty and in the main factors
_FEW_MISSING = 0.02
_PANEL_SIZES = (2, 5, 10, 20, 50, 100, 200, 500)


class Rehearsal(NamedTuple):
    """An inner fold, fitted just as the model will be."""

    test: Ints
    decisions: Floats
    linear_decisions: Floats
    novelty: Novelty
    scores: Floats
    norms: Floats
    """Of the test rows."""

    @classmethod
    def of(cls, steps: Steps, view: View, parameters: Parameters) -> Self:
        found, n = steps.components(view, parameters), len(view.train)
        problem, count = _problem(steps, view, found), len(view.test)
        # The linear kernel goes first, since it alone leaves the problem usable.
        linear = held_out_decisions(problem, replace(parameters, kernel="linear"), count)
        decisions = held_out_decisions(problem, parameters, count)
        return cls(
            view.test, decisions, linear, _novelty(view, found), found.scores[n:], found.norms[n:]
        )


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    pipeline: Pipeline
    search: Search
    genes: Ints | None
    """The columns of a panel, in the order chosen. The classifier takes those alone."""
    odd: dict[int, str]
    """The rows that were kept out, each with its key in `trial.ODD_REASONS`."""
    view: View
    components: Components
    _steps: Steps
    _linear: Pipeline | None
    """The same pipeline with a linear kernel, as a baseline for a fit that is tested."""

    @classmethod
    def of(
        cls,
        steps: Steps,
        view: View,
        parameters: Parameters,
        rehearsals: list[Rehearsal],
        search: Search,
        genes: Ints | None,
        odd: dict[int, str],
        is_tested: bool,
    ) -> Self:
        cohort, found = view.cohort, steps.components(view, parameters, axes=True)
        held_out = np.concatenate([each.test for each in rehearsals])
        truth = cohort.classes[held_out]
        decisions = np.concatenate([each.decisions for each in rehearsals])
        calibration = steps.calibrate(decisions, truth, cohort.n_classes)
        choices = [replace(parameters, kernel="linear")] * is_tested + [parameters]
        scores, weights = steps.svm_input(view, found)
        *plain, svm = Svm.fit_each(
            scores[: len(view.train)], view.classes, cohort.n_classes, choices, weights
        )
        pulls = class_pulls(svm)
        if len(view.test):  # they have their scores already, which saves finding every loading
            projection = steps.projection(view, parameters, found.along(pulls))
            pulls = np.eye(len(pulls))
        else:
            projection = steps.projection(view, parameters, found)
        offsets = view.effects.offsets if view.effects else None
        pipeline = Pipeline(_normaliser(view), offsets, projection, svm, calibration)
        noise = (calibration or Calibration.fit(decisions, truth, cohort.n_classes)).noise
        ranked = view if view.kind == "ranks" else View.of(cohort, "ranks", view.train)
        centroids = _centroids(ranked, noise(decisions, truth))
        influence = shares_of(projection.in_genes(pulls), projection.scale, view.stats)
        presence = view.stats.counts.sum(axis=0) / len(view.train)
        classifier = Classifier(
            pipeline,
            _novelty(view, found),
            centroids,
            _familiarity(view, centroids, rehearsals, calibration),
            influence,
            usual_coverage=float(np.clip((influence @ presence).mean(), 0.01, 1)),
        )
        linear = None
        if plain:
            decisions = np.concatenate([each.linear_decisions for each in rehearsals])
            calibration = steps.calibrate(decisions, truth, cohort.n_classes)
            linear = replace(pipeline, svm=plain[0], calibration=calibration)
        return cls(classifier, pipeline, search, genes, odd, view, found, steps, linear)

    def classify(self, test: Ints) -> Calls:
        """These rows of the cohort, called as new samples are."""
        values, ranks = self.view.cohort.values, self.view.cohort.normalised("ranks")
        sent = self._embed(test) if len(self.view.test) else None

        def examine(part: slice) -> Calls:
            own = sent and (ranks[test[part]], Embedding(*(each[part] for each in sent)))
            return self.classifier.examine(values[test[part]], own)[0]

        return Calls.joined(map(examine, self.classifier.batches(len(test))))

    def linear_classes(self, test: Ints) -> Ints:
        assert self._linear
        sent = self._embed(test)
        return self._linear.call(sent.scores, sent.norms)[0]

    def _embed(self, test: Ints) -> Embedding:
        view, (scores, norms, *_) = self.view, self.components
        if not len(view.test):
            return self.pipeline.embed(view.cohort.normalised(view.kind)[test])
        if not np.array_equal(test, view.test):
            raise ValueError("this fit calls only the test rows that it was made with")
        n = len(view.train)
        return Embedding(np.empty((len(test), 0)), scores[n:], norms[n:], np.ones(len(test)))

    def classes_by_size(self, test: Ints) -> dict[int, Ints]:
        """The test rows' classes by a panel's first so many genes, with the same parameters."""
        view, steps, parameters = self.view, self._steps, self.pipeline.svm.parameters
        size, by_size = view.values.shape[1], {}
        for fewer in (each for each in _PANEL_SIZES if each < size):
            part = steps.view(view.cohort.of_genes(np.arange(fewer)), view.kind, view.train, test)
            problem = _problem(steps, part, steps.components(part, parameters))
            decisions = held_out_decisions(problem, parameters, len(test))
            by_size[fewer] = from_decisions(decisions, None)[0]
        return by_size | {size: self.classify(test).classes}


def _problem(steps: Steps, view: View, found: Components) -> Problem:
    scores, weights = steps.svm_input(view, found)
    return pose(scores, view.classes, view.cohort.n_classes, weights)


def _anchors(view: View) -> Ints:
    """Places among the training rows."""
    most = max(_ANCHORS, 3 * view.cohort.n_classes)
    return thinned(np.arange(len(view.train)), view.classes, most)


def _novelty(view: View, found: Components) -> Novelty:
    n, n_classes = len(view.train), view.cohort.n_classes
    return Novelty.fit(found.scores[:n], found.norms[:n], view.classes, n_classes, _anchors(view))


def _normaliser(view: View) -> Normaliser:
    missing = view.cohort.missing[view.train].mean() / view.values.shape[1]
    return Normaliser(view.kind, view.stats.mean.copy(), fills_gaps=bool(missing < _FEW_MISSING))


def _centroids(view: View, noise: Floats) -> Centroids:
    stats, effects, some = view.stats, view.effects, _anchors(view)
    means = stats.means.astype(np.float32)
    weights = gene_weights(
        means, stats.within, stats.counts, effects.disagreement if effects else 0
    )
    if effects:
        weights *= effects.presence.astype(np.float32)
    deviations = view.values[view.train[some]].astype(np.float32, copy=False)
    for row, own in zip(deviations, view.classes[some], strict=True):
        row -= means[own]
    factors = main_factors(deviations)
    return Centroids(
        _normaliser(view),
        means,
        stats.within.astype(np.float32),
        stats.counts.max(axis=1),
        weights,
        factors,
        noise,
    )


def _familiarity(
    view: View, centroids: Centroids, rehearsals: list[Rehearsal], calibration: Calibration | None
) -> Familiarity:
    distances, isolations = [], []
    for each in rehearsals:
        called = from_decisions(each.decisions, calibration)[0]
        distances.append(each.novelty.distance(each.scores, each.norms) / each.novelty.radius)
        isolations.append(each.novelty.isolation(each.scores, each.norms, called))
    cohort, rows = view.cohort, np.concatenate([each.test for each in rehearsals])
    own = residuals.measure(
        *_as_if_new(view, centroids, rows),
        cohort.classes[rows],
        centroids.means,
        residuals.gene_variances(centroids.within),
        np.bincount(view.classes, minlength=cohort.n_classes),
    )
    return Familiarity.fit(
        np.concatenate(distances),
        np.concatenate(isolations),
        own,
        cohort.values,
        rows[:: len(rows) // 100 + 1],
    )


def _as_if_new(view: View, centroids: Centroids, rows: Ints) -> tuple[Floats, Ints]:
    """Rank scores, and where `rows` are in them, less the offsets that their batch-mates give."""
    if not (view.effects and view.kind == "ranks"):
        return view.cohort.normalised("ranks"), rows
    effects, ranks = view.effects, view.values[rows]
    own_parts = effects.own_parts[np.searchsorted(effects.batches, view.cohort.batches[rows])]
    ranks += own_parts[:, None] * (ranks - centroids.means[view.cohort.classes[rows]])
    return ranks, np.arange(len(rows))

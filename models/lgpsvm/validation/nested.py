"""Reruns the whole procedure inside outer folds, beside the baselines and the final fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.dataset import Dataset
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.fitted import Fit
from lgpsvm.fitting.splits import Split, holdout, k_folds, levelled
from lgpsvm.fitting.trial import kinds
from lgpsvm.fitting.tuner import Tuner
from lgpsvm.options import TrainOptions
from lgpsvm.predict.classifier import Calls
from lgpsvm.preprocess.normalise import Kind
from lgpsvm.results.fit import Panel
from lgpsvm.sharing.form import SharedForm
from lgpsvm.sharing.imitation import Imitation
from lgpsvm.threads import Tasks
from lgpsvm.validation.baselines import Blocks, logistic_regression, shrunken_centroids
from lgpsvm.validation.batches import left_out_splits
from lgpsvm.validation.held_out import HeldOut, OuterFold
from lgpsvm.validation.permutation import Shuffler, held_out_auc, permutation_test

_SHUFFLES_A_STEP, _MOST_STEPS = 10, 100  # ten shuffles take about as long as an outer fold
_MANY_GENES = 100

Advance = Callable[[float], None]
Step = Callable[[Advance], Any]


def fit_and_validate(
    dataset: Dataset,
    cohort: Cohort,
    names: list[str],
    options: TrainOptions,
    threads: int,
    report: Callable[[str, float], None] | None,
) -> tuple[Fit, dict[str, Any], SharedForm]:
    """The final fit, the fields of `TrainingResult` that validation fills, and a form to share."""
    # The final fit gets the seed itself, so that it does not depend on the kind of validation.
    final_rng = np.random.default_rng(options.seed)
    rng, shuffle_rng = final_rng.spawn(2)
    splits = outer_splits(cohort, options, rng)
    left_out = left_out_splits(cohort) if options.validation == "nested" else []
    work = Work(cohort, options, max(1, threads // (1 + len(splits) + len(left_out))))

    def steps(step: Callable[..., Any], items: list[Any], seeds: np.random.Generator) -> list[Step]:
        return [partial(step, *pair) for pair in zip(items, seeds.spawn(len(items)), strict=True)]

    [(fit, imitation)], outer, away, baselines, areas = _run(
        [
            ("fitting", [partial(work.final, final_rng)]),
            ("validating", steps(work.outer_fold, splits, rng)),
            ("validating", steps(work.left_out_fold, left_out, rng)),
            ("validating", work.baselines(splits, rng.spawn(1)[0]) if splits else []),
            ("permuting", steps(work.shuffles, _shared_out(options.permutations), shuffle_rng)),
        ],
        threads,
        report,
    )
    fields: dict[str, Any] = {"folds": len(outer)}
    held_out, shared = HeldOut(dataset, cohort, names, outer), fields.copy()
    if outer:
        calls = dict(baselines)
        fields |= held_out.fields(calls, away)
        small = replace(held_out, folds=[fold.as_shared() for fold in outer])
        shared |= small.fields(calls, [fold.as_shared() for fold in away])
    if areas:
        observed, *shuffled = chain(*areas)
        fields["permutation_test"] = permutation_test(observed, shuffled, work.shuffler.scheme)
    if options.max_genes:
        fields["panel"] = Panel(
            genes=held_out.chosen_shares(_columns(fit)),
            accuracy_by_size=held_out.accuracy_by_size() if "metrics" in fields else {},
        )
    return fit, fields, imitation.form(dataset.genes, names, shared | {"search": fit.search})


def outer_splits(cohort: Cohort, options: TrainOptions, rng: np.random.Generator) -> list[Split]:
    if options.validation == "nested":
        splits = k_folds(np.arange(len(cohort.classes)), cohort.classes, cohort.groups, rng)
        return levelled(splits, cohort.classes, cohort.groups, rng)
    if options.validation == "holdout":
        return [holdout(cohort.classes, cohort.groups, options.test_fraction, rng)]
    return []


@dataclass(frozen=True)
class Work:
    """The parts of a job. They need nothing from each other, so they run side by side."""

    cohort: Cohort
    options: TrainOptions
    threads: int
    """For each fit."""

    def final(self, rng: np.random.Generator, advance: Advance) -> tuple[Fit, Imitation]:
        fit = self._fit(np.arange(len(self.cohort.classes)), rng, advance)
        return fit, Imitation.of(fit)

    def outer_fold(self, split: Split, rng: np.random.Generator, advance: Advance) -> OuterFold:
        train, test = split
        fit = self._fit(train, rng, advance, test)
        calls = fit.classify(test)
        baselines = {
            "majority_class": np.full(len(test), np.bincount(self.cohort.classes[train]).argmax()),
            "linear_svm": fit.linear_classes(test),
        }
        genes = _columns(fit)
        by_size = {len(genes): calls.classes} if fit.genes is None else fit.classes_by_size(test)
        return OuterFold(test, calls, baselines, genes, by_size, self._shared_calls(fit, test))

    def left_out_fold(self, split: Split, rng: np.random.Generator, advance: Advance) -> OuterFold:
        train, test = split
        fit = self._fit(train, rng, advance, test)
        return OuterFold(
            test, fit.classify(test), {}, _columns(fit), {}, self._shared_calls(fit, test)
        )

    def baselines(self, splits: list[Split], rng: np.random.Generator) -> list[Step]:
        """Each gives its name and its calls. They are short, and so fill the last idle threads."""
        cohort, blocks = self.cohort, Blocks.of(self.cohort, splits, rng)
        kind = self._usual_kind(cohort.values.shape[1])

        def centroids(advance: Advance) -> tuple[str, Ints]:
            return "shrunken_centroids", shrunken_centroids(cohort.normalised(kind), cohort, blocks)

        def logistic(advance: Advance) -> tuple[str, Ints]:
            values, gram = cohort.normalised(kind), partial(cohort.gram, kind)
            calls = logistic_regression(values, gram, cohort, blocks, partial(advance, 0.5))
            return "logistic_regression", calls

        return [centroids, logistic]

    def shuffles(self, numbers: range, rng: np.random.Generator, advance: Advance) -> list[float]:
        """The permutation test's statistic for each of these runs. Run 0 has the true labels."""

        def procedure(cohort: Cohort, train: Ints, test: Ints) -> Floats:
            return Tuner(cohort, train, self.options, rng).quick_scores(test, self._shuffled_kind)

        areas: list[float] = []
        for number in numbers:
            advance(len(areas) / len(numbers))
            labels = self.shuffler.shuffled(rng) if number else self.cohort.classes
            areas.append(held_out_auc(self.cohort.relabelled(labels), procedure, rng))
        return areas

    @cached_property
    def shuffler(self) -> Shuffler:
        return Shuffler.of(self.cohort)

    @cached_property
    def _shuffled_kind(self) -> Kind:
        if self.options.recipe == "paper":
            return "none"
        n_genes = self.cohort.values.shape[1]
        return self._usual_kind(min(self.options.max_genes or n_genes, n_genes))

    def _usual_kind(self, n_genes: int) -> Kind:
        """A normalisation chosen without the labels. The level of a few genes may be the signal."""
        tried = kinds(self.cohort, np.arange(len(self.cohort.classes)))
        return tried[0 if n_genes >= _MANY_GENES else -1]

    def _shared_calls(self, fit: Fit, test: Ints) -> Calls:
        return Imitation.of(fit).classify(self.cohort.values, test)

    def _fit(
        self, rows: Ints, rng: np.random.Generator, advance: Advance, test: Ints | None = None
    ) -> Fit:
        return Tuner(self.cohort, rows, self.options, rng, self.threads, advance).fit(test)


def _columns(fit: Fit) -> Ints:
    return np.arange(fit.view.values.shape[1]) if fit.genes is None else fit.genes


def _shared_out(permutations: int) -> list[range]:
    """The numbers of the permutation test's runs, in steps."""
    count = min(-(-permutations // _SHUFFLES_A_STEP), _MOST_STEPS)
    return [range(first, permutations + 1, count) for first in range(count)]


def _run(
    stages: list[tuple[str, list[Step]]], threads: int, report: Callable[[str, float], None] | None
) -> list[list[Any]]:
    """Each stage's answers."""
    steps = [step for _, each in stages for step in each]
    tasks = Tasks(report, [name for name, each in stages for _ in each])
    answers = iter(tasks.run(lambda number, advance: steps[number](advance), threads))
    return [list(islice(answers, len(each))) for _, each in stages]

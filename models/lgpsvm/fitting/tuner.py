"""Chooses and tunes a classifier on inner folds, then fits it on all the rows that it may see."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.fitting import trial
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.fitted import Fit, Rehearsal
from lgpsvm.fitting.recipes import Steps, steps_for
from lgpsvm.fitting.splits import k_folds
from lgpsvm.fitting.view import View
from lgpsvm.options import TrainOptions
from lgpsvm.predict.pipeline import from_decisions
from lgpsvm.preprocess.normalise import Kind
from lgpsvm.preprocess.selection import select_genes
from lgpsvm.results.fit import Search
from lgpsvm.svm.machine import held_out_decisions
from lgpsvm.svm.search import search
from lgpsvm.svm.space import Parameters
from lgpsvm.threads import in_parallel

_PREPARED, _SEARCHED = 0.2, 0.7  # shares of the work


@dataclass(frozen=True)
class Tuner:
    """Sees only `rows` of the cohort."""

    cohort: Cohort
    rows: Ints
    options: TrainOptions
    rng: np.random.Generator
    threads: int = 1
    progress: Callable[[float], None] = lambda share: None

    def fit(self, test: Ints | None = None) -> Fit:
        """A fit that will only ever call the `test` rows is quicker, and calls them the same."""
        cohort, steps, rows = self.cohort, self._steps, np.sort(self.rows)
        kind, odd = steps.screen(cohort, rows)
        rows = np.setdiff1d(rows, list(odd))
        genes = self._panel(rows)
        if genes is not None:
            panel = cohort.of_genes(genes)
            # These rows chose the genes, so they cannot judge which normalisation suits them.
            kind = kind if kind in ("none", "log") else trial.kinds(panel, rows)[0]
            odd |= trial.odd_rows(panel, rows, [kind])
            rows = np.setdiff1d(rows, list(odd))
        inner = self if genes is not None else replace(self, cohort=cohort.shared_part(kind, rows))

        splits = k_folds(rows, cohort.classes, cohort.groups, self.rng)
        # One sample a class leaves nothing to hold out.
        splits = steps.enough(splits, cohort.classes) or [(rows, rows)]

        def prepare(number: int) -> View:
            self.progress(_PREPARED * number / len(splits))
            train, test = splits[number]
            return inner._view(kind, self._panel(train), train, test)

        views = in_parallel(prepare, range(len(splits)), self.threads)
        parameters, trace = self._search(views)

        def rehearse(number: int) -> Rehearsal:
            self.progress(_SEARCHED + (1 - _SEARCHED) * number / (len(views) + 1))
            return Rehearsal.of(steps, views[number], parameters)

        rehearsals = in_parallel(rehearse, range(len(views)), self.threads)
        del views[:]
        is_plain = not (cohort.missing.any() or cohort.batches.any())
        view = self._view(kind, genes, rows, test if is_plain else None)
        return Fit.of(steps, view, parameters, rehearsals, trace, genes, odd, test is not None)

    def quick_scores(self, test: Ints, kind: Kind | None = None) -> Floats:
        """Test rows x classes, from a fit without inner folds.

        All that depends on the labels is fitted again, but at the swarm's starting point.
        """
        steps = self._steps
        kind = kind or steps.screen(self.cohort, np.sort(self.rows))[0]
        view = self._view(kind, self._panel(self.rows), self.rows, test)
        problem = steps.search_fold(view).problem
        return from_decisions(held_out_decisions(problem, steps.start, len(test)), None)[1]

    @cached_property
    def _steps(self) -> Steps:
        return steps_for(self.options)

    def _view(self, kind: Kind, genes: Ints | None, train: Ints, test: Ints | None) -> View:
        cohort = self.cohort if genes is None else self.cohort.of_genes(genes)
        return self._steps.view(cohort, kind, train, test)

    def _panel(self, rows: Ints) -> Ints | None:
        """The genes that these rows choose, or None where all are kept."""
        count = self.options.max_genes
        if count is None or count >= self.cohort.values.shape[1]:
            return None
        view = View.of(self.cohort, "ranks", rows)
        stats = view.stats
        if np.count_nonzero(view.usable) >= count:
            stats = replace(stats, variance=stats.variance * view.usable)
        return select_genes(view.values, rows, self.cohort.classes, stats, count)

    def _search(self, views: list[View]) -> tuple[Parameters, Search]:
        steps, options = self._steps, self.options
        folds = in_parallel(steps.search_fold, views, self.threads)
        settings = steps.swarm(sum(len(fold.test_classes) for fold in folds))
        if options.particles:
            settings["particles"] = options.particles
        if options.iterations:
            settings["iterations"] = options.iterations
        best, fitness = search(
            folds,
            steps.space,
            rng=self.rng,
            threads=self.threads,
            progress=lambda share: self.progress(_PREPARED + (_SEARCHED - _PREPARED) * share),
            **settings,
        )
        found = {name: getattr(best, name) for name in steps.space.names}
        return best, Search(particles=settings["particles"], fitness=fitness, parameters=found)

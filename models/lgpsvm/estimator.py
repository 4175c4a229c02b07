"""The whole pipeline as a scikit-learn classifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lgpsvm.arrays import Floats
from lgpsvm.cleaning.objects import texts_of
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.tuner import Tuner
from lgpsvm.options import Kernel, Recipe, TrainOptions
from lgpsvm.predict.classifier import Calls
from lgpsvm.threads import single_threaded_blas, thread_count

_NUMBERS = {"dtype": np.float64, "order": "C", "ensure_all_finite": "allow-nan"}


class LGPClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Normaliser, PCA and an SVM tuned by a particle swarm.

    The parameters are `lgpsvm.train`'s options, with `random_state` as the seed. NaN is a missing
    value. `predict` always names a class; `lgpsvm.Model` is what withholds doubtful calls.
    After `fit`, `search_` holds the swarm's progress and the parameters it chose, and `genes_`
    the columns that `max_genes` kept.
    """

    def __init__(
        self,
        recipe: Recipe = "auto",
        kernel: Kernel = "lgp",
        particles: int | None = None,
        iterations: int | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        max_genes: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.kernel = kernel
        self.particles = particles
        self.iterations = iterations
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.max_genes = max_genes

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each sample's patient; a patient's samples stay in one inner fold.

        A sample whose group is missing counts as a patient of its own.
        """
        options = TrainOptions(
            recipe=self.recipe,
            kernel=self.kernel,
            particles=self.particles,
            iterations=self.iterations,
            max_genes=self.max_genes,
        )
        values, labels = validate_data(self, X, y, **_NUMBERS)
        check_classification_targets(labels)
        check_consistent_length(labels, groups)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Training needs two classes or more; y has one class.")
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        patients = None if groups is None else texts_of(np.asarray(groups, object))
        with single_threaded_blas():
            cohort, rng = Cohort.of(values, classes, patients), np.random.default_rng(seed)
            cohort = replace(cohort, threads=thread_count(self.n_jobs))
            tuner = Tuner(cohort, np.arange(len(values)), options, rng, cohort.threads)
            fit = tuner.fit()
        self.classifier_, self.search_, self.genes_ = fit.classifier, fit.search, fit.genes
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        calls = self._classify(X)
        return np.asarray(self.classes_[calls.classes])

    @available_if(lambda self: self.recipe == "auto")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Under equal class priors."""
        return np.asarray(self._classify(X).probabilities)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Higher for a likelier class. With two classes, one column that favours the second."""
        scores = self._classify(X).scores
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def _classify(self, X: ArrayLike) -> Calls:
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, **_NUMBERS)
        return self.classifier_.classify(values if self.genes_ is None else values[:, self.genes_])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

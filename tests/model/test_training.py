import inspect
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from tests import simulated

import lgpsvm
from lgpsvm.limits import Limits


@parametrize_with_checks(
    [lgpsvm.LGPClassifier(), lgpsvm.LGPClassifier("paper", particles=10, iterations=3)]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_estimator_does_not_take_missing_groups_for_one_patient():
    dataset, estimator = simulated.cohort(), lgpsvm.LGPClassifier(random_state=0)
    alone = estimator.fit(dataset.values, dataset.labels).search_
    gaps = [None, np.nan] * (len(dataset.samples) // 2)
    assert estimator.fit(dataset.values, dataset.labels, gaps).search_ == alone


@pytest.mark.parametrize("recipe", ["auto", "paper"])
@pytest.mark.parametrize("kernel", ["lgp", "linear", "gaussian", "polynomial"])
def test_every_kernel_learns_and_the_estimator_gives_the_same_model(recipe, kernel):
    dataset, fresh = simulated.cohort(), simulated.cohort(seed=1)
    model = lgpsvm.train(dataset, recipe=recipe, kernel=kernel, validation="none", seed=3)
    estimator = lgpsvm.LGPClassifier(recipe, kernel, random_state=3)
    calls = estimator.fit(dataset.values, dataset.labels).predict(fresh.values)
    assert estimator.search_ == model.result.search
    assert calls.tolist() == [each.top_class for each in model.predict(fresh)] == fresh.labels


@pytest.mark.parametrize("recipe", ["auto", "paper"])
@pytest.mark.parametrize("sizes, scoring", [((15, 15), "roc_auc"), ((9, 9, 9), "top_k_accuracy")])
def test_either_recipe_has_a_decision_function_for_scorers(recipe, sizes, scoring):
    dataset, estimator = simulated.cohort(sizes), lgpsvm.LGPClassifier(recipe, particles=6)
    assert (
        cross_val_score(estimator, dataset.values, dataset.labels, scoring=scoring, cv=3).min() == 1
    )


def test_help_shows_every_option():
    assert {"max_genes", "seed"} <= set(inspect.signature(lgpsvm.train).parameters)
    assert "max_genes: The model needs at most" in lgpsvm.train.__doc__


def test_the_hybrid_kernel_finds_what_a_line_cannot():
    values = np.random.default_rng(0).normal(size=(150, 2))
    labels = np.where(values[:, 0] * values[:, 1] > 0, "same", "opposite").tolist()
    result = lgpsvm.train(lgpsvm.Dataset(values, labels, ["x", "y"], labels)).result
    assert result.baselines["linear_svm"].difference.low > 0.1


@pytest.mark.parametrize("recipe", ["auto", "paper"])
@pytest.mark.parametrize("validation", ["nested", "none"])
def test_the_number_of_threads_changes_nothing(recipe, validation):
    dataset = simulated.cohort(effect=0.6)
    alone, *others = (
        simulated.train(dataset, recipe=recipe, validation=validation, n_jobs=n) for n in (1, 2, 13)
    )
    for other in others:
        assert (other.result, other.predict(dataset)) == (alone.result, alone.predict(dataset))


def test_progress_rises_to_one_and_can_stop_the_work():
    seen = []
    simulated.train(simulated.cohort(), progress=lambda stage, share: seen.append(share))
    assert seen == sorted(seen) and seen[-1] == 1

    def stop(stage, share):
        if share > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        simulated.train(simulated.cohort(), progress=stop, n_jobs=3)


def test_gaps_constant_genes_and_the_smallest_classes_are_no_obstacle():
    dataset = simulated.cohort((3, 3), effect=5)
    dataset.values[np.random.default_rng(0).random((6, 200)) < 0.1] = np.nan
    dataset.values[:, 50], dataset.values[:, 51] = np.nan, 1
    for recipe in ("auto", "paper"):
        model = simulated.train(dataset, recipe=recipe)
        assert [each.top_class for each in model.predict(dataset)] == dataset.labels


def test_a_dataset_takes_a_data_frame_and_refuses_names_that_do_not_fit():
    frame = pd.DataFrame(simulated.cohort((9, 9)).values)
    model = simulated.train(lgpsvm.Dataset(frame, frame.index, frame.columns, frame.index // 9))
    assert (model.classes, model.genes[:2]) == (["0", "1"], ["0", "1"])
    for short in ({"genes": ["G0"]}, {"groups": ["p"]}):
        with pytest.raises(lgpsvm.DataError, match="need a row for each"):
            replace(simulated.cohort(), **short)


def with_row(dataset, value):
    dataset.values[4] = value
    return dataset


@pytest.mark.parametrize(
    "dataset, options, message",
    [
        (replace(simulated.cohort(), labels=None), {}, "needs labels"),
        (simulated.cohort((9,)), {}, "Every sample has the label 'A'"),
        (simulated.cohort((9, 2)), {}, "Too few samples in class 'B'"),
        (simulated.cohort((9, 1)), {"validation": "none"}, "Too few samples in class 'B'"),
        (replace(simulated.cohort((3, 3)), groups=list("uvwxxy")), {}, "'B'.*one group once"),
        (with_row(simulated.cohort(), np.inf), {}, "'s4' has an infinite"),
        (replace(simulated.cohort(), values=np.ones((36, 200))), {}, "No gene differs"),
        (simulated.cohort(), {"limits": Limits(samples=35)}, "36 training samples"),
        (simulated.cohort(), {"limits": Limits(classes=2)}, "3 classes"),
        (simulated.cohort(), {"kernal": "lgp"}, "kernal"),
    ],
)
def test_what_cannot_be_trained_on_is_refused_by_name(dataset, options, message):
    with pytest.raises(lgpsvm.DataError, match=message):
        lgpsvm.train(dataset, **options)

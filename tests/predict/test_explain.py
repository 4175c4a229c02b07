from pathlib import Path

import numpy as np
import pytest
from tests import simulated

import lgpsvm

FRESH = simulated.cohort(seed=1)


@pytest.mark.parametrize(
    "options, moved", [({}, 0), ({}, 0.7), ({"recipe": "paper"}, 0), ({"max_genes": 12}, 0.7)]
)
def test_the_genes_for_a_call_are_the_markers_of_its_class_and_the_runner_up(options, moved):
    model = simulated.train(simulated.cohort(), validation="none", **options)
    sent = FRESH.changed(values=FRESH.values * np.random.default_rng(0).lognormal(0, moved, 200))
    explained = model.predict(sent, explain=True)
    assert [each.model_copy(update={"explanation": None}) for each in explained] == model.predict(
        sent
    )
    firsts = [
        "ABC?"[min(int(each.explanation.genes_for[0].gene[1:]) // 8, 3)] for each in explained
    ]
    pairs = [{each.top_class, each.explanation.runner_up} for each in explained]
    assert np.mean([first in pair for first, pair in zip(firsts, pairs, strict=True)]) > 0.8
    for call in explained:
        found = call.explanation
        assert found.runner_up != call.top_class
        assert all(each.weight > 0 for each in found.genes_for)
        assert all(each.weight < 0 for each in found.genes_against)
        assert call.label or not all(check.passed for check in found.checks)


def test_a_genes_range_holds_nine_in_ten_of_its_class():
    model = simulated.train(simulated.cohort((60, 60)), validation="none")
    inside = [
        gene.ranges[call.top_class][0] < gene.value < gene.ranges[call.top_class][1]
        for call in model.predict(simulated.cohort((60, 60), seed=1), explain=True)
        for gene in call.explanation.genes_for
    ]
    assert 0.82 < np.mean(inside) < 0.96


def test_a_format_1_model_asks_to_be_trained_again():
    folder = Path(__file__).parents[1] / "fixtures" / "format1"
    model = lgpsvm.load_model(folder / "auto.joblib")
    with pytest.raises(lgpsvm.DataError, match="Train it again"):
        model.predict(lgpsvm.read_dataset(folder / "samples.csv"), explain=True)

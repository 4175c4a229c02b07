"""One plain reading of a partly labelled file serves training, evaluation and prediction."""

import numpy as np
from tests.io.files import read, text

import lgpsvm


def test_unlabelled_samples_are_not_trained_on_but_are_predicted():
    values = np.random.default_rng(0).normal(8, 1, (12, 5)).round(3).tolist()
    labels = ["A", "B"] * 5 + ["", "NA"]
    rows = [[f"s{n}", labels[n], *values[n]] for n in range(12)]
    dataset = read(text([["sample", "label", "g1", "g2", "g3", "g4", "g5"], *rows]))
    model = lgpsvm.train(dataset, validation="none", particles=2, iterations=2, n_jobs=1)
    assert (model.classes, model.dataset.samples) == (["A", "B"], 10)
    assert "2 samples have no label and are left out: 's10', 's11'." in model.dataset.notes
    assert model.evaluate(dataset).dataset.samples == 10
    assert len(model.predict(dataset)) == 12

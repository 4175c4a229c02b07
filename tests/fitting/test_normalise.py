import numpy as np
import pytest
from scipy.stats import gumbel_r, rankdata
from tests import simulated

from lgpsvm.preprocess.normalise import Normaliser, is_unlogged, normalise


@pytest.mark.parametrize("step, offset", [(1, 0), (-0.1, -0.0), (1e-15, 1), (1e-15, -1)])
def test_rank_scores_are_gumbel_quantiles_and_ties_share_their_mean(step, offset):
    values = np.random.default_rng(0).integers(-20, 20, (5, 150)) * float(step) + offset
    values[:, :2] = 0.0, -0.0
    for row, scores in zip(values, normalise(values, "ranks"), strict=True):
        untied = gumbel_r.ppf((rankdata(row, "ordinal") - 0.5) / 150)
        np.testing.assert_allclose(scores, [untied[row == v].mean() for v in row], atol=1e-6)


@pytest.mark.parametrize("fills_gaps", [True, False])
def test_missing_genes_take_their_usual_scores_or_an_even_spread_with_them(fills_gaps):
    rng = np.random.default_rng(0)
    values, profile = rng.integers(0, 30, (6, 80)).astype(float), rng.normal(size=80)
    values[rng.random(values.shape) < np.linspace(0.05, 1, 6)[:, None]] = np.nan
    every = gumbel_r.ppf((np.arange(80) + 0.5) / 80)
    found = Normaliser("ranks", profile, fills_gaps).apply(values)
    assert np.array_equal(np.isnan(found), np.isnan(values))
    for row, scores, there in zip(values, found, ~np.isnan(values), strict=True):
        spread = (np.arange(there.sum()) + 0.5) * 80 / max(there.sum(), 1)
        left = every[there[profile.argsort()] if fills_gaps else spread.astype(int)]
        expected = [left[np.sort(row[there]) == value].mean() for value in row[there]]
        np.testing.assert_allclose(scores[there], expected, atol=1e-6)


@pytest.mark.parametrize("kind", ["ranks", "depth_log", "centred"])
def test_dropping_the_lowly_expressed_genes_does_not_move_the_rest(kind):
    values = simulated.cohort().values
    values = np.log2(values) if kind == "centred" else values
    whole = normalise(values, kind)
    normaliser = Normaliser(kind, whole.mean(axis=0, dtype=np.float64))
    low = values.mean(axis=0) < np.median(values)
    partial = normaliser.apply(np.where(low, np.nan, values))
    assert np.isnan(partial[:, low]).all()
    assert np.abs(partial - whole)[:, ~low].mean() < 0.05


@pytest.mark.parametrize("genes", [3, 9, 60, 200])
def test_raw_values_are_told_from_logged_ones_whatever_one_sample_is(genes):
    raw = simulated.cohort().values[:, -genes:]
    logged = np.log2(raw)
    assert is_unlogged(raw) and not is_unlogged(logged) and not is_unlogged(logged - 7)
    assert is_unlogged(np.vstack([logged[:1], raw]))
    assert not is_unlogged(np.vstack([raw[:1], logged]))


def test_ranks_are_given_up_when_the_signal_is_in_a_samples_level():
    dataset = simulated.cohort((15, 15), effect=0)
    dataset.values[:] = np.log2(dataset.values) + np.repeat([0, 0.5], 15)[:, None]
    model = simulated.train(dataset)
    assert model.classifier.pipeline.normaliser.kind == "none"
    assert model.result.metrics.balanced_accuracy.value == 1

import numpy as np
import pytest
from scipy.stats import kstest
from tests import simulated

import lgpsvm
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.validation.permutation import Shuffler


def shuffles(classes, patients=None, batches=None):
    rng = np.random.default_rng(0)
    cohort = Cohort.of(rng.normal(size=(len(classes), 3)), np.array(classes), patients, batches)
    shuffler = Shuffler.of(cohort)
    return np.array([shuffler.shuffled(rng) for _ in range(200)])


def test_every_order_of_the_labels_comes_up():
    assert len(np.unique(shuffles([0, 0, 1, 1, 1]), axis=0)) == 10


def test_a_patients_samples_keep_one_label():
    found = shuffles([0, 0, 0, 1, 1, 1], list("aabcdd"))
    assert (found[:, 0] == found[:, 1]).all() and (found[:, 4] == found[:, 5]).all()
    assert len(np.unique(found, axis=0)) == 6


def test_paired_samples_trade_labels_with_each_other():
    found = shuffles([0, 1] * 3, list("aabbcc"))
    assert (found[:, ::2] != found[:, 1::2]).all() and len(np.unique(found, axis=0)) == 8


def test_labels_stay_in_their_batch():
    found = shuffles([0, 0, 1, 1, 1, 0], batches=list("xxxyyy"))
    assert (found[:, :3].sum(axis=1) == 1).all() and len(np.unique(found, axis=0)) == 9


def test_a_batch_of_one_patient_holds_no_label():
    assert len(np.unique(shuffles([0, 0, 1, 1], batches=list("wxyz")), axis=0)) == 6


@pytest.mark.parametrize("options", [{}, {"recipe": "paper"}, {"max_genes": 10}])
def test_a_real_signal_gets_the_least_p_value_on_any_number_of_threads(options):
    one, two = (
        simulated.train(simulated.cohort(), permutations=19, n_jobs=n, validation="none", **options)
        for n in (1, 2)
    )
    assert one.result.permutation_test == two.result.permutation_test
    assert one.result.permutation_test.p_value == 1 / 20
    assert one.result.permutation_test.null_mean == pytest.approx(0.5, abs=0.1)


def test_p_values_are_uniform_without_a_signal():
    models = (
        simulated.train(
            simulated.cohort((10, 10), 120, 0, seed), permutations=19, validation="none", seed=seed
        )
        for seed in range(25)
    )
    values = np.array([model.result.permutation_test.p_value for model in models])
    assert kstest(values - 1 / 40, "uniform").pvalue > 0.01


def test_permutations_report_progress_and_can_be_stopped():
    def stop(stage, fraction):
        if stage == "permuting":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lgpsvm.train(simulated.cohort(), permutations=100_000, progress=stop)

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import recall_score
from tests import simulated

import lgpsvm
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.options import TrainOptions
from lgpsvm.trainable import check_trainable
from lgpsvm.validation import batches
from lgpsvm.validation.metrics import Scorecard


def numbered(table):
    """The batch and class of each sample, from batches x classes counts."""
    return np.divmod(np.repeat(np.arange(np.size(table)), np.ravel(table)), len(table[0]))


def cohort_of(table, groups=None):
    batch, classes = numbered(table)
    values = np.random.default_rng(0).normal(size=(len(batch), 3))
    return Cohort.of(values, classes, groups, [f"{b:03}" for b in batch])


def batched(table, effect=0.0, seed=0):
    """A cohort in which each batch shifts every gene."""
    batch, classes = numbered(table)
    dataset = simulated.cohort(np.sum(table, axis=0), effect=effect, seed=seed)
    batch = batch[np.argsort(classes, kind="stable")]
    shifts = np.random.default_rng(seed + 100).normal(0, 0.5, (len(table), 200))
    return replace(
        dataset, values=dataset.values * 2 ** shifts[batch], batches=[f"lab{b}" for b in batch]
    )


@pytest.mark.parametrize(
    "table", [[[26, 4], [5, 30]], [[20, 3, 0], [2, 20, 3], [0, 4, 20]], [[9, 0], [3, 12], [0, 9]]]
)
def test_calls_that_follow_the_batch_score_no_more_than_chance(table):
    batch, classes = numbered(table)
    calls = np.argmax(table, axis=1)[batch]
    plain = Scorecard(list("ABC")[: len(table[0])], classes, calls, np.arange(len(batch)))
    card = batches.apart_from_batch(plain, batch)
    assert plain.balanced_accuracy().value > 0.8
    assert card.balanced_accuracy().value == pytest.approx(
        batches.chance_within_batches(card, batch)
    )


def test_batch_alone_scores_what_its_commonest_class_would():
    score, predicts = batches.batch_alone(cohort_of([[26, 4], [5, 30]]))
    assert predicts and score == pytest.approx((26 / 31 + 30 / 34) / 2)
    assert batches.batch_alone(cohort_of([[15, 15], [20, 20]])) == (0.5, False)


def test_an_evenly_mixed_batch_does_not_hide_two_uneven_ones():
    assert batches.batch_alone(cohort_of([[20, 20], [18, 2], [2, 18]]))[1]


def test_a_batch_for_each_patient_predicts_nothing():
    table = [[2, 0]] * 10 + [[0, 2]] * 10
    patients = [f"p{row // 2}" for row in range(40)]
    assert batches.batch_alone(cohort_of(table, patients)) == (0.5, False)


@pytest.mark.parametrize(
    "table, confounded",
    [
        ([[5, 5, 0], [0, 5, 5]], []),
        ([[5, 5, 0], [0, 0, 5]], [2]),
        ([[5, 5, 0, 0], [0, 0, 5, 5]], [0, 1, 2, 3]),
    ],
)
def test_classes_that_no_batch_links(table, confounded):
    assert batches.confounded_classes(cohort_of(table)).tolist() == confounded


def test_an_outcome_that_depends_only_on_batch_is_not_claimed():
    result = simulated.train(batched([[26, 4], [4, 26]])).result
    assert result.claim != "better_than_chance" and "Expect" not in result.headline
    assert result.metrics.balanced_accuracy.value < 0.7
    assert result.batches.adjusted and result.batches.batch_alone == pytest.approx(26 / 30)
    assert result.batches.rows["lab0"].classes == {"A": 26, "B": 4}
    assert not result.label_errors_checked and not result.possible_label_errors


def test_where_class_and_batch_coincide_the_data_cannot_tell():
    result = simulated.train(batched([[15, 0], [0, 15]], effect=3)).result
    assert (result.claim, result.metrics) == ("confounded", None)
    assert result.batches.confounded_classes == ["A", "B"]
    assert result.batches.new_lab is None
    assert type(result).model_validate_json(result.model_dump_json()) == result


def test_a_class_with_a_batch_of_its_own_is_left_out_of_the_estimate():
    result = simulated.train(batched([[15, 15, 0], [0, 0, 15]], effect=3)).result
    assert result.batches.confounded_classes == ["C"]
    assert result.per_class["C"].sensitivity is None
    assert (result.claim, result.chance) == ("better_than_chance", 0.5)


def test_a_real_signal_is_claimed_for_these_samples_and_for_a_new_lab():
    dataset = batched([[10, 10], [12, 8], [8, 12]], effect=3)
    result = simulated.train(dataset).result
    assert result.claim == "better_than_chance" and "at a new lab" in result.headline
    assert result.batches.new_lab.value > 0.9
    assert [each.batch for each in result.predictions] == dataset.batches
    for name, row in result.batches.rows.items():
        own = [(p.true_class, p.top_class) for p in result.predictions if p.batch == name]
        expected = recall_score(*zip(*own, strict=True), average="macro")
        assert row.balanced_accuracy.value == pytest.approx(expected)
        assert row.left_out.value > 0.8


def test_a_signal_that_differs_between_labs_fails_at_a_new_one():
    dataset = batched([[15, 15]] * 3)
    for number in range(3):
        rows = (np.array(dataset.batches) == f"lab{number}") & (np.array(dataset.labels) == "A")
        dataset.values[rows, 30 * number : 30 * number + 30] *= 8
    result = lgpsvm.train(dataset, particles=1, iterations=1).result
    assert result.metrics.balanced_accuracy.value > 0.85
    assert result.batches.new_lab.low < 0.5 and result.batches.new_lab.value < 0.7


def test_a_batch_is_left_out_only_where_the_others_hold_every_class():
    cohort = cohort_of([[5, 5, 5], [5, 5, 0], [5, 0, 1]])
    assert [set(cohort.batches[test]) for _, test in batches.left_out_splits(cohort)] == [{2}, {1}]


def test_many_batches_are_left_out_in_five_sets_with_their_patients():
    cohort = cohort_of([[2, 2]] * 40, [f"p{(row + 1) // 2}" for row in range(160)])
    splits = batches.left_out_splits(cohort)
    assert len(splits) == 5 and sum(len(test) for _, test in splits) == 160
    for train, test in splits:
        assert not set(cohort.batches[train]) & set(cohort.batches[test])
        assert not set(cohort.groups[train]) & set(cohort.groups[test])


def test_joined_cohorts_keep_their_own_batches_and_are_left_out_whole():
    parts = [batched([[22, 3], [3, 22]], seed=seed) for seed in (0, 1)]
    joined = lgpsvm.read_dataset(parts)
    result = simulated.train(joined).result
    assert len(result.batches.rows) == 4 and result.batches.adjusted
    assert result.claim != "better_than_chance"
    cohort, _ = check_trainable(joined, TrainOptions())
    tests = [test.tolist() for _, test in batches.left_out_splits(cohort)]
    assert sorted(tests) == [[*range(50)], [*range(50, 100)]]


@pytest.mark.parametrize("seed", range(3))
def test_samples_of_unknown_batch_cannot_vouch_for_a_signal(seed):
    whole = batched([[36, 4], [4, 36]], seed=seed)
    dataset = replace(whole, batches=[b * (row % 2) for row, b in enumerate(whole.batches)])
    assert any("without a batch" in note for note in dataset.notes)
    assert simulated.train(dataset).result.claim != "better_than_chance"


def test_a_batch_column_that_names_one_batch_alone_is_found(tmp_path):
    rows = [f"s{n},{'ab'[n % 2]},{'second' * (n < 4)},{n}.5,{n % 3}.25" for n in range(10)]
    (tmp_path / "data.csv").write_text("\n".join(["sample,label,batch,TP53,MYC", *rows]))
    assert lgpsvm.read_dataset(tmp_path / "data.csv").batches == ["second"] * 4 + ["(no batch)"] * 6

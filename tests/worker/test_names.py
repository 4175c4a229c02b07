"""Names as pointers: when one moves by itself, by hand, and after a delete."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.worker.stored import GENES, RESULT, SUMMARY, add_model, facts, scoring

from lgpsvm.errors import DataError
from lgpsvm.options import TrainOptions
from lgpsvm.results.fit import Adaptation
from lgpsvm_worker.failures import NotFoundError
from lgpsvm_worker.store.name_rule import objection
from lgpsvm_worker.store.tables import new_id

UNTESTED = {"metrics": None, "claim": "untested"}
CHANCE = {"metrics": scoring(0.52), "claim": "no_better_than_chance"}


def adapted(parent="0123456789ab"):
    lab = {"dataset": SUMMARY, "source": {}, "labelled": 0, "class_mix": {}}
    return UNTESTED | {"adaptation": Adaptation(parent=parent, parent_name=None, **lab)}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({}, {"metrics": scoring(0.86)}),
        ({}, {"classes": ["ER-", "ER+"], "genes": [*GENES[:9:-1], "another"]}),
        (CHANCE, {}),
        (CHANCE, CHANCE),
        (UNTESTED, UNTESTED),
        (UNTESTED, {}),
    ],
)
def test_a_like_model_that_is_not_clearly_worse_may_take_a_name(old, new):
    assert objection(facts(**old), facts(**new)) is None


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ({}, {"classes": ["ER+", "ER-", "normal"]}, "its classes are"),
        ({}, {"genes": GENES[:20]}, "they share 20"),
        ({"genes": GENES[:20]}, {}, "they share 20"),
        ({}, {"metrics": scoring(0.8)}, "80.0%, clearly below that one's 90.0%"),
        ({}, UNTESTED, "no estimate"),
        ({}, {"claim": "confounded"}, "batches"),
        ({}, {"metrics": scoring(0.9, 0.45), "claim": "too_few_samples"}, "too few samples"),
        (UNTESTED, CHANCE, "no better than chance"),
        (UNTESTED, adapted(), "adapted"),
    ],
)
def test_any_other_may_not(old, new, reason):
    assert reason in objection(facts(**old), facts(**new))


def test_a_job_says_why_the_name_stayed_and_how_to_move_it(store):
    good = add_model(store, "ER/PR")
    run = store.runs.claim(store.jobs.add(new_id(), TrainOptions(name="ER/PR"), SUMMARY))
    store.files.bundle(run.claim).touch()
    store.runs.succeed(run, facts(**CHANCE), RESULT)

    naming = store.jobs.get(run.job_id).naming
    assert store.models.resolve("ER/PR") == naming.model_id == good.id
    assert not naming.moved
    assert "52.0%" in naming.message
    assert f'PUT /names/ER%2FPR with {{"model_id": "{run.claim}"}}' in naming.remedy
    assert [each.names for each in store.models.page(9, 0)[0]] == [[], ["ER/PR"]]


def test_promoting_and_rolling_back_leave_a_history(store):
    first, second = add_model(store, "er"), add_model(store, "er")
    bad = add_model(store, **CHANCE)
    for wanted in (bad.id, first.identity, "er"):
        name = store.names.point("er", wanted)
    assert [(move.model_id, move.cause) for move in name.history] == [
        (first.id, "promoted"),
        (bad.id, "promoted"),
        (second.id, "imported"),
        (first.id, "imported"),
    ]
    assert store.names.all() == [name]
    assert store.models.get("er").id == first.id


def test_a_name_needs_a_model_and_one_line(store):
    with pytest.raises(NotFoundError):
        store.names.point("er", "nul\x00 é")
    with pytest.raises(DataError, match="name"):
        store.names.point("two\nlines", add_model(store).id)
    assert store.names.all() == []


def test_deleting_a_name_keeps_its_model(store):
    model = add_model(store, "er")
    store.names.delete("er")
    assert store.models.get(model.id).names == []
    with pytest.raises(NotFoundError):
        store.models.resolve("er")


def test_after_a_delete_a_name_goes_back_but_never_to_a_model_that_was_rolled_back(store):
    first, second, third = (add_model(store, "er") for _ in range(3))
    store.names.point("er", second.id)
    assert store.models.delete("er") == second.id
    assert store.models.resolve("er") == first.id
    store.models.delete("er")
    with pytest.raises(NotFoundError, match="was deleted"):
        store.models.resolve("er")
    assert store.models.resolve(None) == third.id
    assert add_model(store, "er", **CHANCE).names == ["er"]


def test_after_a_delete_a_name_does_not_go_back_to_other_classes(store):
    add_model(store, "er", classes=["ALL", "AML"])
    store.names.point("er", add_model(store).id)
    store.models.delete("er")
    assert store.names.get("er").model_id is None


def test_of_racing_models_the_good_one_ends_up_with_the_name(store):
    with ThreadPoolExecutor(5) as pool:
        kinds = [CHANCE, CHANCE, {}, CHANCE, CHANCE]
        added = list(pool.map(lambda kind: add_model(store, "er", **kind), kinds))
    assert store.models.resolve("er") == added[2].id


def test_an_imported_model_finds_the_parent_it_was_adapted_from(store):
    parent = add_model(store)
    child = add_model(store, **adapted(parent.identity))
    assert (child.parent_id, child.job_id, child.origin) == (parent.id, None, "imported")
    assert child.source == {"data": "cohort.csv", "label_column": "ER"}

"""Users upload bundles, so one with a right checksum must still be refused or be harmless."""

import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from tests import simulated
from tests.model import forging

import lgpsvm
from lgpsvm.bundle import schema

FIXTURES = Path(__file__).parents[1] / "fixtures"
NEW = simulated.cohort((1, 1, 1), genes=60, seed=1)

# Forged numbers may overflow on their way to a call that is withheld.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    """Of a model that has nearly every optional entry."""
    cohort = simulated.cohort(genes=60).changed(batches=["x", "y"] * 18)
    path = tmp_path_factory.mktemp("forged") / "model.joblib"
    simulated.train(cohort, max_genes=20, permutations=2).save(path)
    return forging.opened(path)[1]


def forged(tmp_path, document, place, value, version=2):
    forging.write(tmp_path / "forged.joblib", version, forging.changed(document, place, value))
    return lgpsvm.load_model(tmp_path / "forged.joblib")


def test_format_2_keeps_its_entries():
    """Released files have these names. To change one, add a format and a step that migrates."""

    def names(entry, place):
        if hasattr(entry, "entry"):
            return names(entry.entry, place)
        if not hasattr(entry, "entries"):
            return []
        inner = [line for name, each in entry.entries.items() for line in names(each, name)]
        return [f"{place}: {' '.join(sorted(entry.entries))}", *inner]

    pinned = (FIXTURES / "format2" / "entries.txt").read_text().splitlines()
    assert sorted(set(names(schema._MODEL, "model"))) == pinned


@pytest.mark.parametrize("version", [1, 2])
def test_a_changed_entry_is_refused_or_harmless(tmp_path, document, version):
    new, opened = NEW, 0
    if version == 1:
        document = forging.opened(FIXTURES / "format1" / "auto.joblib")[1]
        new = lgpsvm.read_dataset(FIXTURES / "format1" / "samples.csv")
    cases = [(at, each) for at, old in forging.entries(document) for each in forging.changes(old)]
    for place, value in random.Random(0).sample(cases, 250):
        with suppress(lgpsvm.BundleError):
            model = forged(tmp_path, document, place, value, version)
            if place[0] == "shared_form" and model.shared_form:
                model = model.shareable()
            assert len(model.predict(new, explain=model.classifier.can_travel)) == len(new.samples)
            opened += 1
            if opened % 25 == 0:  # drawing is slow
                assert model.report().encode()
    assert 25 < opened < 200


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("shared_form classifier novelty", None),
        ("shared_form classifier influence", np.zeros((0, 20), "<f4")),
        ("shared_form result per_class", {"A": {"samples": 1}}),
        ("result search fitness", [1e308, -1e308]),
        ("result calibration share", []),
        ("dataset samples", 0),
        ("dataset classes A", 10**400),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_would_crash_later_is_refused(tmp_path, document, place, value):
    with pytest.raises(lgpsvm.BundleError):
        forged(tmp_path, document, place.split(), value)


def test_half_a_character_is_replaced(tmp_path, document):
    model = forged(tmp_path, document, ["source"], {"data": "\udcff\N{DNA DOUBLE HELIX}.csv"})
    assert model.source == {"data": "?\N{DNA DOUBLE HELIX}.csv"}

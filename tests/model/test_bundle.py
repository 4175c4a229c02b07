import json
import os
import pickle
from contextlib import suppress
from pathlib import Path

import joblib
import numpy as np
import pytest
from tests import simulated

import lgpsvm
from lgpsvm.bundle import container

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"


@pytest.fixture(scope="module")
def model():
    return simulated.train(simulated.cohort())


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.joblib")
    return tmp_path / "model.joblib"


def test_a_saved_model_comes_back_whole(model, path):
    loaded, fresh = lgpsvm.load_model(path), simulated.cohort(seed=1)
    assert loaded.predict(fresh) == model.predict(fresh)
    assert (loaded.result, loaded.options) == (model.result, model.options)
    assert loaded.checksum == simulated.cohort().checksum()
    assert joblib.load(path)["version"] == 2


@pytest.mark.parametrize("name", ["auto", "paper"])
def test_format_1_predicts_as_it_always_has(name):
    """The first release wrote these files. They must open in every later one: never remake them."""
    expected = json.loads((FORMAT_1 / f"{name}.json").read_text())
    model = lgpsvm.load_model(FORMAT_1 / f"{name}.joblib")
    predictions = model.predict(lgpsvm.read_dataset(FORMAT_1 / "samples.csv"))
    for each, then in zip(predictions, expected, strict=True):
        assert (each.label, each.top_class) == (then["label"], then["top_class"])
        for field in ("probabilities", "gene_coverage", "novelty"):
            assert getattr(each, field) == pytest.approx(then[field], abs=1e-4)
    assert "Balanced accuracy" in model.report()


def test_loading_runs_no_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "other.joblib").write_bytes(pickle.dumps({"format": MakesAFolder()}))
    with pytest.raises(lgpsvm.BundleError, match=r"'other\.joblib' is damaged or is not"):
        lgpsvm.load_model(tmp_path / "other.joblib")
    assert not (tmp_path / "ran").exists()


def test_a_newer_format_is_refused_by_name(path):
    joblib.dump({**joblib.load(path), "version": 3}, path)
    with pytest.raises(lgpsvm.BundleError, match=r"'model\.joblib' has format 3.*Upgrade"):
        lgpsvm.load_model(path)


def test_arrays_that_do_not_fit_are_refused_despite_a_right_checksum(path):
    content = joblib.load(path)
    fields = json.loads(content["model"])
    text = json.dumps({**fields, "genes": fields["genes"] * 2})
    joblib.dump(
        {**content, "model": text, "sha256": container._digest(text, content["arrays"])}, path
    )
    with pytest.raises(lgpsvm.BundleError):
        lgpsvm.load_model(path)


def test_a_damaged_file_is_refused_or_still_the_same_model(model, path):
    whole, rng, fresh = path.read_bytes(), np.random.default_rng(0), simulated.cohort(seed=1)
    expected, opened = model.predict(fresh), 0
    for number in range(400):
        # Half of the damage goes to the start, where the pickle's own structure is.
        data, place = bytearray(whole), rng.integers(150 if number % 2 else len(whole))
        data[place : place + rng.choice([0, 1, 9, len(whole)])] = rng.bytes(rng.integers(1, 3))
        path.write_bytes(data)
        with suppress(lgpsvm.BundleError):
            assert lgpsvm.load_model(path).predict(fresh) == expected
            opened += 1
    assert opened < 20


def test_a_failed_save_keeps_the_old_file(model, path, monkeypatch):
    before = path.read_bytes()

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        model.save(path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]

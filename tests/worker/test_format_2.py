"""Bundles and a data directory of format 2. Every later release must open them: never remake them.

The directory holds two trained models under one name, an imported and an adapted one, and a
canceled job.
"""

import json
import shutil
from pathlib import Path

import pytest
from tests import servers

import lgpsvm

FIXTURES = Path(__file__).parents[1] / "fixtures/format2"


def holds(now, then):
    """Whether all that was there still is. A later release may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then, abs=1e-2) if isinstance(then, float) else then)


@pytest.mark.parametrize("name", ["auto", "paper", "panel", "cohorts", "adapted", "shared"])
def test_a_bundle_predicts_as_it_did(name):
    then = json.loads((FIXTURES / f"{name}.json").read_text())
    model = lgpsvm.load_model(FIXTURES / f"{name}.joblib")
    calls = model.predict(lgpsvm.read_dataset(FIXTURES / "samples.csv"), explain=True)
    assert holds([call.model_dump() for call in calls], then["calls"])
    assert (model.identity, model.result.headline) == (then["identity"], then["headline"])
    assert model.shareable().is_shareable and model.identity in model.report()


def test_the_data_directory_keeps_its_jobs_models_and_names(tmp_path):
    shutil.copytree(FIXTURES / "store", tmp_path, dirs_exist_ok=True)
    then = json.loads((FIXTURES / "store.json").read_text(encoding="utf-8"))
    with servers.service(tmp_path) as server:
        for route, listed in then["lists"].items():
            assert holds(server.http.get(route).json(), listed), route
        [now] = server.http.post("/predict", json=then["request"]).json()["predictions"]
        assert holds(now, {key: then[key] for key in ("label", "probabilities")})
        [canceled] = server.http.get("/jobs?status=canceled").json()["jobs"]
        server.running(server.http.post(f"/jobs/{canceled['id']}/retry").json())

"""A data directory written by the first release. It must open in every later one: never remake it.

It holds one job that succeeded, one that failed, one that was running and one that was waiting.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from tests import servers

from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store

FIXTURE = Path(__file__).parents[1] / "fixtures/format1/store"


def test_its_records_read_as_they_were_written(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    with closing(Store(Settings(data_dir=tmp_path))) as store:
        listed, total = store.jobs.page(None, 10, 0)
        assert total == 4
        assert [job.status for job in listed] == ["queued", "running", "failed", "succeeded"]
        assert listed[2].error == "The disk was full."
        job = store.jobs.get(listed[3].id)
        model = store.models.get(store.models.resolve("Müller 腫瘍"))
    assert (model.id, model.job_id) == (job.model_id, job.id)
    assert (job.options.seed, job.options.kernel) == (7, "linear")
    assert job.dataset.classes == {"type0": 6, "type1": 6}
    assert job.result.confusion_matrix.counts == [[6, 0], [0, 6]]
    assert model.metrics == job.result.metrics


def test_its_model_predicts_as_it_did(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    then = json.loads(FIXTURE.with_name("store.json").read_text())
    with servers.service(tmp_path) as server:
        [now] = server.http.post("/predict", json=then["request"]).json()["predictions"]
    assert now["label"] == then["label"]
    assert now["probabilities"] == pytest.approx(then["probabilities"], abs=1e-4)


def test_its_unfinished_jobs_run(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    with servers.service(tmp_path, heartbeat_timeout=2) as server:
        ended = [server.finish(job) for job in server.http.get("/jobs?limit=2").json()["jobs"]]
    assert [(job["status"], job["attempts"]) for job in ended] == [("succeeded", n) for n in (1, 2)]

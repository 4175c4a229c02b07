"""Generated requests and damaged files give no 500, and no answer that OpenAPI does not list."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from tests import servers
from tests.service.checks import ok
from tests.service.cohort import QUICK, cohort, mutations

from lgpsvm import example_path

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]


def test_schemathesis(tmp_path):
    with servers.service(tmp_path / "data") as server:
        server.train(cohort().csv())
        # Otherwise a request waits the full minute for a generated job with a huge swarm.
        (tmp_path / "schemathesis.toml").write_text('[parameters]\n"query.wait" = 0.01\n')
        command = [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"),
            *("--checks", ",".join(CHECKS), "--phases", "examples,coverage,fuzzing"),
            *("--max-examples", "5", "--seed", "1", "--request-timeout", "30"),
            *("--suppress-health-check", "all", "--no-color"),
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr + server.log()
        assert "Traceback" not in server.log()


def test_the_documented_examples_run(server, http):
    paths = http.get("/openapi.json").json()["paths"]
    to_train, to_predict = (
        paths[path]["post"]["requestBody"]["content"]["application/json"]["example"]
        for path in ("/train", "/predict")
    )
    own = server.finish(http.post("/train", json=to_train).json())
    for job in (own, server.train(example_path("train"), **QUICK)):
        answer = ok(http.post("/predict", json=to_predict, params={"model": job["model_id"]}))
        assert [call["sample"] for call in answer.json()["predictions"]] == ["new"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["csv", "gzip"])
def test_damaged_files_are_read_or_refused(server, http, model, pack):
    statuses = set()
    for content in mutations(pack(cohort(15).csv()), 25):
        files = {"data": ("damaged", content)}
        for path in ("/inspect", f"/predict?model={model}", f"/models/{model}/evaluate"):
            answer = http.post(path, files=files)
            statuses.add(answer.status_code)
            assert "died" not in answer.text
        answer = http.post("/train", files=files, data=QUICK)
        statuses.add(answer.status_code)
        if answer.is_success:
            assert server.finish(answer.json())["error"] is None
    assert 422 in statuses
    assert statuses <= {200, 202, 422}


def test_damaged_json_is_read_or_refused(http, model):
    statuses = set()
    for content in mutations(json.dumps(cohort(2).json(model=model)).encode(), 100):
        answers = [
            http.post("/predict", content=body, headers={"Content-Type": "application/json"})
            for body in (content, iter([content]))
        ]
        assert answers[0].status_code == answers[1].status_code, content
        statuses.add(answers[0].status_code)
    assert {200, 422} <= statuses <= {200, 404, 422}

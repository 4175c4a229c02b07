import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.servers import data_files, is_gone, wait_until
from tests.service.checks import detail
from tests.service.cohort import ENDLESS, QUICK, cohort, noise


def test_a_job_runs_to_a_result(server, http):
    accepted = http.post("/train", files=cohort().files(), data={"seed": 7, "name": ""})
    assert accepted.status_code == 202
    assert accepted.json()["status"] in ("queued", "running")
    server.finish(accepted.json())
    job = http.get(accepted.headers["location"]).json()
    assert (job["status"], job["attempts"], job["error"]) == ("succeeded", 1, None)
    assert job["progress"] == {"stage": "done", "fraction": 1.0}
    assert (job["options"]["seed"], job["options"]["name"]) == (7, None)
    assert (job["source"]["data"], job["source"]["label_column"]) == ("cohort.csv", "label")
    assert job["dataset"]["classes"] == {"type0": 10, "type1": 10, "type2": 10}
    assert job["result"]["metrics"]["balanced_accuracy"]["value"] > 0.9
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert f"job {job['id']}: attempt 1 started" in server.log()


def test_json_and_a_labels_file_train_the_same_model_as_one_file(server, http, job):
    data = cohort()
    labels = "sample,label\n" + "".join(map("{},{}\n".format, data.ids[::-1], data.labels[::-1]))
    two_files = data.files(labelled=False) | {"labels": ("labels.csv", labels)}
    for request in ({"json": data.json()}, {"files": two_files}):
        assert server.finish(http.post("/train", **request).json())["result"] == job["result"]


def with_a_word(data):
    return data.csv().replace(str(data.values[3, 5]).encode(), b"high")


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (b"", {}, "empty"),
        (cohort().csv(labelled=False), {}, "label"),
        (cohort(classes=1).csv(), {}, "type0"),
        (cohort().csv().replace(b"type2", b"rare", 1), {}, "rare"),
        (with_a_word(cohort()), {}, "high"),
        (cohort().csv(), {"kernal": "lgp"}, "Unknown option 'kernal'"),
        (cohort().csv(), {"kernel": "rbf"}, "gaussian"),
        (cohort().csv(), {"test_fraction": "nan"}, "test_fraction"),
        (cohort().csv(), {"name": "a\x00b"}, "name"),
        (cohort().csv(), {"seed": ["1", "2"]}, "two different values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_and_leaves_nothing(http, data_dir, content, options, words):
    before = http.get("/jobs").json()["total"], data_files(data_dir)
    answer = http.post("/train", files={"data": ("cohort.csv", content)}, data=options)
    assert words in detail(answer, 422)
    assert http.get("/jobs").json()["total"] == before[0]
    assert data_files(data_dir) <= before[1]


def test_a_request_of_the_wrong_shape_says_how_to_send_it(http):
    assert "multipart" in detail(http.post("/train", data={"data": "cohort.csv"}), 415)
    assert "@FILE" in detail(http.post("/train", files={"data": (None, "cohort.csv")}), 422)
    assert "'file'" in detail(http.post("/train", files={"file": ("a.csv", b"1")}), 422)
    broken = {"Content-Type": "multipart/form-data; boundary=x"}
    assert detail(http.post("/train", content=b"nonsense", headers=broken), 400)
    cut = (
        b'--x\r\nContent-Disposition: form-data; name="data"; filename="a"\r\n\r\n' + cohort().csv()
    )
    assert "cut short" in detail(http.post("/train", content=cut, headers=broken), 400)


def test_one_idempotency_key_makes_one_job(server, http, data_dir):
    key = {"Idempotency-Key": "../run 1"}
    before = data_files(data_dir)
    with ThreadPoolExecutor(4) as pool:
        jobs = list(pool.map(lambda _: server.submit(cohort().csv(), key, **QUICK), range(4)))
    [job_id] = {job["id"] for job in jobs}
    server.finish(jobs[0])
    uploads = {name for name in data_files(data_dir) - before if name.startswith("uploads")}
    assert uploads == {f"uploads/{job_id}.npz"}
    for data, options in ((cohort(seed=1), QUICK), (cohort(), {})):
        answer = http.post("/train", files=data.files(), data=options, headers=key)
        assert job_id in detail(answer, 422)


def test_cancel_ends_the_process_and_the_next_job_runs(server, http):
    running, waiting = (server.submit(noise(600, 400).csv(), **ENDLESS) for _ in range(2))
    assert server.running(running)["status"] == "running"
    assert server.job(running, wait=0.2)["status"] == "running"
    [trainer] = server.trainers()
    for job in (waiting, running, running):
        assert http.post(f"/jobs/{job['id']}/cancel").json()["status"] == "canceled"
    wait_until(lambda: is_gone(trainer), "the process to end", seconds=5)
    done = server.train(cohort().csv(), **QUICK)
    assert [server.job(job)["attempts"] for job in (running, waiting)] == [1, 0]
    assert server.job(running)["model_id"] is None
    assert "already succeeded" in detail(http.post(f"/jobs/{done['id']}/cancel"), 409)


def test_a_canceled_job_can_run_again(server, http):
    job = server.submit(noise().csv(), **ENDLESS)
    retry, cancel = (f"/jobs/{job['id']}/{action}" for action in ("retry", "cancel"))
    assert detail(http.post(retry), 409)
    http.post(cancel)
    again = http.post(retry)
    assert (again.status_code, again.headers["location"]) == (202, f"/jobs/{job['id']}")
    assert server.running(job)["status"] == "running"
    http.post(cancel)


def test_deleting_removes_the_files(server, http, data_dir):
    job = server.train(cohort().csv(), **QUICK)
    upload, bundle = f"uploads/{job['id']}.npz", f"models/{job['model_id']}.joblib"
    assert {upload, bundle} <= data_files(data_dir)
    assert http.delete(f"/jobs/{job['id']}").status_code == 204
    assert {upload, bundle} & data_files(data_dir) == {bundle}
    assert http.get(f"/models/{job['model_id']}").status_code == 200
    assert http.delete(f"/models/{job['model_id']}").status_code == 204
    assert bundle not in data_files(data_dir)
    assert job["id"] in detail(http.get(f"/jobs/{job['id']}"), 404)


def test_deleting_a_running_job_stops_it(server, http, data_dir):
    before = data_files(data_dir)
    job = server.running(server.submit(noise().csv(), **ENDLESS))
    assert http.delete(f"/jobs/{job['id']}").status_code == 204
    wait_until(lambda: not server.trainers() and data_files(data_dir) <= before, "a clean end", 5)


def test_lists_are_paged_newest_first(server, http):
    jobs = [server.train(cohort().csv(), **QUICK) for _ in range(3)]
    page = http.get("/jobs", params={"status": "succeeded", "limit": 2, "offset": 1}).json()
    assert [job["id"] for job in page["jobs"]] == [jobs[1]["id"], jobs[0]["id"]]
    assert page["total"] >= 3
    assert "result" not in page["jobs"][0]
    models = http.get("/models", params={"limit": 1}).json()["models"]
    assert [model["id"] for model in models] == [jobs[2]["model_id"]]
    assert http.get("/jobs?status=running").json() == {"jobs": [], "total": 0}


@pytest.mark.parametrize("query", ["/jobs?state=failed", "/jobs?limit=0", "/jobs/x?wait=61"])
def test_a_bad_query_is_named(http, query):
    assert query.partition("?")[2].partition("=")[0] in detail(http.get(query), 422)


@pytest.mark.parametrize("name", ["0" * 32, "..%2F..%2Flgpsvm.sqlite3", "%00", "%2E%2E"])
def test_unknown_ids_are_404(http, name):
    for method, path in [
        ("GET", "/jobs/{}?wait=5"),
        ("POST", "/jobs/{}/cancel"),
        ("POST", "/jobs/{}/retry"),
        ("POST", "/models/{}/adapt"),
        ("DELETE", "/jobs/{}"),
        ("DELETE", "/models/{}"),
        ("GET", "/models/{}/bundle"),
        ("POST", "/models/{}/evaluate"),
    ]:
        assert detail(http.request(method, path.format(name)), 404)


def test_the_data_directory_is_private(job, data_dir):
    for path in (data_dir, *data_dir.iterdir()):
        if not path.name.endswith("-journal"):
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path

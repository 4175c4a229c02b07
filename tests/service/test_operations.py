from prometheus_client.parser import text_string_to_metric_families
from tests.service.checks import detail

import lgpsvm


def test_health_names_each_part(http):
    assert http.get("/health").json() == {
        "status": "ok",
        "store": "ok",
        "broker": "embedded",
        "workers": 1,
        "problems": [],
        "auth_required": False,
        "version": lgpsvm.__version__,
    }


def test_metrics_count_requests_by_route_and_jobs_by_status(http, job):
    def read(name, **labels):
        families = text_string_to_metric_families(http.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return sum(s.value for s in samples if (s.name, s.labels) == (name, labels))

    request = {"method": "GET", "route": "/jobs/{id}", "status": "200"}
    before = read("lgpsvm_request_seconds_count", **request)
    http.get(f"/jobs/{job['id']}")
    assert read("lgpsvm_request_seconds_count", **request) == before + 1
    succeeded = http.get("/jobs?status=succeeded").json()["total"]
    assert read("lgpsvm_jobs", status="succeeded") == succeeded
    assert read("lgpsvm_up", part="store") == 1


def test_the_example_files_are_served(http):
    for part in ("train", "test"):
        assert http.get(f"/example/{part}").content == lgpsvm.example_path(part).read_bytes()


def test_a_wrong_method_is_a_problem_too(http):
    answer = http.get("/predict")
    assert "/docs" in detail(answer, 405)
    assert answer.headers["allow"] == "POST"

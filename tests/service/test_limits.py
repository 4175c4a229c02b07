"""Each limit at its default, on a service whose processes have little memory, and little time."""

import gzip
import json
import socket
import sys

import pytest
from tests import servers
from tests.service.checks import detail
from tests.service.cohort import ENDLESS, QUICK, cohort, noise

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")

SECONDS = 60
# A matrix at the limit on values takes 2,400 MB, so refusing one must not need to build it.
SPARE_BYTES = 700 * 2**20
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    import resource

    with servers.service(tmp_path_factory.mktemp("capped"), max_queued_jobs=2) as running:
        running.train(cohort().csv(), **QUICK)
        for process in [running.family()[0], *running.forks("lgpsvm_service.reader_tasks")]:
            cap = process.memory_info().data + SPARE_BYTES
            process.rlimit(resource.RLIMIT_DATA, (cap, cap))
        running.http.timeout = SECONDS
        yield running


def refusal(server, path, content):
    return detail(server.http.post(path, files={"data": ("big.csv.gz", content)}), 422)


def repeated(head, block, times):
    """A small gzip file that expands to `head` and then `block` many times."""
    return gzip.compress(head) + gzip.compress(block) * times


def header(genes):
    return ",".join(["sample", "label", *(f"GENE{n}" for n in range(genes))]).encode() + b"\n"


def test_an_upload_over_2_gib_is_refused_before_it_is_sent(capped):
    with socket.create_connection(("127.0.0.1", capped.port), timeout=SECONDS) as connection:
        request = f"POST /train HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2**31 + 1}\r\n\r\n"
        connection.sendall(request.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("path", ["/train", "/predict"])
def test_too_many_values_in_a_small_file(capped, path):
    bomb = repeated(header(100_000), b"s,a" + b",0" * 100_000 + b"\n", 20_000)
    assert len(bomb) < 6e6
    assert "300,000,000" in refusal(capped, path, bomb)


def test_one_endless_line_in_a_small_file(capped):
    assert refusal(capped, "/inspect", repeated(b"sample,", b"x" * 2**24, 1000))


def test_too_many_features(capped):
    content = header(1_000_001) + b"".join(b"s%d,a" % n + b",1" * 1_000_001 + b"\n" for n in (1, 2))
    assert "1,000,000" in refusal(capped, "/train", gzip.compress(content, 1))


def test_too_many_samples(capped):
    assert "12,000" in refusal(capped, "/train", cohort(12_001, 10).csv())


def test_too_many_classes(capped):
    assert "200" in refusal(capped, "/train", cohort(201 * 5, 10, 201).csv())


@pytest.mark.parametrize(
    ("head", "filler", "tail", "words"),
    [
        (b'{"samples": [{"values": [', b"0,", b"0]}]}", "1,000,000 features"),
        (b'{"samples": [{"values": [0]}], "genes": [', b'"",', b'""]}', "1,000,000 features"),
        (b'{"samples": [', b"{},", b"{}]}", "1,000,000 samples"),
        (b'{"samples": [', b"0,", b"0]}", "objects"),
        (b'{"samples": [{"values": [0]}], "name": [', b"[],", b"0]}", "too long"),
    ],
    ids=["values", "genes", "samples", "not samples", "option"],
)
def test_json_that_would_swell_when_parsed(capped, head, filler, tail, words):
    body = iter([head, *[filler * 10**6] * 25, tail])
    assert words in detail(capped.http.post("/train", content=body, headers=JSON), 422)


def test_a_small_request_for_a_vast_answer(capped):
    model = capped.train(cohort(100, 12, 50).csv(), **QUICK)["model_id"]
    head = header(12).replace(b"label,", b"")

    def samples(count):
        return head + b"".join(b"s%d" % n + b",1,2,3" * 4 + b"\n" for n in range(count))

    assert "20,000" in refusal(capped, f"/predict?model={model}", samples(20_001))
    assert "explain" in refusal(capped, f"/predict?model={model}&explain=true", samples(4000))
    capped.http.delete(f"/models/{model}")


def test_a_form_of_endless_options(capped):
    answer = capped.http.post("/train", files=cohort().files(), data={"name": "x" * 10**7})
    assert "-F data=@FILE" in detail(answer, 422)


def test_a_full_queue_refuses_new_jobs_but_not_a_repeat(capped):
    key = {"Idempotency-Key": "first"}
    jobs = [capped.running(capped.submit(noise().csv(), key, **ENDLESS))]
    jobs += [capped.submit(noise().csv(), **ENDLESS) for _ in range(2)]
    answer = capped.http.post("/train", files=cohort().files())
    assert "LGPSVM_MAX_QUEUED_JOBS" in detail(answer, 429)
    assert answer.headers["retry-after"]
    assert capped.submit(noise().csv(), key, **ENDLESS)["id"] == jobs[0]["id"]
    for job in jobs:
        capped.http.post(f"/jobs/{job['id']}/cancel")
    assert capped.train(cohort().csv(), **QUICK)["status"] == "succeeded"


def test_limits_can_be_lowered(tmp_path):
    limits = {"max_upload_bytes": 50_000, "max_values": 2000, "model_cache_bytes": 1}
    with servers.service(tmp_path, max_features=100, **limits) as server:
        unannounced = iter([json.dumps(cohort(200).json()).encode()])
        assert "50,000" in detail(
            server.http.post("/train", content=unannounced, headers=JSON), 413
        )
        assert "2,000" in detail(server.http.post("/train", json=cohort(40).json()), 422)
        assert "2,000" in refusal(server, "/train", cohort(40).csv())
        assert servers.data_files(tmp_path) == set()
        models = [server.train(cohort().csv(), **QUICK)["model_id"] for _ in range(2)]
        narrow = {"genes": ["GENE1"], "samples": [{"values": [1]}] * 40, "model": models[0]}
        assert "limit is 33 " in detail(server.http.post("/predict", json=narrow), 422)
        tiny = server.train(cohort(genes=12).csv(), **QUICK)["model_id"]
        many = {"data": ("many.csv", cohort(101, 12).csv())}
        assert "limit is 100 " in detail(
            server.http.post(f"/predict?model={tiny}", files=many), 422
        )
        for model in models * 2:
            answer = server.http.post("/predict", json=cohort(1).json(model=model))
            assert answer.json()["model_id"] == model

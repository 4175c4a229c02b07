"""Clients that leave or stall, and a database that does, hold nothing up."""

import signal
import socket
from contextlib import suppress

import httpx
import psutil
import pytest
from tests import servers
from tests.service.checks import ok
from tests.service.cohort import ENDLESS, cohort, noise


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    """It gives up on an upload at once, and on a frozen reader never."""
    settings = {"upload_timeout": 0.5, "heartbeat_timeout": 3600, "readers": 1}
    with servers.service(tmp_path_factory.mktemp("stalls"), **settings) as running:
        yield running
        assert "Traceback" not in running.log()


@pytest.mark.parametrize("media_type", ["application/json", "multipart/form-data; boundary=x"])
@pytest.mark.parametrize("path", ["/predict", "/train"])
def test_a_stalled_upload_is_ended(impatient, path, media_type):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {media_type}\r\n"
    with socket.create_connection(("127.0.0.1", impatient.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Length: 1000\r\n\r\n--x".encode())
        answer = connection.makefile("rb").read()  # This returns once the service hangs up.
    assert answer.startswith(b"HTTP/1.1 408")
    assert b"LGPSVM_UPLOAD_TIMEOUT" in answer


def test_a_wait_outlasts_the_upload_timeout_but_not_its_client(impatient):
    job = impatient.submit(noise().csv(), **ENDLESS)
    assert not impatient.job(job, wait=1)["finished_at"]
    with pytest.raises(httpx.ReadTimeout):
        impatient.http.get(f"/jobs/{job['id']}?wait=60", timeout=0.3)
    ended = 'route="/jobs/{id}",status="400"'
    servers.wait_until(lambda: ended in impatient.http.get("/metrics").text, "the wait to end", 30)
    impatient.http.delete(f"/jobs/{job['id']}")


@pytest.mark.parametrize("size", [30, 3000])
def test_a_reader_is_stopped_when_its_client_leaves(impatient, size):
    files = cohort(size).files()
    ok(impatient.http.post("/inspect", files=files))
    [reader] = impatient.forks("lgpsvm_service.reader_tasks")[1:]
    reader.suspend()  # As if the file took for ever.
    with pytest.raises(httpx.ReadTimeout):
        impatient.http.post("/inspect", files=files, timeout=httpx.Timeout(60, read=2))
    servers.wait_until(lambda: servers.is_gone(reader), "the reader to end", 30)
    ok(impatient.http.post("/inspect", files=files))


def test_a_frozen_database_gives_503_and_does_not_hold_up_sigterm(postgres, tmp_path):
    with servers.service(tmp_path, database_url=postgres.new_database()) as server:
        server.running(server.submit(noise().csv(), **ENDLESS))
        postgres.signal_family(signal.SIGSTOP)
        try:
            server.http.timeout = 30
            assert server.http.get("/health").status_code == 503
            assert server.http.get("/jobs").json()["code"] == "database_down"
            with suppress(httpx.ReadTimeout):
                server.http.get("/models", timeout=0.2)  # Its thread is still waiting.
            family = server.family()
            server.popen.terminate()
            server.popen.wait(30)
            psutil.wait_procs(family[1:], 10)
            assert all(map(servers.is_gone, family))
        finally:
            postgres.signal_family(signal.SIGCONT)

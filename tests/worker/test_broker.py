"""Celery and our own client read the broker's URL alike, and a worker is honest about it."""

import subprocess
from contextlib import closing
from urllib.parse import quote

import kombu.pools
import pytest
from redis import Redis
from tests import servers
from tests.conftest import skip_if_not_installed
from tests.servers import wait_until

from lgpsvm_worker.celery_queue import CeleryQueue
from lgpsvm_worker.failures import SetupError
from lgpsvm_worker.health import check_worker
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store

PASSWORD = "p@ss/w%41rd"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """Redis with a password, and on `tls_port` with a certificate of its own making."""
    folder, port = tmp_path_factory.mktemp("tls"), servers.free_port()
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    with skip_if_not_installed():
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
        files = ["-keyout", key, "-out", certificate, "-addext", "subjectAltName=IP:127.0.0.1"]
        openssl = servers.find_program("openssl")
        subprocess.run([openssl, *request.split(), *files], check=True, capture_output=True)
        tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key]
        with servers.Redis("--requirepass", PASSWORD, "--tls-auth-clients", "no", *tls) as server:
            server.tls_port, server.certificate = port, certificate
            yield server


def reaches(server, url, db=0):
    """Whether a job gets through, which must be what the health check says."""
    kombu.pools.reset()  # They are shared by URLs that differ only in their options.
    observer = Redis("127.0.0.1", server.port, db, PASSWORD)
    with observer, closing(CeleryQueue(url)) as queue:
        observer.flushall()
        queue.send("a job")
        arrived = observer.llen("lgpsvm:1") == 1
        assert queue.broker_state() == ("ok" if arrived else "down")
        return arrived


def address(port, scheme="redis", host="127.0.0.1"):
    return f"{scheme}://:{quote(PASSWORD, safe='')}@{host}:{port}"


def test_options_and_a_password_with_special_characters(guarded):
    assert reaches(guarded, f"{address(guarded.port)}/0?socket_timeout=5")
    assert reaches(guarded, f"{address(guarded.port)}?db=3", db=3)


def test_celery_s_own_variables_are_ignored(guarded, monkeypatch):
    for name in ("BROKER_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
        monkeypatch.setenv(f"CELERY_{name}", f"{address(guarded.port)}/5")
    assert reaches(guarded, address(guarded.port))


def test_tls_checks_the_certificate_and_the_host_unless_told_not_to(guarded):
    url, trust = address(guarded.tls_port, "rediss"), f"?ssl_ca_certs={guarded.certificate}"
    assert not reaches(guarded, url)
    assert reaches(guarded, url + trust)
    assert not reaches(guarded, address(guarded.tls_port, "rediss", "localhost") + trust)
    assert reaches(guarded, f"{url}?ssl_cert_reqs=CERT_NONE")
    with closing(CeleryQueue(url)) as queue, pytest.raises(SetupError, match="not trusted"):
        queue.check_login()


@pytest.mark.parametrize("ending", [":hidden/0", "?socket_timeout=soon", "?sockt_timeout=5"])
def test_a_malformed_url_is_refused_without_being_quoted(ending):
    with pytest.raises(SetupError, match="LGPSVM_BROKER_URL") as refusal:
        CeleryQueue(f"redis://127.0.0.1{ending}")
    assert "hidden" not in str(refusal.value)


def test_a_worker_with_a_wrong_password_does_not_start(guarded, tmp_path):
    env = servers.environment(data_dir=tmp_path, broker_url=guarded.url)
    done = subprocess.run([servers.LGPSVM, "worker"], env=env, capture_output=True, timeout=120)
    assert done.returncode != 0
    assert b"The broker refuses" in done.stderr


def test_a_worker_counts_only_while_it_reaches_redis_and_a_fatal_error_is_not_exit_0(
    redis, tmp_path
):
    given = {"broker_url": redis.url, "heartbeat_timeout": 4}
    settings = Settings(data_dir=tmp_path, **given)
    with servers.worker(tmp_path, **given) as worker, closing(Store(settings)) as store:
        check_worker(settings)
        redis.kill()
        wait_until(lambda: not store.workers.hosts(), "the worker to stand down")
        with pytest.raises(SetupError, match="broker"):
            check_worker(settings)
        redis.start()
        wait_until(store.workers.hosts, "the worker to come back")
        with Redis.from_url(redis.url) as broker:
            broker.lpush("lgpsvm", "not a message")
        assert worker.popen.wait(60) != 0

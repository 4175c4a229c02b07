"""Real processes are killed and frozen. Each job must end once, with the undisturbed model."""

import json
import resource
import signal
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from redis import Redis
from tests import servers
from tests.servers import data_files, is_gone, wait_until
from tests.service.checks import detail
from tests.service.cohort import ENDLESS, QUICK, cohort, noise

DATA = noise()
# Long enough to be caught in the middle.
SLOW = {"recipe": "paper", "validation": "none", "particles": 100, "iterations": 100}
TIMEOUT = 2
RESUMES_WITHIN = 30


@dataclass
class Deployment:
    folder: Path
    service: servers.Service
    worker: servers.Process
    """The service itself, when it runs the jobs."""
    settings: dict
    expected: dict | None = None

    def catch_running(self):
        """Submits a job, and stops its process in the middle so that it cannot get away."""
        job = self.service.submit(DATA.csv(), **SLOW)
        wait_until(lambda: self.service.job(job)["status"] == "running", "the job to start")
        [trainer] = wait_until(self.worker.trainers, "the job's process")
        start = trainer.cpu_times().user
        wait_until(lambda: trainer.cpu_times().user > start + 0.02, "training to start")
        trainer.suspend()
        return job, trainer

    def outcome(self, job):
        answer = self.service.http.post("/predict", json=DATA.json(model=job["model_id"]))
        assert answer.is_success, answer.text
        return {"result": job["result"], "predictions": answer.json()["predictions"]}

    def assert_ends_once(self, job, attempts):
        wait_until(
            lambda: self.service.job(job)["attempts"] >= attempts, "work to resume", RESUMES_WITHIN
        )
        job = self.service.finish(job)
        assert (job["status"], job["attempts"]) == ("succeeded", attempts), self.worker.log()
        assert self.outcome(job) == self.expected
        models = self.service.http.get("/models").json()["models"]
        assert [model["id"] for model in models if model["job_id"] == job["id"]] == [
            job["model_id"]
        ]
        self.assert_no_stray_file()

    def assert_starts(self, endless_job):
        assert self.service.running(endless_job)["attempts"] == 1
        self.service.http.post(f"/jobs/{endless_job['id']}/cancel")
        wait_until(lambda: not self.worker.trainers(), "its process to end")
        self.assert_no_stray_file()

    def assert_no_stray_file(self):
        def recorded():
            jobs = self.service.http.get("/jobs?limit=1000").json()["jobs"]
            models = self.service.http.get("/models?limit=1000").json()["models"]
            uploads = {f"uploads/{job['id']}.npz" for job in jobs}
            return uploads | {f"models/{model['id']}.joblib" for model in models}

        wait_until(lambda: data_files(self.folder) == recorded(), "stray files to go", 30)


@contextmanager
def deployment(folder, **settings):
    settings["heartbeat_timeout"] = TIMEOUT
    with ExitStack() as stack:
        worker = service = stack.enter_context(servers.service(folder, **settings))
        if "broker_url" in settings:
            worker = stack.enter_context(servers.worker(folder, **settings))
        running = Deployment(folder, service, worker, settings)
        running.expected = running.outcome(service.train(DATA.csv(), **SLOW))
        yield running


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    with deployment(tmp_path_factory.mktemp("embedded")) as running:
        yield running


@pytest.fixture(scope="module")
def celery(tmp_path_factory, redis, postgres):
    folder = tmp_path_factory.mktemp("celery")
    with deployment(folder, broker_url=redis.url, database_url=postgres.new_database()) as running:
        yield running


@pytest.fixture(params=["embedded", "celery"])
def either(request):
    return request.getfixturevalue(request.param)


def test_kill_9_of_the_worker_or_the_embedded_service_leaves_no_orphan(either):
    job, _ = either.catch_running()
    family = either.worker.family()
    either.worker.kill()
    wait_until(lambda: all(map(is_gone, family)), "every child to end", 5)
    either.worker.start()
    either.assert_ends_once(job, attempts=2)


def test_sigterm_hands_the_job_back_without_costing_an_attempt(either):
    job, _ = either.catch_running()
    either.worker.signal_family(signal.SIGTERM)  # As systemd does.
    assert either.worker.popen.wait(10) == 0
    assert f"job {job['id']}: handed back" in either.worker.log()
    either.worker.start()
    either.assert_ends_once(job, attempts=1)


def test_a_frozen_training_process_is_replaced(embedded):
    job, trainer = embedded.catch_running()
    embedded.assert_ends_once(job, attempts=2)
    assert is_gone(trainer)


def test_a_job_that_keeps_killing_its_process_fails_and_blocks_no_other(either):
    service = either.service
    poison = service.submit(DATA.csv(), **ENDLESS)
    innocent = service.submit(DATA.csv(), **ENDLESS)
    for attempt in (1, 2, 3):
        wait_until(lambda n=attempt: service.running(poison)["attempts"] == n, "the next attempt")
        either.worker.trainers()[0].kill()
    ended = service.finish(poison)
    assert (ended["status"], ended["attempts"]) == ("failed", 3)
    assert "died or froze in each of 3 attempts" in ended["error"]
    either.assert_starts(innocent)


def test_a_busy_worker_keeps_its_job_and_a_waiting_job_is_sent_once(celery, redis):
    service = celery.service
    busy = service.running(service.submit(DATA.csv(), **ENDLESS))
    waiting = service.submit(DATA.csv(), **ENDLESS)
    with Redis.from_url(redis.url) as broker:
        time.sleep(TIMEOUT)
        sent = broker.llen("lgpsvm") + broker.llen("lgpsvm:1")
        time.sleep(TIMEOUT)
        assert 1 <= broker.llen("lgpsvm") + broker.llen("lgpsvm:1") == sent
    assert (service.job(busy)["status"], service.job(busy)["attempts"]) == ("running", 1)
    service.http.post(f"/jobs/{busy['id']}/cancel")
    celery.assert_starts(waiting)


def test_kill_9_of_the_service_does_not_disturb_a_worker(celery):
    job, trainer = celery.catch_running()
    celery.service.kill()
    trainer.resume()
    celery.service.start()
    celery.assert_ends_once(job, attempts=1)


def test_kill_9_of_redis_loses_no_job_and_stops_no_route(celery, redis):
    service = celery.service
    running, trainer = celery.catch_running()
    forgotten = service.submit(DATA.csv(), **SLOW)
    redis.kill()
    trainer.resume()
    unsent = service.submit(DATA.csv(), **SLOW)
    health = service.http.get("/health").json()
    assert (health["status"], health["broker"]) == ("degraded", "down")
    assert celery.outcome(service.finish(running)) == celery.expected
    redis.start()
    for job in (running, forgotten, unsent):
        celery.assert_ends_once(job, attempts=1)


def test_a_frozen_redis_does_not_hang_train(celery, redis):
    redis.signal_family(signal.SIGSTOP)
    try:
        answer = celery.service.http.post("/train", files=DATA.files(), data=SLOW, timeout=15)
    finally:
        redis.signal_family(signal.SIGCONT)
    celery.assert_ends_once(answer.json(), attempts=1)


def test_a_frozen_worker_loses_the_job_and_a_repeated_message_does_nothing(celery, redis):
    job, _ = celery.catch_running()
    celery.worker.signal_family(signal.SIGSTOP)
    try:
        with Redis.from_url(redis.url) as broker:
            message = wait_until(lambda: broker.lindex("lgpsvm", 0), "the job to be sent again")
            assert json.loads(message)["headers"]["id"] == job["id"]
            broker.lpush("lgpsvm", message, message)
            with servers.worker(celery.folder, **celery.settings):
                celery.service.finish(job)
                celery.worker.signal_family(signal.SIGCONT)
                wait_until(lambda: not broker.llen("lgpsvm"), "the copies to be taken")
    finally:
        celery.worker.signal_family(signal.SIGCONT)
    celery.assert_ends_once(job, attempts=2)


def test_a_database_restart_costs_no_attempt(celery, postgres):
    service = celery.service
    job = service.running(service.submit(DATA.csv(), **ENDLESS))
    postgres.stop()
    assert service.http.get("/health").status_code == 503
    assert "database" in detail(service.http.get("/jobs"), 503)
    time.sleep(TIMEOUT)
    postgres.start()
    assert service.job(job, wait=TIMEOUT)["attempts"] == 1
    assert service.http.post(f"/jobs/{job['id']}/cancel").json()["status"] == "canceled"


def test_a_frozen_database_gives_503_and_does_not_hold_up_sigterm(celery, postgres):
    service, worker = celery.service, celery.worker
    job, _ = celery.catch_running()
    postgres.signal_family(signal.SIGSTOP)
    try:
        worker.popen.terminate()
        assert service.http.get("/health", timeout=20).status_code == 503
        service.popen.terminate()
        assert (service.popen.wait(30), worker.popen.wait(30)) == (0, 0)
    finally:
        postgres.signal_family(signal.SIGCONT)
    service.start()
    worker.start()
    ended = service.finish(job)
    assert celery.outcome(ended) == celery.expected


def test_a_replica_sees_a_newer_or_deleted_model_at_once(either):
    with servers.service(either.folder, **either.settings) as replica:

        def chosen():
            return replica.http.post("/predict", json=cohort(1).json(model="shared"))

        for _ in range(2):
            model = either.service.train(cohort().csv(), name="shared", **QUICK)["model_id"]
            assert chosen().json()["model_id"] == model
        either.service.http.delete(f"/models/{model}")
        assert chosen().json()["model_id"] != model


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_gives_a_clear_error_and_no_partial_file(embedded):
    @contextmanager
    def no_room_for(module):
        processes = embedded.service.forks(module)
        for process in processes:
            process.rlimit(resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
        yield
        for process in embedded.service.forks(module):
            process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)

    service = embedded.service
    with no_room_for("lgpsvm_service.reader_tasks"):
        assert "disk is full" in detail(service.http.post("/train", files=DATA.files()), 507)
    with no_room_for("lgpsvm_worker.trainer"):
        job = service.finish(service.submit(DATA.csv(), **QUICK))
    assert (job["status"], job["model_id"]) == ("failed", None)
    assert "disk is full" in job["error"]
    embedded.assert_no_stray_file()

"""Runs jobs on two workers through kills, outages and mistakes, and checks that none is lost.

Workers, their training processes, Redis and one of two service replicas are killed with SIGKILL.
PostgreSQL is frozen, and one worker's packets to Redis and to PostgreSQL are dropped, each for
longer than the heartbeat timeout. Workers are also started with the wrong data directory. The
other replica takes the requests and is never restarted, so a leak in it would show.

Needs root on Linux, Redis, PostgreSQL and iproute2. It runs in a network of its own, and exits
with 1 if a job, model or file is amiss.
"""

import argparse
import itertools
import random
import signal
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import httpx
import numpy as np
import psutil
from tests import servers
from tests.service.cohort import cohort

from benchmarks import cohorts, network

DATA = cohort(60, 1000, effect=0.2)
SEEDS = 5
IN_FLIGHT = 6
HEARTBEAT_TIMEOUT = 6
OUTAGE = 2 * HEARTBEAT_TIMEOUT


class Deployment:
    def __init__(self, stack: ExitStack) -> None:
        enter = stack.enter_context
        self.folder = enter(tempfile.TemporaryDirectory())
        launcher = enter(network.other_host())
        self.redis = enter(servers.Redis("--protected-mode", "no", host=network.HERE))
        self.database = enter(servers.postgres(network.HERE))
        self.settings = settings = {
            "broker_url": self.redis.url,
            "database_url": self.database.url,
            "heartbeat_timeout": HEARTBEAT_TIMEOUT,
            # A job that is hit three times by chance would rightly fail. We look for other faults.
            "max_attempts": 20,
        }
        self.front, self.replica = (enter(servers.service(self.folder, **settings)) for _ in "ab")
        self.near = enter(servers.worker(self.folder, **settings))
        self.far = enter(servers.worker(self.folder, launcher=launcher, **settings))

    def ask(self, method: str, path: str, **request: object) -> dict:
        """As a client should: it repeats a request that got 503."""

        def answered() -> httpx.Response | None:
            answer = self.front.http.request(method, path, **request)
            return None if answer.status_code == 503 else answer.raise_for_status()

        return servers.wait_until(answered, f"an answer to {path}").json()

    def train(self, seed: int) -> tuple[dict, list | None]:
        """The ended job, and its model's calls."""
        key = {"Idempotency-Key": uuid.uuid4().hex}
        job = self.ask("POST", "/train", files=DATA.files(), data={"seed": seed}, headers=key)

        def ended() -> dict | None:
            now = self.ask("GET", f"/jobs/{job['id']}?wait=10")
            return now if now["finished_at"] else None

        job = servers.wait_until(ended, f"job {job['id']} to end", 600)
        if not job["model_id"]:
            return job, None
        samples = cohort(3, 1000).json(model=job["model_id"])
        return job, self.ask("POST", "/predict", json=samples)["predictions"]

    def megabytes(self) -> float:
        return sum(process.memory_info().rss for process in self.front.family()) / 1e6


def faults(running: Deployment, generator: random.Random) -> dict[str, Callable[[], object]]:
    def restart(victim: servers.Process) -> None:
        victim.kill()
        victim.start()

    def kill_training() -> None:
        def killed() -> bool:
            with suppress(psutil.NoSuchProcess, IndexError):
                generator.choice(running.near.trainers() + running.far.trainers()).kill()
                return True
            return False

        servers.wait_until(killed, "a training process")

    def freeze_database() -> None:
        with _frozen(running.database):
            time.sleep(OUTAGE)

    def drop_packets(server: servers.Process) -> None:
        with network.dropping(server.port):
            time.sleep(OUTAGE)
            if server is running.redis:  # The worker never hears that its connection has ended.
                restart(server)
        # Only the log can show that this worker, and not just the other, is at work again.
        done = running.far.log().count("succeeded")
        servers.wait_until(lambda: running.far.log().count("succeeded") > done, "it to come back")

    def use_empty_directory() -> None:
        with tempfile.TemporaryDirectory() as empty:
            try:
                with servers.worker(empty, **running.settings):
                    raise AssertionError("a worker accepted an empty data directory")
            except RuntimeError as refusal:
                if "does not go with this database" not in str(refusal):
                    raise

    def use_own_store() -> None:
        """Without the database's URL, a worker takes messages for jobs that it cannot find."""
        with (
            tempfile.TemporaryDirectory() as empty,
            servers.worker(empty, broker_url=running.redis.url),
        ):
            time.sleep(HEARTBEAT_TIMEOUT)

    return {
        "near worker killed": lambda: restart(running.near),
        "far worker killed": lambda: restart(running.far),
        "training process killed": kill_training,
        "Redis killed": lambda: restart(running.redis),
        "service killed": lambda: restart(running.replica),
        "database frozen": freeze_database,
        "packets to Redis dropped": lambda: drop_packets(running.redis),
        "packets to the database dropped": lambda: drop_packets(running.database),
        "worker with an empty directory": use_empty_directory,
        "worker with a store of its own": use_own_store,
    }


@contextmanager
def _frozen(server: servers.Process) -> Iterator[None]:
    server.signal_family(signal.SIGSTOP)
    try:
        yield
    finally:
        server.signal_family(signal.SIGCONT)


def soak(running: Deployment, rounds: int, seed: int) -> bool:
    undisturbed = [running.train(number) for number in range(SEEDS)]
    expected = [(job["result"], calls) for job, calls in undisturbed]
    done, numbers = threading.Event(), itertools.count()
    jobs, matches, memory, answers = [], [], [], []

    def keep_training() -> None:
        while not done.is_set():
            number = next(numbers) % SEEDS
            job, calls = running.train(number)
            jobs.append(job)
            matches.append((job["result"], calls) == expected[number])
            with suppress(psutil.NoSuchProcess):
                memory.append(running.megabytes())

    def keep_predicting() -> None:
        body = cohort(1, 1000).json(model=undisturbed[0][0]["model_id"])
        while not done.wait(0.05):
            answer = running.front.http.post("/predict", json=body)
            answers.append((answer.status_code, answer.elapsed.total_seconds()))

    generator, start = random.Random(seed), time.perf_counter()
    kinds = faults(running, generator)
    with ThreadPoolExecutor(IN_FLIGHT + 1) as pool:
        clients = [pool.submit(each) for each in [keep_predicting] + [keep_training] * IN_FLIGHT]
        try:
            for _ in range(rounds):
                for name in generator.sample(sorted(kinds), len(kinds)):
                    time.sleep(generator.uniform(0.2, 1))
                    print(f"{time.perf_counter() - start:4.0f} s: {name}", file=sys.stderr)
                    kinds[name]()
        finally:
            done.set()
    for client in clients:
        client.result()
    elapsed = time.perf_counter() - start

    everything = [job for job, _ in undisturbed] + jobs
    wanted = {f"uploads/{job['id']}.npz" for job in everything}
    wanted |= {f"models/{job['model_id']}.joblib" for job in everything if job["model_id"]}
    with suppress(TimeoutError):
        servers.wait_until(lambda: servers.data_files(running.folder) == wanted, "a sweep", 10)
    stray = len(servers.data_files(running.folder) ^ wanted)
    models = running.ask("GET", "/models")["total"] - SEEDS
    ends, statuses = Counter(job["status"] for job in jobs), Counter(code for code, _ in answers)

    cohorts.header("Measure", "Result")
    cohorts.row("Jobs", f"{_listed(ends)}, of {len(jobs)} in {elapsed:.0f} s")
    cohorts.row("Faults", f"{rounds} of each of {len(kinds)} kinds")
    cohorts.row("Jobs that needed another attempt", sum(job["attempts"] > 1 for job in jobs))
    cohorts.row("Models", f"{models}, of which {sum(matches)} equal an undisturbed run's")
    cohorts.row("Stray or missing files", stray)
    slowest = max(seconds for _, seconds in answers)
    cohorts.row(
        "`/predict` answers, by status", f"{_listed(statuses)}; the slowest {slowest:.1f} s"
    )
    quarters = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(memory, 4))
    cohorts.row("Memory of the service and its children, by quarter", f"{quarters} MB")
    is_whole = ends["succeeded"] == models == sum(matches) == len(jobs) and not stray
    return is_whole and set(statuses) <= {200, 503}


def _listed(counts: Counter) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.most_common())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1, help="how often each fault happens")
    parser.add_argument("--seed", type=int, default=0, help="decides the order of the faults")
    arguments = parser.parse_args()
    network.leave_the_real_network()
    with ExitStack() as stack:
        passed = soak(Deployment(stack), arguments.rounds, arguments.seed)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()

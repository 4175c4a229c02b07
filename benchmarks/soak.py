"""Runs jobs on two workers, with random kills and steady /predict traffic, and checks the outcome.

Workers, their training processes, Redis and one of two service replicas are killed with SIGKILL.
The other replica takes the requests and is never restarted, so a leak in it would show.
Needs Redis and PostgreSQL installed. Exits with 1 if a job, model or file is amiss.
"""

import argparse
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import numpy as np
import psutil
from tests import servers
from tests.service.cohort import cohort

from benchmarks.serving_tools import Caller, paced, print_header, print_row

DATA = cohort(60, 1000, effect=0.2)
SEEDS = 5
IN_FLIGHT = 8


def kill_at_random(
    victims: dict[str, list[servers.Process]], done: threading.Event, pause: float
) -> Counter:
    generator, kills = random.Random(0), Counter()
    while not done.wait(generator.uniform(0.5, 1.5) * pause):
        kind = generator.choice([*victims, "worker", "training process"])
        if kind == "training process":
            trainers = [each for worker in victims["worker"] for each in worker.trainers()]
            with suppress(psutil.NoSuchProcess, IndexError):
                generator.choice(trainers).kill()
                kills[kind] += 1
        else:
            victim = generator.choice(victims[kind])
            victim.kill()
            kills[kind] += 1
            victim.start()
    return kills


def megabytes(server: servers.Service) -> float:
    return sum(process.memory_info().rss for process in server.family()) / 1e6


def soak(front: servers.Service, victims: dict, folder: str, count: int, pause: float) -> bool:
    content = DATA.csv()

    def calls(job: dict) -> list:
        answer = front.http.post("/predict", json=cohort(3, 1000).json(model=job["model_id"]))
        return answer.json()["predictions"]

    undisturbed = [front.train(content, seed=seed) for seed in range(SEEDS)]
    expected = [(job["result"], calls(job)) for job in undisturbed]
    memory, matches, submitting = [], [], threading.Lock()

    def one_job(number: int) -> dict:
        with submitting:  # One upload at a time keeps the number of reader processes constant.
            job = front.submit(content, seed=number % SEEDS)
        job = front.finish(job)
        if job["status"] == "succeeded":
            matches.append((job["result"], calls(job)) == expected[number % SEEDS])
        memory.append(megabytes(front))
        return job

    done, start = threading.Event(), time.perf_counter()
    body = cohort(1, 1000).json(model=undisturbed[0]["model_id"])
    with Caller(front.port, "/predict", body) as caller, ThreadPoolExecutor(IN_FLIGHT + 2) as pool:
        traffic = pool.submit(paced, caller, lambda: not done.is_set(), 20)
        killing = pool.submit(kill_at_random, victims, done, pause)
        try:
            jobs = list(pool.map(one_job, range(count)))
        finally:
            done.set()
    elapsed = time.perf_counter() - start

    everything = undisturbed + jobs
    wanted = {f"uploads/{job['id']}.npz" for job in everything}
    wanted |= {f"models/{job['model_id']}.joblib" for job in everything if job["model_id"]}
    with suppress(TimeoutError):
        servers.wait_until(lambda: servers.data_files(folder) == wanted, "the last sweep", 10)
    stray = len(servers.data_files(folder) ^ wanted)
    models = front.http.get("/models").json()["total"] - SEEDS
    ends = Counter(job["status"] for job in jobs)

    print_header("Measure", "Result")
    print_row("Jobs", f"{_listed(ends)}, of {count} in {elapsed:.0f} s")
    print_row("Kills", _listed(killing.result()))
    print_row("Jobs that needed another attempt", sum(job["attempts"] > 1 for job in jobs))
    print_row("Models", f"{models}, of which {sum(matches)} equal an undisturbed run's")
    print_row("Stray or missing files", stray)
    latencies = traffic.result()
    print_row("`/predict` calls", f"{len(latencies):,}, all answered with 200")
    quarters = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(memory, 4))
    print_row("Memory of the service and its children, by quarter", f"{quarters} MB")
    return ends["succeeded"] == models == sum(matches) == count and not stray


def _listed(counts: Counter) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--pause", type=float, default=0.5, help="mean seconds between kills")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        redis = stack.enter_context(servers.Redis())
        database = stack.enter_context(servers.postgres())
        # A job that is hit three times by chance would rightly fail, which is not what we look for.
        settings = {"broker_url": redis.url, "database_url": database.url, "max_attempts": 10}
        front, replica = (stack.enter_context(servers.service(folder, **settings)) for _ in "ab")
        workers = [stack.enter_context(servers.worker(folder, **settings)) for _ in "ab"]
        victims = {"worker": workers, "Redis": [redis], "service": [replica]}
        passed = soak(front, victims, folder, arguments.jobs, arguments.pause)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()

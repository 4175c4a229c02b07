"""Times /predict beside its peers and under load, and the waits for a job or a command.

MLServer is installed into a virtual environment of its own on the first run. Needs Linux and curl.
The bulk peer reads the file from disk with its fastest parser; our time includes the upload.
"""

import multiprocessing
import subprocess
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
import psutil
from tests import servers
from tests.service.cohort import ENDLESS, cohort, noise

import lgpsvm
from benchmarks import cohorts
from benchmarks import serving_peers as peers
from benchmarks.serving_tools import (
    Caller,
    command,
    curl,
    paced,
    saturate,
    seconds,
    time_job,
    warm_service,
    write,
)

COHORT = "aml_all_golub"
PARTS = ("single", "bulk", "load", "waiting")


def single(server: servers.Service, body: dict, venv: Path) -> None:
    data = cohorts.read(COHORT)
    with peers.mlserver(peers.pipeline(data.values, data.labels), venv) as peer:
        targets = [
            (server.port, "/predict", body),
            (peer.port, peers.INFER, peers.infer_body(body["samples"][0]["values"])),
        ]
        for target in targets:
            saturate(*target, 1, 1)
        for connections in (1, 8):
            # Short turns, so that a slow spell of the machine falls on both alike.
            rounds = [
                [saturate(*target, connections, 0.4) for target in targets] for _ in range(20)
            ]
            (rate, p99), (peer_rate, peer_p99) = np.median(rounds, axis=0)
            cohorts.row(
                f"`/predict`, one `{COHORT}` sample as JSON, {connections} at a time",
                f"{rate:,.0f} requests/s, p99 {p99:.1f} ms",
                f"MLServer: {peer_rate:,.0f} requests/s, p99 {peer_p99:.1f} ms",
                f"{rate / peer_rate:.1f}x",
            )


def bulk(server: servers.Service, folder: Path) -> None:
    training = cohort(200, 20_000, 5, effect=0.1)
    url = f"{server.url}/predict?model={server.train(training.csv())['model_id']}"
    fitted = peers.pipeline(training.values, training.labels)
    subprocess.run(curl(url, write(cohort(2, 20_000), folder / "warm-up.csv")), check=True)
    for genes_in_rows in (False, True):
        path = write(large_cohort(), folder / "bulk.csv", genes_in_rows=genes_in_rows)
        upload = partial(subprocess.run, curl(url, path), check=True)
        memory = peers.peak_growth([process.pid for process in server.family()], upload)
        runs = {
            parser: partial(peers.parse_and_predict, parser, fitted, path, genes_in_rows)
            for parser in peers.PARSERS
        }
        parser = min(runs, key=lambda name: seconds(runs[name]))
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            peer_memory = pool.apply(peers.peer_memory, runs[parser].args)
        ours, theirs = np.median([(seconds(upload), seconds(runs[parser])) for _ in range(5)], 0)
        cohorts.row(
            f"`/predict`, 1,000 x 20,000 as CSV, {'genes' if genes_in_rows else 'samples'} in rows",
            f"{ours:.2f} s, {memory:,.0f} MB more at the peak",
            f"{parser} and `predict`: {theirs:.2f} s, {peer_memory:,.0f} MB",
            f"{theirs / ours:.1f}x",
        )


@cache
def large_cohort():
    return cohort(1000, 20_000, 5, effect=0.1, seed=1)


def load(server: servers.Service, body: dict, folder: Path) -> None:
    job = server.running(server.submit(noise(1500, 2000).csv(), **ENDLESS))
    for name in ("large.csv", "large.json"):
        path = write(large_cohort(), folder / name)
        with Caller(server.port, "/predict", body) as caller:
            latencies = []
            for _ in range(2):
                upload = subprocess.Popen(curl(f"{server.url}/inspect", path))
                latencies += list(paced(caller, lambda upload=upload: upload.poll() is None))
                assert upload.returncode == 0
        p50, p99, worst = np.percentile(latencies, [50, 99, 100])
        cohorts.row(
            f"100 single calls a second, while a job trains and {path.stat().st_size / 1e6:.0f} MB "
            f"of {path.suffix[1:].upper()} is read",
            f"median {p50:.1f} ms, p99 {p99:.1f} ms, worst {worst:.0f} ms",
            "",
            "",
        )
    cancel(server, job)


def cancel(server: servers.Service, job: dict) -> None:
    [trainer] = server.trainers()
    start = time.perf_counter()
    server.http.post(f"/jobs/{job['id']}/cancel").raise_for_status()
    psutil.wait_procs([trainer], timeout=60)
    elapsed = time.perf_counter() - start
    cohorts.row("From a cancel until that job's process is gone", f"{elapsed:.2f} s", "", "")


def waiting(server: servers.Service, folder: Path) -> None:
    path, model = cohorts.path(COHORT), folder / "model.joblib"

    def in_process() -> None:
        lgpsvm.train(lgpsvm.read_dataset(path)).save(model)

    in_process()
    pairs = [(time_job(server, path), seconds(in_process)) for _ in range(5)]
    served, direct = np.median(pairs, axis=0)
    cohorts.row(
        f"A default job on `{COHORT}`, upload to `succeeded`",
        f"{served:.2f} s",
        f"the same calls in a warm Python: {direct:.2f} s",
        f"{served - direct:+.2f} s",
    )
    for name, words in (("--help", ["--help"]), ("predict", ["predict", model, path])):
        cohorts.row(f"`lgpsvm {name}`", f"{seconds(partial(command, *words), 5):.2f} s", "", "")

    def start_and_train() -> None:
        with warm_service():
            pass

    cohorts.row(
        "Start a service, run a small job, stop", f"{seconds(start_and_train):.1f} s", "", ""
    )


def main() -> None:
    parser = cohorts.parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--mlserver", type=Path, default=Path("build/mlserver"), metavar="VENV")
    arguments = parser.parse_args()
    cohorts.header("Work", "lgpsvm", "Peer", "Ratio")
    with warm_service() as server, tempfile.TemporaryDirectory() as name:
        model = server.train(cohorts.path(COHORT))["model_id"]
        body = {"model": model, "samples": [{"values": cohorts.read(COHORT).values[0].tolist()}]}
        server.http.post("/predict", json=body).raise_for_status()
        parts = {
            "single": partial(single, server, body, arguments.mlserver),
            "bulk": partial(bulk, server, Path(name)),
            "load": partial(load, server, body, Path(name)),
            "waiting": partial(waiting, server, Path(name)),
        }
        for part in arguments.only:
            parts[part]()


if __name__ == "__main__":
    main()

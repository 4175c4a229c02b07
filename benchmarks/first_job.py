"""Seconds from starting the service in a fresh clone to the end of its first job.

Each run serves a copy of the sources in which nothing is compiled, as `make serve` does once it
has installed the dependencies. The job is the default one on the example cohort.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests import servers

from benchmarks import cohorts
from lgpsvm import example_path

PARTS = ("models", "worker", "service")


def first_job(clone: Path) -> tuple[float, float, float]:
    """When the service answered, when its first job ended, and how long a second job took."""
    with tempfile.TemporaryDirectory() as folder:
        for part in PARTS:
            compiled = shutil.ignore_patterns("__pycache__")
            shutil.copytree(clone / part, Path(folder, part), ignore=compiled)
        env = servers.environment(data_dir=Path(folder, "data"))
        env["PYTHONPATH"] = ":".join(str(Path(folder, part)) for part in PARTS)
        env.pop("NUMBA_CACHE_DIR", None)
        port = servers.free_port()
        command = [sys.executable, "-m", "lgpsvm_service", "serve", "--port", port]
        start = time.perf_counter()
        with servers.Service(command, port, env=env, cwd=folder) as service:
            listening = time.perf_counter() - start
            service.train(example_path("train"))
            first = time.perf_counter() - start
            service.train(example_path("train"))
            return listening, first, time.perf_counter() - start - first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--against", type=Path, help="a clone of another release, whose dependencies are installed"
    )
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    clones = {"This clone": Path(__file__).parents[1]}
    if arguments.against:
        clones["The other release"] = arguments.against
    runs = {name: [] for name in clones}
    for _ in range(arguments.repeats):
        for name, clone in clones.items():
            runs[name].append(first_job(clone))
    cohorts.header("Median seconds", "Until it answers", "Until the first job ends", "A second job")
    for name, times in runs.items():
        cohorts.row(name, *(f"{statistics.median(each):.1f}" for each in zip(*times, strict=True)))


if __name__ == "__main__":
    main()

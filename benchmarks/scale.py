"""Default jobs on large simulated cohorts with five overlapping classes. Linux only."""

import os
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import cohorts
from benchmarks.first_job import PARTS
from benchmarks.serving_tools import seconds, warm_service

SIZES = [(200, 20_000), (2_000, 20_000), (2_000, 60_000), (12_000, 500)]


def write_cohort(path, n_samples, n_genes):
    data, line = cohorts.simulated(n_samples, n_genes), "%s,%s" + ",%.3f" * n_genes + "\n"
    with path.open("w") as file:
        print("sample,label", *data.genes, sep=",", file=file)
        for sample, label, values in zip(data.samples, data.labels, data.values, strict=True):
            file.write(line % (sample, label, *values.tolist()))


def watch_memory(server, done, peaks):
    """Samples the memory of the service and all its processes, counting shared pages once."""
    while not done.wait(0.1):
        with suppress(psutil.Error):
            peaks.append(sum(process.memory_full_info().pss for process in server.family()))


def measure(path):
    jobs, peaks, done = [], [], threading.Event()
    with warm_service() as server:
        watcher = threading.Thread(target=watch_memory, args=(server, done, peaks))
        watcher.start()
        try:
            elapsed = seconds(lambda: jobs.append(server.train(path)))
        finally:
            done.set()
            watcher.join()
    return elapsed, max(peaks), jobs[0]["result"]["metrics"]["balanced_accuracy"]["value"]


def main():
    arguments = cohorts.parser(__doc__)
    arguments.add_argument("--against", type=Path, help="a clone of another release to time too")
    arguments.add_argument("--size", type=int, nargs=2, action="append", metavar="COUNT")
    given = arguments.parse_args()
    clones = [Path(__file__).parents[1], *filter(None, [given.against])]
    cohorts.header("Cohort", "Seconds", "Peak, whole service", "Peak / matrix", "Balanced accuracy")
    for n_samples, n_genes in given.size or SIZES:
        with tempfile.TemporaryDirectory() as folder:
            write_cohort(path := Path(folder, "cohort.csv"), n_samples, n_genes)
            for clone in clones:
                os.environ["PYTHONPATH"] = ":".join(str(clone.resolve() / part) for part in PARTS)
                elapsed, peak, accuracy = measure(path)
                cohorts.row(
                    f"{n_samples:,} x {n_genes:,}" + ", other release" * (clone == given.against),
                    f"{elapsed:.1f}",
                    f"{peak / 1e9:.2f} GB",
                    f"{peak / (8 * n_samples * n_genes):.1f}",
                    f"{accuracy:.2f}",
                )


if __name__ == "__main__":
    main()

"""Times each feature through HTTP, the command line and Python, at a usual size and ten times that.

The cohorts are simulated, on real human gene ids. Every time includes reading the files, and the
command line's includes starting Python.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from functools import partial
from importlib.resources import files
from pathlib import Path

import pandas as pd
from tests import servers
from tests.service.cohort import cohort, salmon_files

import lgpsvm
from benchmarks import cohorts
from benchmarks.serving_tools import command, seconds, warm_service
from lgpsvm.io.read import inspect_dataset
from lgpsvm.report.calls import render_calls
from lgpsvm_service.model_tables import TABLES

SAMPLES, GENES, CLASSES, SHUFFLES = 80, 4000, 3, 20
WAYS = ("HTTP", "command", "Python")
Work = Callable[[], object]


def write_inputs(samples: int) -> None:
    """Into the working directory."""
    ids = pd.read_csv(files("lgpsvm.genes") / "human.tsv.gz", sep="\t", dtype=str)
    ids = ids.dropna(subset="ensembl").drop_duplicates("ensembl").sample(GENES, random_state=0)

    def drawn(count: int, seed: int):
        data = cohort(count, GENES, CLASSES, effect=0.3, seed=seed)
        return replace(data, genes=ids["symbol"].tolist())

    new = drawn(samples, 1)
    inputs = {
        "train.csv": drawn(samples, 0),
        "new.csv": new,
        "ensembl.csv": replace(new, genes=ids["ensembl"].tolist()),
        "north.csv": drawn(samples // 2, 2),
        "south.csv": drawn(samples // 2, 3),
    }
    for name, data in inputs.items():
        Path(name).write_bytes(data.csv())
    for name, content in salmon_files(new).items():
        Path("quants", name).parent.mkdir(parents=True)
        Path("quants", name).write_bytes(content)
    shutil.make_archive("quants", "zip", "quants")


def features(server: servers.Service) -> dict[str, tuple[Work | None, ...]]:
    """Each feature's work in the three `WAYS`, or None where a way lacks it."""
    model = lgpsvm.train(lgpsvm.read_dataset("train.csv"))
    model.save("model.joblib")
    panel = lgpsvm.train(lgpsvm.read_dataset("train.csv"), max_genes=50, validation="none")
    panel.save("panel.joblib")

    def post(path: str, *names: str, field="data", accept="*/*", **options: object):
        parts = [(field, (name, Path(name).read_bytes())) for name in names]
        answer = server.http.post(path, files=parts, data=options, headers={"Accept": accept})
        return answer.raise_for_status()

    def get(path: str) -> Work:
        return lambda: server.http.get(path).raise_for_status()

    def cli(line: str) -> Work:
        return partial(command, *line.split())

    def read(name: str) -> lgpsvm.Dataset:
        return lgpsvm.read_dataset(name, known_genes=model.genes)

    def training(*names: str, **options: int) -> tuple[Work, ...]:
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]

        def by_http() -> None:
            assert server.finish(post("/train", *names, **options).json())["model_id"]

        return (
            by_http,
            partial(command, "train", *names, "-o", "out.joblib", *flags),
            lambda: lgpsvm.train(lgpsvm.read_dataset(list(names)), **options).save("out.joblib"),
        )

    def predicting(name: str, explain: bool = False) -> tuple[Work, ...]:
        return (
            partial(post, "/predict", name, model=served, explain=explain),
            cli(f"predict model.joblib {name}" + " --explain" * explain),
            lambda: model.predict(read(name), explain=explain),
        )

    served, rival = (
        post("/models", name, field="bundle").json()["id"]
        for name in ("model.joblib", "panel.joblib")
    )
    at, html = f"/models/{served}", "text/html"
    return {
        "Inspect": (
            partial(post, "/inspect", "new.csv"),
            cli("inspect new.csv"),
            partial(inspect_dataset, "new.csv"),
        ),
        "Train": training("train.csv"),
        "Train a panel of 50 genes": training("train.csv", max_genes=50),
        f"Train with {SHUFFLES} permutations": training("train.csv", permutations=SHUFFLES),
        "Train on two cohorts": training("north.csv", "south.csv"),
        "Predict": predicting("new.csv"),
        "Predict from Ensembl ids": predicting("ensembl.csv"),
        "Predict from a zip of salmon folders": predicting("quants.zip"),
        "Explain every call": predicting("new.csv", explain=True),
        "Explanation pages": (
            partial(post, "/predict", "new.csv", model=served, accept=html),
            cli("predict model.joblib new.csv --report out.html"),
            lambda: render_calls(model, model.predict(read("new.csv"), explain=True)),
        ),
        "Compare two models": (
            partial(post, f"{at}/evaluate", "new.csv", against=rival),
            cli("evaluate model.joblib new.csv --against panel.joblib"),
            lambda: model.evaluate(read("new.csv"), against=panel),
        ),
        "Report on an external cohort": (
            partial(post, f"{at}/evaluate", "new.csv", accept=html),
            cli("evaluate model.joblib new.csv --report out.html"),
            lambda: model.evaluate(read("new.csv")).report(),
        ),
        "Report on a model": (
            get(f"{at}/report"),
            cli("show model.joblib --report out.html"),
            model.report,
        ),
        "Every gene's weight": (
            get(f"{at}/weights.csv"),
            cli("show model.joblib --csv weights"),
            partial(TABLES["weights"], model),
        ),
        "Adapt, with labels": (
            partial(post, f"{at}/adapt", "new.csv"),
            cli("adapt model.joblib new.csv -o out.joblib"),
            lambda: model.adapt(read("new.csv")).save("out.joblib"),
        ),
        "Make the shareable form": (
            get(f"{at}/bundle?share=true"),
            cli("share model.joblib -o out.joblib"),
            lambda: model.shareable().save("out.joblib"),
        ),
        "Import, or open": (
            partial(post, "/models", "model.joblib", field="bundle"),
            cli("show model.joblib"),
            partial(lgpsvm.load_model, "model.joblib"),
        ),
        "Download a model": (get(f"{at}/bundle"), None, None),
        "List models": (get("/models"), None, None),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", default="", metavar="WORD", help="rows whose name has this")
    only = parser.parse_args().only
    sizes, rows = (SAMPLES, 10 * SAMPLES), {}
    with warm_service() as server:
        for samples in sizes:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                write_inputs(samples)
                for name, ways in features(server).items():
                    if only in name:
                        times = [f"{seconds(work):.2f}" if work else "" for work in ways]
                        rows.setdefault(name, []).extend(times)
    print(f"Seconds, on samples of {GENES:,} genes in {CLASSES} classes.\n")
    cohorts.header("Work", *(f"{samples} samples, {way}" for samples in sizes for way in WAYS))
    for name, times in rows.items():
        cohorts.row(name, *times)


if __name__ == "__main__":
    main()

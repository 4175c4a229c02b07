"""The public cohorts, read in place from the folder that `--shared` names."""

import argparse
import csv
import sys
from pathlib import Path

import numpy as np

import lgpsvm


def parser(description: str | None) -> argparse.ArgumentParser:
    """A benchmark's arguments, starting with `--shared`."""
    arguments = argparse.ArgumentParser(description=description, allow_abbrev=False)
    arguments.add_argument(
        "--shared",
        type=Path,
        default=Path(__file__).parents[2] / "shared",
        help="folder that holds the public data/ and files/",
    )
    return arguments


def folder(part: str = "data") -> Path:
    given = [word for word in sys.argv[1:] if word not in ("-h", "--help")]
    return parser(None).parse_known_args(given)[0].shared / part


def path(name: str, part: str = "data") -> Path:
    return folder(part) / f"{name}.csv.gz"


def index(part: str = "data") -> list[dict[str, str]]:
    with (folder(part) / "INDEX.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def panel() -> list[str]:
    return [row["name"] for row in index() if row["panel"] == "yes"]


def read(name: str, part: str = "data") -> lgpsvm.Dataset:
    return lgpsvm.read_dataset(path(name, part))


def load(name: str, part: str = "data") -> tuple[np.ndarray, np.ndarray]:
    """The values, and the classes numbered from 0."""
    dataset = read(name, part)
    return dataset.values, np.unique(dataset.labels, return_inverse=True)[1]


def header(*names: str) -> None:
    """Starts a Markdown table."""
    print(f"\n| {' | '.join(names)} |\n|---{'|--:' * (len(names) - 1)}|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def simulated(n_samples: int, n_genes: int, n_classes: int = 5) -> lgpsvm.Dataset:
    """Log values with ten shared factors. Each class shifts some 200 genes a little."""
    rng, classes = np.random.default_rng(0), np.arange(n_samples) % n_classes
    shape = (n_classes, n_genes)
    means = rng.normal(7, 2, n_genes) + rng.normal(0, 0.3, shape) * (
        rng.random(shape) < 200 / n_genes
    )
    values = rng.normal(size=(n_samples, n_genes))
    values += rng.normal(size=(n_samples, 10)) @ rng.normal(0, 0.15, (10, n_genes))
    values += means[classes]
    samples, genes = [f"s{row}" for row in range(n_samples)], [f"G{g}" for g in range(n_genes)]
    return lgpsvm.Dataset(values, samples, genes, [f"class {c}" for c in classes])

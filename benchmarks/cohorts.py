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


def folder() -> Path:
    given = [word for word in sys.argv[1:] if word not in ("-h", "--help")]
    return parser(None).parse_known_args(given)[0].shared / "data"


def path(name: str) -> Path:
    return folder() / f"{name}.csv.gz"


def index() -> list[dict[str, str]]:
    with (folder() / "INDEX.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def panel() -> list[str]:
    return [row["name"] for row in index() if row["panel"] == "yes"]


def read(name: str) -> lgpsvm.Dataset:
    return lgpsvm.read_dataset(path(name))


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    """The values, and the classes numbered from 0."""
    dataset = read(name)
    return dataset.values, np.unique(dataset.labels, return_inverse=True)[1]


def header(*names: str) -> None:
    """Starts a Markdown table."""
    print(f"\n| {' | '.join(names)} |\n|---{'|--:' * (len(names) - 1)}|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)

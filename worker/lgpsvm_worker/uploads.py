"""A job's data on disk, as it was read and checked, so that a worker need not parse it again."""

import dataclasses
import json
import os
from pathlib import Path

import numpy as np

from lgpsvm.dataset import Dataset


def save_dataset(dataset: Dataset, path: Path) -> None:
    names = {field.name: getattr(dataset, field.name) for field in dataclasses.fields(dataset)}
    values = names.pop("values")
    with path.open("wb") as file:
        np.savez(file, values=values, names=np.frombuffer(json.dumps(names).encode(), np.uint8))
        file.flush()
        os.fsync(file.fileno())


def load_dataset(path: Path) -> Dataset:
    with np.load(path) as arrays:
        return Dataset(values=arrays["values"], **json.loads(arrays["names"].tobytes()))

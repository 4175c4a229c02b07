"""A job's data on disk, as it was read and checked, so that a worker need not parse it again."""

import json
import os
from pathlib import Path

import numpy as np

from lgpsvm.dataset import Dataset


def save_dataset(dataset: Dataset, path: Path) -> None:
    names = np.frombuffer(json.dumps(dataset.state()).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, values=dataset.values, names=names)
        file.flush()
        os.fsync(file.fileno())


def load_dataset(path: Path) -> Dataset:
    with np.load(path) as arrays:
        return Dataset.restore(arrays["values"], json.loads(arrays["names"].tobytes()))

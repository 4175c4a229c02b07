"""What a user could build instead: a scikit-learn pipeline behind MLServer, or after a parser."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import joblib
import numpy as np
import pandas as pd
import polars as pl
import sklearn
from pyarrow import csv as arrow_csv
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from tests import servers

INFER = "/v2/models/peer/infer"


def pipeline(values: np.ndarray, labels: list[str]) -> Pipeline:
    classes = np.unique(labels, return_inverse=True)[1]
    return make_pipeline(MinMaxScaler(copy=False), PCA(0.95), SVC()).fit(values.copy(), classes)


def _by_numpy(path: Path) -> np.ndarray:
    with path.open() as file:
        width = file.readline().count(",")
        return np.loadtxt(file, delimiter=",", usecols=range(1, width + 1))


def _by_pandas(path: Path) -> np.ndarray:
    return pd.read_csv(path, index_col=0, na_filter=False).to_numpy()


def _by_polars(path: Path) -> np.ndarray:
    with path.open() as file:
        first, *names = file.readline().strip().split(",")
    schema = {first: pl.String} | dict.fromkeys(names, pl.Float64)
    return pl.read_csv(path, schema=schema).drop(first).to_numpy()


def _by_pyarrow(path: Path) -> np.ndarray:
    table = arrow_csv.read_csv(path, arrow_csv.ReadOptions(block_size=2**25))
    return np.array([column.to_numpy() for column in table.columns[1:]]).T


PARSERS = {"numpy": _by_numpy, "pandas": _by_pandas, "polars": _by_polars, "pyarrow": _by_pyarrow}


def parse_and_predict(parser: str, fitted: Pipeline, path: Path, genes_in_rows: bool) -> np.ndarray:
    """It is told the orientation, trusts the gene order and the values, and may use every core."""
    values = PARSERS[parser](path)
    with sklearn.config_context(assume_finite=True):
        return fitted.predict(values.T if genes_in_rows else values)


def peak_growth(pids: list[int], work: Callable[[], object]) -> float:
    """How far the processes' peak resident memory rises during the work, in MB. Linux only."""

    def peaks() -> int:
        texts = (Path(f"/proc/{pid}/status").read_text() for pid in pids)
        return sum(int(text.partition("VmHWM:")[2].split()[0]) for text in texts)

    for pid in pids:
        Path(f"/proc/{pid}/clear_refs").write_text("5")
    before = peaks()
    work()
    return (peaks() - before) * 1024 / 1e6


def peer_memory(*arguments: object) -> float:
    """Of `parse_and_predict`. For a process of its own, whose heap no earlier work has grown."""
    return peak_growth([os.getpid()], lambda: parse_and_predict(*arguments))


def infer_body(values: list[float]) -> dict:
    tensor = {"name": "x", "shape": [1, len(values)], "datatype": "FP64", "data": values}
    return {"inputs": [tensor]}


class _MLServer(servers.Process):
    port: int

    def is_ready(self) -> bool:
        with suppress(httpx.TransportError):
            url = f"http://127.0.0.1:{self.port}/v2/models/peer/ready"
            return httpx.get(url, trust_env=False).is_success
        return False


@contextmanager
def mlserver(fitted: Pipeline, venv: Path) -> Iterator[_MLServer]:
    """MLServer at its fastest: inference in its own process, and no checks, logs or gzip."""
    if not (venv / "bin/mlserver").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        wanted = ["mlserver", "mlserver-sklearn", f"scikit-learn=={sklearn.__version__}"]
        install = [venv / "bin/pip", "install", "--quiet", *wanted, "httptools"]
        subprocess.run(install, check=True, stdout=sys.stderr)
    port = servers.free_port()
    settings = {
        "host": "127.0.0.1",
        "http_port": port,
        "grpc_port": servers.free_port(),
        "parallel_workers": 0,
        "debug": False,
        "metrics_endpoint": None,
        "gzip_enabled": False,
    }
    model = {
        "name": "peer",
        "implementation": "mlserver_sklearn.SKLearnModel",
        "parameters": {"uri": "model.joblib"},
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        joblib.dump(fitted, folder / "model.joblib")
        (folder / "settings.json").write_text(json.dumps(settings))
        (folder / "model-settings.json").write_text(json.dumps(model))
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "SKLEARN_ASSUME_FINITE": "1"}
        server = _MLServer([venv.resolve() / "bin/mlserver", "start", folder], cwd=folder, env=env)
        server.port = port
        with server:
            yield server

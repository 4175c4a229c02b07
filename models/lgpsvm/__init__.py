"""Turns a labelled gene-expression matrix into a validated cancer classifier."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lgpsvm.version import __version__

if TYPE_CHECKING:
    from lgpsvm.dataset import Dataset
    from lgpsvm.errors import BundleError, DataError
    from lgpsvm.estimator import LGPClassifier
    from lgpsvm.example import example_path
    from lgpsvm.io.read import read_dataset
    from lgpsvm.model import Model, load_model
    from lgpsvm.training import train

__all__ = [
    "BundleError",
    "DataError",
    "Dataset",
    "LGPClassifier",
    "Model",
    "__version__",
    "example_path",
    "load_model",
    "read_dataset",
    "train",
]

# Imported on first use: numba and scikit-learn take a second that `lgpsvm --help` cannot spare.
_HOMES = {
    "BundleError": "errors",
    "DataError": "errors",
    "Dataset": "dataset",
    "LGPClassifier": "estimator",
    "Model": "model",
    "example_path": "example",
    "load_model": "model",
    "read_dataset": "io.read",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lgpsvm' has no attribute {name!r}")
    return getattr(import_module(f"lgpsvm.{_HOMES[name]}"), name)

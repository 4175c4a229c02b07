"""Loading a model that another request may delete at any moment."""

from pathlib import Path

from lgpsvm.errors import BundleError
from lgpsvm.model import Model, load_model
from lgpsvm_worker.errors import NotFoundError


def load_stored(path: Path) -> Model:
    try:
        return load_model(path)
    except (BundleError, FileNotFoundError):
        if path.exists():
            raise
    raise file_is_gone(path)


def file_is_gone(path: Path) -> NotFoundError:
    return NotFoundError(f"The file of model {path.stem} is no longer in the data directory.")

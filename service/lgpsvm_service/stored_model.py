"""Opening a model's file: one in the store, which may be deleted at any moment, or an upload."""

import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from lgpsvm.dataset import Dataset
from lgpsvm.errors import BundleError, quote
from lgpsvm.limits import Limits
from lgpsvm.model import Model, load_model
from lgpsvm_worker.failures import damaged_model, no_such_model

# What opening a bundle and calling one sample may take. The first call may have to compile.
_BASE_BYTES, _BYTES_PER_BYTE = 2**30, 10
_CPU_SECONDS = 120


def load_stored(path: Path) -> Model:
    try:
        return load_model(path)
    except (BundleError, FileNotFoundError):
        if path.exists():  # It was whole when it was stored, so the client is not to blame.
            raise damaged_model(path.stem) from None
    raise no_such_model(path.stem)  # It was deleted after `ModelCache.bundle` had looked.


def load_uploaded(path: Path, name: str, limits: Limits) -> Model:
    """For a reader process, which may die of it. A model that passes is safe to serve."""
    with _capped(_BASE_BYTES + _BYTES_PER_BYTE * path.stat().st_size):
        try:
            model = load_model(path)
            if len(model.classes) > limits.classes or len(model.genes) > limits.features:
                raise BundleError(
                    f"{quote(name, 80)} has {len(model.classes):,} classes and "
                    f"{len(model.genes):,} genes, and this server's limits are {limits.classes:,} "
                    f"(LGPSVM_MAX_CLASSES) and {limits.features:,} (LGPSVM_MAX_FEATURES)."
                )
            try_out(model)
        except BundleError as error:
            raise BundleError(str(error).replace(quote(path.name, 80), quote(name, 80))) from None
        except Exception as error:  # Fields that are each valid can still fail together.
            raise BundleError(
                f"{quote(name, 80)} opens, but its model cannot call a sample. "
                "Save it again, or train again."
            ) from error
    return model


def try_out(model: Model) -> None:
    """Calls one made-up sample, which also loads the compiled code."""
    values = np.linspace(1, 10, len(model.genes))[np.newaxis]
    model.predict(Dataset.for_model(values, ["trial"], model.genes))


@contextmanager
def _capped(more_bytes: int) -> Iterator[None]:
    caps = {
        resource.RLIMIT_DATA: psutil.Process().memory_info().vms + more_bytes,
        resource.RLIMIT_CPU: int(time.process_time()) + _CPU_SECONDS,
    }
    before = {kind: resource.getrlimit(kind) for kind in caps}
    for kind, cap in caps.items():
        with suppress(ValueError):  # The system's own cap is lower.
            resource.setrlimit(kind, (cap, before[kind][1]))
    try:
        yield
    finally:
        for kind, usual in before.items():
            resource.setrlimit(kind, usual)

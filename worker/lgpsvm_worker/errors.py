"""Moved to `failures`."""

from lgpsvm_worker.failures import (
    DISK_FULL,
    ConflictError,
    NotFoundError,
    QueueFullError,
    SetupError,
    SeveralModelsError,
    StorageError,
    damaged_model,
    is_disk_full,
    no_such_model,
)

__all__ = [
    "DISK_FULL",
    "ConflictError",
    "NotFoundError",
    "QueueFullError",
    "SetupError",
    "SeveralModelsError",
    "StorageError",
    "damaged_model",
    "is_disk_full",
    "no_such_model",
]

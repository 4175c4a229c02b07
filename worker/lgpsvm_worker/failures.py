"""What can go wrong beyond bad data. Each message is meant for the user."""

import errno

from lgpsvm.errors import DataError, LgpsvmError, quote

DISK_FULL = (
    "The server's disk is full, so nothing was saved. "
    "Free some space, for example by deleting old jobs, and try again."
)


class SetupError(LgpsvmError):
    """A setting, the data directory or the database does not let the program start."""


class NotFoundError(LgpsvmError):
    """There is no such job, model or name. `code` says which, for programs."""

    def __init__(self, message: str, code: str = "no_model") -> None:
        super().__init__(message)
        self.code = code


class SeveralModelsError(DataError):
    """The request names no model, and there is more than one."""

    code = "several_models"


class StorageError(LgpsvmError):
    """The server's own files are at fault, not the request."""

    def __init__(self, message: str, code: str = "storage_down") -> None:
        super().__init__(message)
        self.code = code


class ConflictError(LgpsvmError):
    """The job's status does not allow this."""


class QueueFullError(LgpsvmError):
    """Too many jobs are waiting."""


def no_such_model(wanted: str) -> NotFoundError:
    return NotFoundError(f"There is no model {quote(wanted)}. GET /models lists them.")


def damaged_model(model_id: str) -> StorageError:
    return StorageError(
        f"The server's file of model {model_id} is damaged or missing. Restore it from a backup, "
        "or delete the model and train or import it again.",
        "damaged_model",
    )


def is_disk_full(error: BaseException) -> bool:
    cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's error.
    return (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    )

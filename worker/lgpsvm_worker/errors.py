"""What can go wrong beyond bad data. Each message is meant for the user."""

import errno

from lgpsvm.errors import LgpsvmError

DISK_FULL = (
    "The server's disk is full, so nothing was saved. "
    "Free some space, for example by deleting old jobs, and try again."
)


class SetupError(LgpsvmError):
    """A setting, the data directory or the database does not let the program start."""


class NotFoundError(LgpsvmError):
    """There is no such job or model."""


class ConflictError(LgpsvmError):
    """The job has already ended."""


class QueueFullError(LgpsvmError):
    """Too many jobs are waiting."""


def is_disk_full(error: BaseException) -> bool:
    cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's error.
    return (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"
    )

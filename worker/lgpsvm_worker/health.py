"""Whether this process can do its work, found out by trying."""

import socket
import tempfile
from contextlib import closing

from sqlalchemy.exc import SQLAlchemyError

from lgpsvm_worker.failures import SetupError, StorageError
from lgpsvm_worker.queues import Queue, open_queue
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.summaries import Condition

_LEAST_FREE_BYTES = 2**20


def check_health(store: Store, queue: Queue) -> Condition:
    """The problems name no path, host or data, so anyone may see them."""
    workers, has_store, problems = 0, False, []
    try:
        workers = len(store.workers.hosts())
        store.files.check()
        has_store = True
    except SQLAlchemyError:
        problems.append("The database is not answering.")
    except StorageError as error:
        problems.append(str(error))
    if has_store:
        if not store.is_writable():
            problems.append("The data directory is read-only.")
        elif store.files.free_bytes() < _LEAST_FREE_BYTES:
            problems.append("The data directory's disk is full.")
        if not workers:
            problems.append("No worker is able to take a job.")
    if not _can_write_temporary_file():
        problems.append("Uploads cannot be received, because TMPDIR cannot be written to.")
    if (broker := queue.broker_state()) == "down":
        problems.append("The broker is not answering, or refuses the password or certificate.")
    return Condition(
        status="down" if not has_store else "degraded" if problems else "ok",
        store="ok" if has_store else "down",
        broker=broker,
        workers=workers,
        problems=problems,
    )


def check_worker(settings: Settings) -> None:
    """Raises unless a worker on this host can take a job."""
    with closing(Store(settings)) as store:
        if settings.broker_url:
            with closing(open_queue(settings, store)) as queue:
                if queue.broker_state() == "down":
                    raise SetupError("The broker is not answering. Check LGPSVM_BROKER_URL.")
        if socket.gethostname() not in store.workers.hosts():
            raise SetupError("No worker is alive on this host.")


def _can_write_temporary_file() -> bool:
    try:
        with tempfile.TemporaryFile(buffering=0) as file:
            file.write(b"?")
    except OSError:
        return False
    return True

"""Recovery. Every service replica and every worker sweeps; any one of them is enough."""

import logging
import threading
from contextlib import suppress
from pathlib import Path

from sqlalchemy.exc import OperationalError, SQLAlchemyError

from lgpsvm_worker.failures import StorageError, is_disk_full
from lgpsvm_worker.logs import without_data
from lgpsvm_worker.queues import Queue
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.store.runs import Run
from lgpsvm_worker.store.tables import new_id

log = logging.getLogger(__name__)


class Sweeper:
    """Requeues jobs whose worker went silent, resends lost messages, and clears up after crashes.

    A run or a workspace must look abandoned on two sweeps in a row. After a database outage, a
    suspended host or a step of the clock, that gives a healthy worker time to speak up.
    """

    def __init__(self, settings: Settings, store: Store, queue: Queue, *, is_worker: bool) -> None:
        self._store = store
        self._queue = queue
        self._interval = settings.sweep_interval
        self._worker_id = new_id() if is_worker else None
        self._silent: set[Run] = set()
        self._abandoned: set[Path] = set()
        self._closing = threading.Event()
        self._try_sweep()
        self._thread = threading.Thread(target=self._repeat, name="sweep", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        if self._worker_id:
            with suppress(SQLAlchemyError):
                self._store.workers.leave(self._worker_id)

    def _repeat(self) -> None:
        while not self._closing.wait(self._interval):
            self._try_sweep()

    def _try_sweep(self) -> None:
        try:
            self._sweep()
        except Exception as error:
            self._silent = set()
            if is_disk_full(error):
                log.warning("A sweep failed: the disk is full")
            elif isinstance(error, StorageError):
                log.warning("A sweep failed: %s", error)
            elif isinstance(error, OperationalError):
                log.warning("A sweep failed: the database is not answering")
            else:
                log.error("A sweep failed with %s", without_data(error))

    def _sweep(self) -> None:
        store = self._store
        if self._worker_id:
            self._report_for_work(self._worker_id)

        store.files.check()
        abandoned = store.files.abandoned_workspaces()
        for workspace in abandoned & self._abandoned:
            store.files.settle(workspace)
        self._abandoned = abandoned
        store.files.keep_reserve()

        silent = store.runs.silent()
        for run in silent & self._silent:
            if store.runs.give_up(run):
                log.warning("job %s: attempt %d lost its worker", run.job_id, run.attempt)
        self._silent = silent

        if queued := store.jobs.queued():
            self._queue.resend_missing(queued)

    def _report_for_work(self, worker_id: str) -> None:
        """A worker counts as alive only while it could take a job."""
        try:
            if self._store.is_writable() and self._queue.broker_state() != "down":
                self._store.workers.beat(worker_id)
            else:
                self._store.workers.leave(worker_id)
        except SQLAlchemyError as error:
            if not is_disk_full(error):  # The rest of the sweep may free some space.
                raise

"""Runs jobs, one at a time, whether Celery or the service itself hands them over."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from lgpsvm.errors import LgpsvmError
from lgpsvm_worker import trainer
from lgpsvm_worker.errors import DISK_FULL, is_disk_full
from lgpsvm_worker.logs import without_data
from lgpsvm_worker.processes import Child, ForkServer, ProcessLostError
from lgpsvm_worker.records import Progress
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.store.files import publish
from lgpsvm_worker.store.runs import STARTING, Run

log = logging.getLogger(__name__)

# Disk space held during a run, so that its failure can be recorded even if the disk fills up.
_RESERVE_BYTES = 2**17


class _StoppingError(Exception):
    """The worker was told to shut down."""


class _ClaimLostError(Exception):
    """The job was canceled, deleted or given to another worker."""


class Runner:
    """Each job trains in a process of its own, while this one sends the heartbeats."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.stopping = threading.Event()
        """Once it is set, the running job is handed back and no other starts."""
        self._settings = settings
        self._store = store
        self._forks = ForkServer(trainer.__name__, settings.heartbeat_timeout)
        self._progress = STARTING
        self._next_beat = 0.0

    def wait_until_warm(self) -> None:
        with suppress(_StoppingError):
            self._forks.fork(self._check_stopping).kill()

    def run_job(self, job_id: str) -> None:
        """Does nothing unless the job is queued, so it can be called any number of times."""
        with suppress(_StoppingError):
            child = self._forks.fork(self._check_stopping)
            try:
                if run := self._store.runs.claim(job_id):
                    log.info("job %s: attempt %d started", job_id, run.attempt)
                    self._attempt(run, child)
            finally:
                child.kill()

    def close(self) -> None:
        self._forks.close()

    def _attempt(self, run: Run, child: Child) -> None:
        runs, files, settings = self._store.runs, self._store.files, self._settings
        self._progress = STARTING
        self._next_beat = time.monotonic() + settings.heartbeat_interval
        with ExitStack() as until_recorded:
            try:
                workspace = until_recorded.enter_context(files.workspace(run.claim))
                (workspace / "reserve").write_bytes(bytes(_RESERVE_BYTES))
                draft = workspace / "model.joblib"
                result = child.call(
                    trainer.train_upload,
                    files.upload(run.job_id),
                    draft,
                    run.options,
                    settings.limits,
                    settings.threads,
                    check=partial(self._beat, run),
                    report=self._note_progress,
                )
                publish(draft, files.bundle(run.claim))
                outcome = f"succeeded with model {run.claim}"
                self._record(run, outcome, partial(runs.succeed, run, result))
            except _ClaimLostError:
                log.info("job %s: stopped, as it was canceled or taken over", run.job_id)
            except _StoppingError:
                self._record(run, "handed back", partial(runs.hand_back, run))
            except ProcessLostError:
                self._record(run, "lost its process", partial(runs.give_up, run))
            except Exception as error:
                if isinstance(error, SQLAlchemyError) and not is_disk_full(error):
                    raise
                until_recorded.close()  # This frees the reserve.
                log.error("job %s: %s", run.job_id, without_data(error))
                self._record(run, "failed", partial(runs.fail, run, _explain(error)))

    def _note_progress(self, progress: Progress) -> None:
        self._progress = progress

    def _check_stopping(self) -> None:
        if self.stopping.is_set():
            raise _StoppingError

    def _beat(self, run: Run) -> None:
        self._check_stopping()
        if time.monotonic() < self._next_beat:
            return
        try:
            if not self._store.runs.beat(run, self._progress):
                raise _ClaimLostError
        except SQLAlchemyError as error:  # The work is still good if the database comes back.
            log.warning("job %s: missed a heartbeat (%s)", run.job_id, type(error).__name__)
        self._next_beat = time.monotonic() + self._settings.heartbeat_interval

    def _record(self, run: Run, outcome: str, write: Callable[[], bool]) -> None:
        """Outlasts a short database outage. After a longer one, the sweep recovers the job."""
        deadline = time.monotonic() + self._settings.heartbeat_timeout
        while True:
            try:
                log.info("job %s: %s", run.job_id, outcome if write() else "no longer ours")
                return
            except SQLAlchemyError as error:
                if is_disk_full(error) or time.monotonic() > deadline or self.stopping.wait(0.5):
                    raise


def _explain(error: Exception) -> str:
    if isinstance(error, LgpsvmError):
        return str(error)
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Give it more, or train on fewer samples or genes."
    if isinstance(error, FileNotFoundError):
        return "The worker cannot find the uploaded data. Give it the service's LGPSVM_DATA_DIR."
    return f"Training failed ({type(error).__name__}). The worker's log has more under the job id."

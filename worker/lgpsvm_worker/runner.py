"""Runs jobs, whether Celery or the service itself hands them over."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from lgpsvm.errors import LgpsvmError, LimitError
from lgpsvm_worker import trainer
from lgpsvm_worker.failures import DISK_FULL, is_disk_full
from lgpsvm_worker.logs import without_data
from lgpsvm_worker.processes import Child, ForkServer, ProcessLostError, fork_server
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.store.files import publish
from lgpsvm_worker.store.runs import STARTING, Run
from lgpsvm_worker.summaries import Progress

log = logging.getLogger(__name__)

COMPILING = Progress(stage="compiling", fraction=0.0)

# A waiting job starts beside the running ones if it is this much shorter than each of them.
_SHORT_SHARE = 0.1
_MOST_PASSING = 2


class _StoppingError(Exception):
    """The worker was told to shut down."""


class _ClaimLostError(Exception):
    """The job was canceled, deleted or given to another worker."""


class Runner:
    """Runs one job at a time, and beside a long one, much shorter ones that would wait for it."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.stopping = threading.Event()
        """Once it is set, the running jobs are handed back and no other starts."""
        self._settings = settings
        self._store = store
        self._forks = fork_server(trainer.__name__, settings.heartbeat_timeout)
        self._lock = threading.Lock()
        self._running: set[Run] = set()
        self._passing: list[threading.Thread] = []

    def run_job(self, job_id: str) -> bool:
        """Runs the job if it is still queued. Returns False if this worker can take no job now."""
        if self.stopping.is_set() or not self._store.is_writable():
            return False
        with self._lock:
            run = self._claim(job_id)
        if run:
            self._run(run)
        return True

    def close(self) -> None:
        self.stopping.set()
        with self._lock:
            passing = list(self._passing)
        for thread in passing:
            thread.join()
        self._forks.close()

    def _claim(self, job_id: str) -> Run | None:
        if run := self._store.runs.claim(job_id):
            log.info("job %s: attempt %d started", job_id, run.attempt)
            self._running.add(run)
        return run

    def _run(self, run: Run) -> None:
        try:
            attempt = _Attempt(run, self._settings, self._store, self.stopping)
            attempt.run(self._forks, self._let_short_job_pass)
        except Exception as error:
            log.error("job %s: left to the sweep after %s", run.job_id, without_data(error))
        finally:
            with self._lock:
                self._running.remove(run)

    def _let_short_job_pass(self) -> None:
        """The job's message, if it has one, stays in the queue and later finds nothing to do."""
        with self._lock:
            self._passing = [thread for thread in self._passing if thread.is_alive()]
            if self.stopping.is_set() or len(self._passing) >= _MOST_PASSING:
                return
            most_work = _SHORT_SHARE * min(run.work for run in self._running)
            short = self._store.jobs.queued(most_work)
            if short and self._store.is_writable() and (run := self._claim(short[0])):
                self._passing.append(threading.Thread(target=self._run, args=[run], daemon=True))
                self._passing[-1].start()


class _Attempt:
    """The job trains in a process of its own, while this one sends the heartbeats."""

    def __init__(
        self, run: Run, settings: Settings, store: Store, stopping: threading.Event
    ) -> None:
        self._run = run
        self._settings = settings
        self._store = store
        self._stopping = stopping
        self._progress = COMPILING  # Once the solver is compiled, no heartbeat is due that soon.
        self._next_beat = time.monotonic() + settings.heartbeat_interval

    def run(self, forks: ForkServer, after_beat: Callable[[], object]) -> None:
        run, runs = self._run, self._store.runs
        try:
            child = forks.fork(self._beat)
            try:
                self._train(child, after_beat)
            finally:
                child.kill()
        except _ClaimLostError:
            log.info("job %s: stopped, as it was canceled or taken over", run.job_id)
        except _StoppingError:
            self._record("handed back", partial(runs.hand_back, run))
        except ProcessLostError:
            self._record("lost its process", partial(runs.give_up, run))
        except Exception as error:
            if isinstance(error, SQLAlchemyError) and not is_disk_full(error):
                raise
            log.error("job %s: %s", run.job_id, without_data(error))
            if self._store.is_writable():
                self._record("failed", partial(runs.fail, run, _explain(error)))
            else:  # The fault is this worker's, not the job's.
                self._record("handed back", partial(runs.hand_back, run))

    def _train(self, child: Child, after_beat: Callable[[], object]) -> None:
        run, files, settings = self._run, self._store.files, self._settings
        self._progress = STARTING
        deadline = time.monotonic() + settings.max_job_seconds

        def check() -> None:
            if time.monotonic() > deadline:
                raise LimitError(
                    f"The job was stopped after {settings.max_job_seconds:,g} seconds "
                    "(LGPSVM_MAX_JOB_SECONDS). Ask for fewer particles, iterations or "
                    "permutations, or raise the limit and retry the job."
                )
            self._beat(after_beat)

        with files.workspace(run.claim) as workspace:
            draft = workspace / "model.joblib"
            facts, result = child.call(
                trainer.train_upload,
                files.upload(run.job_id),
                draft,
                run.options,
                settings.limits,
                settings.threads,
                check=check,
                report=self._note_progress,
            )
            publish(draft, files.bundle(run.claim))
            succeed = partial(self._store.runs.succeed, run, facts, result)
            self._record(f"succeeded with model {run.claim}", succeed)

    def _note_progress(self, progress: Progress) -> None:
        self._progress = progress

    def _beat(self, after_beat: Callable[[], object] = lambda: None) -> None:
        if self._stopping.is_set():
            raise _StoppingError
        if time.monotonic() < self._next_beat:
            return
        try:
            if not self._store.runs.beat(self._run, self._progress):
                raise _ClaimLostError
            after_beat()
        except SQLAlchemyError as error:  # The work is still good if the database comes back.
            log.warning("job %s: missed a heartbeat (%s)", self._run.job_id, type(error).__name__)
        self._next_beat = time.monotonic() + self._settings.heartbeat_interval

    def _record(self, outcome: str, write: Callable[[], bool]) -> None:
        """Outlasts a short database outage. After a longer one, the sweep recovers the job."""
        deadline = time.monotonic() + self._settings.heartbeat_timeout
        while True:
            try:
                is_ours = self._store.files.even_if_full(write)
                log.info("job %s: %s", self._run.job_id, outcome if is_ours else "no longer ours")
                return
            except SQLAlchemyError as error:
                if is_disk_full(error) or time.monotonic() > deadline or self._stopping.wait(0.5):
                    raise


def _explain(error: Exception) -> str:
    if isinstance(error, LgpsvmError):
        return str(error)
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Give it more, or train on fewer samples or genes."
    if isinstance(error, FileNotFoundError):
        return "The uploaded data is missing from the data directory. Send it again."
    return f"Training failed ({type(error).__name__}). The worker's log has more under the job id."

"""How a queued job reaches a worker. The row is the record; a queue only wakes a worker up."""

import logging
import threading
from typing import Protocol

from lgpsvm_worker.logs import without_data
from lgpsvm_worker.runner import Runner
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.summaries import BrokerState

log = logging.getLogger(__name__)


class Queue(Protocol):
    def send(self, job_id: str) -> None:
        """Never raises or waits long: the sweep makes up for a message that did not go."""

    def resend_missing(self, queued: list[str]) -> None:
        """Makes sure that each of these jobs, given oldest first, will reach a worker."""

    def broker_state(self) -> BrokerState: ...

    def close(self) -> None: ...


class LocalQueue:
    """Without a broker, a thread of the service takes the jobs straight from the store."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._store = store
        self._runner = Runner(settings, store)
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._work, name="worker", daemon=True)
        self._thread.start()

    def send(self, job_id: str) -> None:
        self._wake.set()

    def resend_missing(self, queued: list[str]) -> None:
        self._wake.set()

    def broker_state(self) -> BrokerState:
        return "embedded"

    def close(self) -> None:
        self._runner.stopping.set()
        self._wake.set()
        self._thread.join()
        self._runner.close()

    def _work(self) -> None:
        while not self._runner.stopping.is_set():
            self._wake.wait()
            self._wake.clear()
            try:
                while (queued := self._store.jobs.queued()) and self._runner.run_job(queued[0]):
                    pass
            except Exception as error:
                log.error("The worker will try again after %s", without_data(error))


def open_queue(settings: Settings, store: Store) -> Queue:
    if settings.broker_url is None:
        return LocalQueue(settings, store)
    from lgpsvm_worker.celery_queue import CeleryQueue  # Celery is slow to import.

    return CeleryQueue(settings.broker_url.get_secret_value())

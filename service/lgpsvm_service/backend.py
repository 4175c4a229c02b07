"""Everything that the routes work with, made once for each service process."""

import threading
from contextlib import ExitStack, closing
from typing import Annotated

from fastapi import Depends, Request
from sqlalchemy.exc import SQLAlchemyError

from lgpsvm.version import __version__
from lgpsvm_service.metrics import Metrics
from lgpsvm_service.model_cache import ModelCache
from lgpsvm_service.readers import Readers
from lgpsvm_service.schemas import Health
from lgpsvm_worker.queues import LocalQueue, Queue
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.sweep import Sweeper


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.limits = settings.limits
        self.metrics = Metrics()
        self.stopping = threading.Event()
        with ExitStack() as stack:
            self.store = stack.enter_context(closing(Store(settings)))
            self.models = ModelCache(self.store, settings.model_cache_bytes)
            self.readers = stack.enter_context(closing(Readers(settings)))
            self.queue = stack.enter_context(closing(_open_queue(settings, self.store)))
            is_worker = settings.broker_url is None
            stack.callback(Sweeper(settings, self.store, self.queue, is_worker=is_worker).close)
            self._cleanup = stack.pop_all()

    def health(self) -> Health:
        broker = self.queue.broker_state()
        try:
            workers, has_store = len(self.store.workers.hosts()), True
        except SQLAlchemyError:
            workers, has_store = 0, False
        runs_jobs = workers > 0 and broker != "down"
        return Health(
            status="ok" if runs_jobs else "degraded" if has_store else "down",
            store="ok" if has_store else "down",
            broker=broker,
            workers=workers,
            auth_required=self.settings.api_key is not None,
            version=__version__,
        )

    def close(self) -> None:
        """Hands back a job that is running here."""
        self._cleanup.close()


def _open_queue(settings: Settings, store: Store) -> Queue:
    if settings.broker_url is None:
        return LocalQueue(settings, store)
    from lgpsvm_worker.celery_queue import CeleryQueue  # Celery is slow to import.

    return CeleryQueue(settings.broker_url.get_secret_value())


def backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


async def _provide(request: Request) -> Backend:
    return backend_of(request)


BackendDep = Annotated[Backend, Depends(_provide)]

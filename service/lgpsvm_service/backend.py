"""Everything that the routes work with, made once for each service process."""

import threading
from contextlib import ExitStack, closing
from typing import Annotated

from fastapi import Depends, Request

from lgpsvm.version import __version__
from lgpsvm_service.model_cache import ModelCache
from lgpsvm_service.monitoring import Monitor
from lgpsvm_service.reader_pool import ReaderPool
from lgpsvm_service.schemas import Health
from lgpsvm_worker.health import check_health
from lgpsvm_worker.queues import open_queue
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.sweep import Sweeper


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.limits = settings.limits
        self.monitor = Monitor()
        self.stopping = threading.Event()
        with ExitStack() as stack:
            self.store = stack.enter_context(closing(Store(settings)))
            self.models = ModelCache(self.store, settings.model_cache_bytes)
            self.readers = stack.enter_context(closing(ReaderPool(settings)))
            self.queue = stack.enter_context(closing(open_queue(settings, self.store)))
            is_worker = settings.broker_url is None
            stack.callback(Sweeper(settings, self.store, self.queue, is_worker=is_worker).close)
            self._cleanup = stack.pop_all()

    def health(self) -> Health:
        return Health(
            **dict(check_health(self.store, self.queue)),
            auth_required=self.settings.api_key is not None,
            version=__version__,
        )

    def close(self) -> None:
        """Hands back a job that is running here."""
        self._cleanup.close()


def backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


async def _provide(request: Request) -> Backend:
    return backend_of(request)


BackendDep = Annotated[Backend, Depends(_provide)]

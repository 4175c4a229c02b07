"""The service role: listens until SIGTERM or SIGINT."""

import gc
import logging
import os
import socket
import threading
from contextlib import closing
from types import FrameType

import uvicorn
from threadpoolctl import threadpool_limits

from lgpsvm_service.app import create_app
from lgpsvm_service.backend import Backend
from lgpsvm_service.http.access import is_loopback
from lgpsvm_worker.api_key import with_generated_key
from lgpsvm_worker.failures import SetupError
from lgpsvm_worker.settings import Settings

log = logging.getLogger(__name__)

# Requests get 5 seconds to finish. The rest is for handing back a running job.
_SECONDS_TO_STOP = 20


class _Server(uvicorn.Server):
    def __init__(self, backend: Backend) -> None:
        config = uvicorn.Config(
            create_app(backend),
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._backend = backend

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's, this does not raise the signal again, so the backend gets to close."""
        self._backend.stopping.set()
        self.should_exit = True
        deadline = threading.Timer(_SECONDS_TO_STOP, _give_up)
        deadline.daemon = True
        deadline.start()


def _give_up() -> None:
    """A thread that waits on a dead disk or server cannot be stopped, and Python would join it."""
    log.error("Stopping took over %d seconds, so the service ends at once.", _SECONDS_TO_STOP)
    os._exit(1)


def serve(settings: Settings, host: str, port: int) -> None:
    settings = with_generated_key(settings)
    if not (is_loopback(host) or settings.api_key or settings.listen_without_key):
        raise SetupError(
            f"Listening on {host} without a key would open the data to the network. Set "
            "LGPSVM_API_KEY or, where something else restricts access, LGPSVM_LISTEN_WITHOUT_KEY=1."
        )
    with _listen(host, port) as listener, closing(Backend(settings)) as backend:
        server = _Server(backend)
        threadpool_limits(1)  # Predictions here are small, and idle BLAS threads spin.
        gc.freeze()  # A full collection would otherwise stall requests to walk every module.
        gc.enable()
        address = f"[{host}]" if ":" in host else host
        log.info("Data is kept in %s", settings.data_dir.resolve())
        log.info("Listening on http://%s:%d", address, listener.getsockname()[1])
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    """Done first, so that a second service on a busy port starts no work."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise SetupError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from None

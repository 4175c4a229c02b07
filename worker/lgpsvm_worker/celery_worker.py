"""The worker role: takes job ids from Celery and runs them."""

import logging
import signal
from contextlib import ExitStack, closing
from typing import Any

from celery import signals
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown

from lgpsvm_worker.celery_queue import TASK, CeleryQueue
from lgpsvm_worker.failures import NotFoundError, SetupError
from lgpsvm_worker.logs import without_data
from lgpsvm_worker.runner import Runner
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.summaries import Status
from lgpsvm_worker.sweep import Sweeper

log = logging.getLogger(__name__)


class _PromptConsumer(Consumer):  # type: ignore[misc]
    """Looks for a lost broker every two seconds. Celery's own pauses grow to half a minute."""

    def ensure_connected(self, connection: Any) -> Any:
        def warn(_error: Exception, _pause: float) -> None:
            log.warning("The broker is away; trying again")

        return connection.ensure_connection(
            warn, max_retries=None, interval_step=0, callback=maybe_shutdown
        )


def work(settings: Settings) -> None:
    """Runs until SIGTERM or SIGINT, which hand a running job back."""
    if settings.broker_url is None:
        raise SetupError(
            "A worker needs LGPSVM_BROKER_URL, such as redis://localhost:6379/0. "
            "Without a broker, lgpsvm serve runs the jobs itself."
        )
    with ExitStack() as stack:
        store = stack.enter_context(closing(Store(settings)))
        queue = stack.enter_context(closing(CeleryQueue(settings.broker_url.get_secret_value())))
        queue.check_login()
        runner = stack.enter_context(closing(Runner(settings, store)))

        def stop(*_arguments: object, **_keywords: object) -> None:
            runner.stopping.set()

        def run_job(job_id: str) -> None:
            try:
                # A job that loses its process is queued again, and keeps its turn.
                while store.jobs.status(job_id) is Status.QUEUED and runner.run_job(job_id):
                    pass
            except NotFoundError:
                log.warning("job %s: deleted, or in a database other than this worker's", job_id)
            except Exception as error:
                log.error("job %s: left to the sweep after %s", job_id, without_data(error))

        signal.signal(signal.SIGTERM, stop)
        signals.worker_shutting_down.connect(stop)
        queue.app.task(name=TASK, shared=False)(run_job)
        stack.enter_context(closing(Sweeper(settings, store, queue, is_worker=True)))
        log.info("The worker is ready")
        # The solo pool is enough, because the runner gives every job a process of its own.
        worker = queue.app.Worker(
            pool="solo",
            concurrency=1,
            consumer_cls=_PromptConsumer,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
        if not runner.stopping.is_set():  # Celery logs a fatal error, and returns as usual.
            raise SetupError("The worker stopped after the error above.")

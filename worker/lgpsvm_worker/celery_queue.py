"""The queue on Celery and Redis. There is no result backend: status and cancel live in the row."""

import json
import logging
import os
import ssl

import redis
from celery import Celery
from kombu.exceptions import KombuError

from lgpsvm_worker.broker_url import BrokerUrl
from lgpsvm_worker.failures import SetupError
from lgpsvm_worker.summaries import BrokerState

log = logging.getLogger(__name__)

TASK = "lgpsvm.run_job"
QUEUE = "lgpsvm"
# Each priority is one Redis list. A job that is sent again has waited its turn, so it goes first.
_RESENT, _NEW = 0, 1
_LISTS = (QUEUE, f"{QUEUE}:{_NEW}")


def _celery_app(broker: BrokerUrl) -> Celery:
    # These are meant for some other program, and Celery would put them before our settings.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("lgpsvm", broker=broker.without_options(), set_as_current=False)
    app.conf.update(
        broker_use_ssl=broker.tls,
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            **broker.timing,
            "max_retries": 0,
            "priority_steps": [_RESENT, _NEW],
            "sep": ":",
        },
        # A busy worker takes no message. It must not count unacknowledged ones to see that:
        # one acknowledgement that fails while Redis restarts would then block it for good.
        worker_disable_prefetch=True,
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app


class CeleryQueue:
    def __init__(self, broker_url: str) -> None:
        broker = BrokerUrl(broker_url)
        self.app = _celery_app(broker)
        self._redis = broker.client()

    def send(self, job_id: str) -> None:
        self._publish(job_id, _NEW)

    def resend_missing(self, queued: list[str]) -> None:
        """Looks at what Redis holds, so a job that is merely waiting is never sent twice."""
        try:
            messages = [message for name in _LISTS for message in self._redis.lrange(name, 0, -1)]
        except redis.RedisError:
            return
        waiting = {json.loads(message)["headers"]["id"] for message in messages}
        for job_id in queued:
            if job_id not in waiting and not self._publish(job_id, _RESENT):
                return

    def broker_state(self) -> BrokerState:
        try:
            self._redis.ping()
        except redis.RedisError:
            return "down"
        return "ok"

    def check_login(self) -> None:
        """Raises if waiting cannot help. A broker that is merely away passes."""
        try:
            self._redis.ping()
        except (redis.AuthenticationError, redis.ResponseError) as error:
            raise SetupError(f"The broker refuses LGPSVM_BROKER_URL: {error}") from None
        except redis.RedisError as error:
            if isinstance(error.__context__, ssl.SSLCertVerificationError):
                raise SetupError(
                    f"The broker's certificate is not trusted: {error.__context__.verify_message}. "
                    "Add ?ssl_ca_certs=FILE to LGPSVM_BROKER_URL, with its authority's certificate."
                ) from None

    def close(self) -> None:
        self._redis.close()
        self.app.close()

    def _publish(self, job_id: str, priority: int) -> bool:
        try:
            self.app.send_task(TASK, [job_id], task_id=job_id, priority=priority)
        except (KombuError, redis.RedisError, OSError):
            log.warning("job %s: the broker is away, so it will be sent later", job_id)
            return False
        return True

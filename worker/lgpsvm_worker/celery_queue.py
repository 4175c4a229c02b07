"""The queue on Celery and Redis. There is no result backend: status and cancel live in the row."""

import json
import logging

import redis
from celery import Celery
from kombu.exceptions import KombuError

from lgpsvm_worker.queues import BrokerState

log = logging.getLogger(__name__)

TASK = "lgpsvm.run_job"
QUEUE = "lgpsvm"
# Each priority is one Redis list. A job that is sent again has waited its turn, so it goes first.
_RESENT, _NEW = 0, 1
_LISTS = (QUEUE, f"{QUEUE}:{_NEW}")
_TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 2}


def celery_app(broker_url: str) -> Celery:
    app = Celery("lgpsvm", broker=broker_url, set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            **_TIMEOUTS,
            "max_retries": 0,
            "health_check_interval": 5,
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
        self.app = celery_app(broker_url)
        self._redis = redis.Redis.from_url(broker_url, retry=None, **_TIMEOUTS)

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

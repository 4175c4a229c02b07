"""Prometheus metrics. Labels hold route patterns and states, never ids or names."""

from contextlib import suppress
from functools import cache

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector, generate_latest
from sqlalchemy.exc import SQLAlchemyError

from lgpsvm_service.schemas import Health
from lgpsvm_worker.store import Store

_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE")


class Monitor:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        requests = Histogram(
            "lgpsvm_request_seconds",
            "Time to answer a request.",
            ["method", "route", "status"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._requests = cache(requests.labels)
        self._jobs = Gauge("lgpsvm_jobs", "Jobs in the store.", ["status"], registry=registry)
        self._models = Gauge("lgpsvm_models", "Models in the store.", registry=registry)
        self._workers = Gauge("lgpsvm_workers", "Live workers.", registry=registry)
        self._up = Gauge("lgpsvm_up", "Whether a part answers.", ["part"], registry=registry)

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests(method if method in _METHODS else "other", route, status).observe(seconds)

    def render(self, store: Store, health: Health) -> bytes:
        self._workers.set(health.workers)
        self._up.labels("store").set(health.store != "down")
        self._up.labels("broker").set(health.broker != "down")
        with suppress(SQLAlchemyError):
            self._models.set(store.models.count())
            for status, count in store.jobs.counts().items():
                self._jobs.labels(status).set(count)
        return generate_latest(self._registry)

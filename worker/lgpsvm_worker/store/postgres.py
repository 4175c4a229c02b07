"""Connections to PostgreSQL that never wait long, even for a server that is frozen."""

import time
from collections.abc import Generator
from typing import Any, TypeVar

import psycopg
from sqlalchemy import URL, Engine, create_engine, event

T = TypeVar("T")

_ANSWER_SECONDS = 4
_PAUSE_SECONDS = 1
_SILENT = "the server did not answer in time"
# The URL's own values for these come first.
_DEFAULTS = {
    "connect_timeout": "4",
    "tcp_user_timeout": "10000",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
}


def postgres_engine(url: URL) -> Engine:
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query}),
        connect_args={"client_encoding": "utf8"},
        pool_pre_ping=True,
        max_overflow=15,
        pool_timeout=_ANSWER_SECONDS,
        hide_parameters=True,
    )
    silent_until = 0.0

    def note_silence() -> None:
        """What comes right after a timeout fails at once, so that waits do not add up."""
        nonlocal silent_until
        silent_until = time.monotonic() + _PAUSE_SECONDS

    class ImpatientConnection(psycopg.Connection[Any]):
        """The deadline is the client's, since a frozen server cannot apply a statement_timeout."""

        def wait(self, gen: Generator[Any, Any, T], *arguments: Any, **keywords: Any) -> T:
            try:
                return super().wait(_until_silence(gen), *arguments, **keywords)
            except TimeoutError:
                self.close()
                note_silence()
                raise psycopg.OperationalError(_SILENT) from None

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, arguments: Any, keywords: Any) -> object:
        if time.monotonic() < silent_until:
            raise psycopg.OperationalError(_SILENT)
        try:
            return ImpatientConnection.connect(*arguments, **keywords)
        except psycopg.errors.ConnectionTimeout:
            note_silence()
            raise

    return engine


def _until_silence(steps: Generator[Any, Any, T]) -> Generator[Any, Any, T]:
    """Relays one of psycopg's operations, which is resumed on every event and every 0.1 s."""
    heard = time.monotonic()
    try:
        awaited = next(steps)
        while True:
            if ready := (yield awaited):
                heard = time.monotonic()
            elif time.monotonic() - heard > _ANSWER_SECONDS:
                raise TimeoutError
            awaited = steps.send(ready)
    except StopIteration as end:
        result: T = end.value
        return result

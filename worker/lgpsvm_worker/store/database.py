"""Connections and transactions, for SQLite and PostgreSQL."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Double,
    Engine,
    Executable,
    Row,
    Select,
    create_engine,
    event,
    func,
    literal_column,
    make_url,
    select,
)
from sqlalchemy.exc import ArgumentError

from lgpsvm_worker.failures import SetupError
from lgpsvm_worker.settings import Settings

AnyRow = Row[*tuple[Any, ...]]
Execute = Callable[[Executable], Iterable[AnyRow]]

_OLDEST_SQLITE = (3, 35)  # The first with RETURNING.
_POSTGRES_LOCK = 0x6C6770  # Any number that other users of the database are unlikely to pick.


class Database:
    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        self._is_sqlite = url.drivername == "sqlite"
        self._watcher: sqlite3.Connection | None = None
        if self._is_sqlite:
            self._engine = _sqlite_engine(url)
            self._watcher = sqlite3.connect(str(url.database), timeout=0, check_same_thread=False)
            clock = "((julianday('now') - 2440587.5) * 86400)"
        else:
            self._engine = _postgres_engine(url)
            clock = "date_part('epoch', clock_timestamp())"
        self.now = literal_column(clock, Double)
        self._autocommit = self._engine.execution_options(isolation_level="AUTOCOMMIT")

    def rows(self, statement: Executable) -> list[AnyRow]:
        """Runs one statement on its own, so a client that freezes holds no lock on a server."""
        with self._autocommit.connect() as connection:
            result = connection.execute(statement)
            return list(result) if result.returns_rows else []

    def page(
        self, query: Select[*tuple[Any, ...]], limit: int, offset: int
    ) -> tuple[list[AnyRow], int]:
        """Some of a query's rows, and how many it has in all."""
        count = query.with_only_columns(func.count(), maintain_column_froms=True).order_by(None)
        return self.rows(query.limit(limit).offset(offset)), self.rows(count)[0][0]

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Transactions take turns, so what one has read still holds when it writes."""
        with self._engine.begin() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '10s'")
                connection.execute(select(func.pg_advisory_xact_lock(_POSTGRES_LOCK)))
            yield connection

    def version(self) -> int | None:
        """A number that changes with every commit, or None if finding out would mean waiting."""
        if self._watcher is None:
            return None
        try:
            return int(self._watcher.execute("PRAGMA data_version").fetchone()[0])
        except sqlite3.OperationalError:
            return None

    def is_writable(self) -> bool:
        """SQLite writes its file, and a journal beside it."""
        if not self._is_sqlite:
            return True
        path = Path(str(self._engine.url.database))
        return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)

    def close(self) -> None:
        self._engine.dispose()
        if self._watcher:
            self._watcher.close()


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir.resolve() / "lgpsvm.sqlite3"))
    wrong = SetupError(
        "LGPSVM_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
    )
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise wrong from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise wrong


def _sqlite_engine(url: URL) -> Engine:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise SetupError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and lgpsvm needs 3.35 or newer. "
            "Use a newer Python, or set LGPSVM_DATABASE_URL to a PostgreSQL database."
        )
    path = Path(str(url.database))
    if not path.exists():
        path.touch(mode=0o600)
    # The rollback journal stays: WAL has a corruption bug in SQLite before 3.51.3.
    engine = create_engine(url, connect_args={"timeout": 10}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def overwrite_deleted_rows(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA secure_delete = ON")

    return engine


def _postgres_engine(url: URL) -> Engine:
    try:
        from lgpsvm_worker.store.postgres import postgres_engine
    except ImportError:
        raise SetupError(
            'PostgreSQL needs the postgres extra: pip install ".[postgres]".'
        ) from None
    return postgres_engine(url)

"""Connections, transactions and migrations, for SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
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
from sqlalchemy.exc import ArgumentError, DBAPIError

from lgpsvm_worker.errors import SetupError
from lgpsvm_worker.settings import Settings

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
        self._migrate()

    def rows(self, statement: Executable) -> list[Row[*tuple[Any, ...]]]:
        """Runs one statement on its own, so a client that freezes holds no lock on a server."""
        with self._autocommit.connect() as connection:
            result = connection.execute(statement)
            return list(result) if result.returns_rows else []

    def page(
        self, query: Select[*tuple[Any, ...]], limit: int, offset: int
    ) -> tuple[list[Row[*tuple[Any, ...]]], int]:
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

    def close(self) -> None:
        self._engine.dispose()
        if self._watcher:
            self._watcher.close()

    def _migrate(self) -> None:
        config = Config()
        scripts = str(Path(__file__).with_name("migrations"))
        config.set_main_option("script_location", scripts.replace("%", "%%"))
        try:
            with self.transaction() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except CommandError as error:
            raise SetupError(
                f"The database comes from a newer release; upgrade lgpsvm. ({error})"
            ) from None
        except DBAPIError as error:
            raise SetupError(f"Cannot open the database: {error.orig}") from None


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
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise wrong


def _sqlite_engine(url: URL) -> Engine:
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
    timeouts = {"connect_timeout": 5, "tcp_user_timeout": 10_000, "keepalives_idle": 5}
    try:
        return create_engine(url, connect_args=timeouts, pool_pre_ping=True, hide_parameters=True)
    except ImportError:
        raise SetupError(
            'PostgreSQL needs the postgres extra: pip install ".[postgres]".'
        ) from None

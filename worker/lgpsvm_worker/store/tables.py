"""Today's schema. A change here needs a migration in `migrations/versions`.

Times are seconds since the epoch by the database's clock, the only one that all hosts share.
"""

import json
import re
import uuid
import zlib

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)


class EscapedText(TypeDecorator[str]):
    """Any text, kept as ASCII like the JSON columns, so the database's encoding does not matter."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.encode("unicode_escape").decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.encode().decode("unicode_escape")


class PackedList(TypeDecorator[list[str]]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: list[str] | None, dialect: Dialect) -> bytes | None:
        return None if value is None else zlib.compress(json.dumps(value).encode(), 1)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> list[str] | None:
        return None if value is None else list(json.loads(zlib.decompress(value)))


metadata = MetaData()

# One row: the id that the data directory holds too.
lgpsvm_store = Table("lgpsvm_store", metadata, Column("id", String(32), primary_key=True))

jobs = Table(
    "jobs",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String(32), nullable=False, unique=True),
    Column("status", String(16), nullable=False, index=True),
    Column("progress", JSON, nullable=False),
    Column("attempts", Integer, nullable=False),
    # Names the current attempt, and becomes the id of the model if that attempt succeeds.
    Column("claim", String(32)),
    Column("heartbeat_at", Double),
    Column("created_at", Double, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("idempotency_key", String(64), unique=True),
    Column("fingerprint", String(64)),
    Column("model_id", String(32)),
    Column("error", EscapedText),
    Column("options", JSON, nullable=False),
    Column("dataset", JSON, nullable=False),
    Column("result", JSON),
    Column("source", JSON, nullable=False),
    Column("naming", JSON),
    Column("work", Double),  # From `estimate_work`. Null in format 1.
)

models = Table(
    "models",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String(32), nullable=False, unique=True),
    Column("name", EscapedText),
    Column("job_id", String(32), unique=True),
    Column("created_at", Double, nullable=False),
    Column("options", JSON, nullable=False),
    Column("dataset", JSON, nullable=False),
    Column("metrics", JSON),
    Column("origin", String(16), nullable=False),
    Column("parent_id", String(32)),
    Column("identity", String(32), index=True),
    Column("source", JSON, nullable=False),
    Column("claim", String(32)),
    Column("headline", EscapedText),
    Column("adaptation", JSON),
    Column("is_shareable", Boolean, nullable=False),
    Column("naming", JSON),
    Column("file_size", BigInteger),
    Column("classes", JSON),
    Column("genes", PackedList),
)

name_moves = Table(
    "name_moves",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("name", EscapedText, nullable=False, index=True),
    Column("model_id", String(32)),
    Column("cause", String(16), nullable=False),
    Column("at", Double, nullable=False),
)

workers = Table(
    "workers",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("host", String(255), nullable=False),
    Column("heartbeat_at", Double, nullable=False),
)


def new_id() -> str:
    return uuid.uuid4().hex


def is_id(text: str) -> bool:
    """Only what passes this may reach a file's path."""
    return re.fullmatch("[0-9a-f]{32}", text) is not None

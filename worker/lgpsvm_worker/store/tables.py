"""Today's schema. A change here needs a migration in `migrations/versions`.

Times are seconds since the epoch by the database's clock, the only one that all hosts share.
"""

import re
import uuid

from sqlalchemy import JSON, Column, Double, Integer, MetaData, String, Table, Text

metadata = MetaData()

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
    Column("error", Text),
    Column("options", JSON, nullable=False),
    Column("dataset", JSON, nullable=False),
    Column("result", JSON),
)

models = Table(
    "models",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String(32), nullable=False, unique=True),
    Column("name", String(200), index=True),
    Column("job_id", String(32), nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
    Column("options", JSON, nullable=False),
    Column("dataset", JSON, nullable=False),
    Column("metrics", JSON),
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

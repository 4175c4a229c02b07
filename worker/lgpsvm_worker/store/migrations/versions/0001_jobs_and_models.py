"""Format 1: jobs, models and workers."""

from alembic import op
from sqlalchemy import JSON, Column, Double, Integer, String, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "jobs",
        Column("number", Integer, primary_key=True),
        Column("id", String(32), nullable=False, unique=True),
        Column("status", String(16), nullable=False, index=True),
        Column("progress", JSON, nullable=False),
        Column("attempts", Integer, nullable=False),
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
    op.create_table(
        "models",
        Column("number", Integer, primary_key=True),
        Column("id", String(32), nullable=False, unique=True),
        Column("name", String(200), index=True),
        Column("job_id", String(32), nullable=False, unique=True),
        Column("created_at", Double, nullable=False),
        Column("options", JSON, nullable=False),
        Column("dataset", JSON, nullable=False),
        Column("metrics", JSON),
    )
    op.create_table(
        "workers",
        Column("id", String(32), primary_key=True),
        Column("host", String(255), nullable=False),
        Column("heartbeat_at", Double, nullable=False),
    )

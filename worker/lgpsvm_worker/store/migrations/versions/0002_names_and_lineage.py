"""Format 2: names that point at models, models without a job, and the store's own id.

What only a model's file knows, such as its genes, is filled in by `Models.describe_old`.
"""

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    String,
    Text,
    false,
    text,
)

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table("lgpsvm_store", Column("id", String(32), primary_key=True))
    op.create_table(
        "name_moves",
        Column("number", Integer, primary_key=True),
        Column("name", Text, nullable=False, index=True),
        Column("model_id", String(32)),
        Column("cause", String(16), nullable=False),
        Column("at", Double, nullable=False),
    )
    op.add_column("jobs", Column("source", JSON, nullable=False, server_default="{}"))
    op.add_column("jobs", Column("naming", JSON))
    op.add_column("jobs", Column("work", Double))
    op.drop_index("ix_models_name", "models")
    with op.batch_alter_table("models") as models:
        models.alter_column("job_id", existing_type=String(32), nullable=True)
        models.alter_column("name", existing_type=String(200), type_=Text)
        models.add_column(Column("origin", String(16), nullable=False, server_default="trained"))
        models.add_column(Column("parent_id", String(32)))
        models.add_column(Column("identity", String(32)))
        models.add_column(Column("source", JSON, nullable=False, server_default="{}"))
        models.add_column(Column("claim", String(32)))
        models.add_column(Column("headline", Text))
        models.add_column(Column("adaptation", JSON))
        models.add_column(Column("is_shareable", Boolean, nullable=False, server_default=false()))
        models.add_column(Column("naming", JSON))
        models.add_column(Column("file_size", BigInteger))
        models.add_column(Column("classes", JSON))
        models.add_column(Column("genes", LargeBinary))
    op.create_index("ix_models_identity", "models", ["identity"])

    _escape("models", "name")
    _escape("jobs", "error")
    # In format 1, each new model took its name over.
    op.execute(
        "INSERT INTO name_moves (name, model_id, cause, at) "
        "SELECT name, id, 'trained', created_at FROM models WHERE name IS NOT NULL ORDER BY number"
    )


def _escape(table: str, column: str) -> None:
    connection = op.get_bind()
    rows = connection.execute(text(f"SELECT id, {column} FROM {table} WHERE {column} IS NOT NULL"))
    for row_id, plain in rows.all():
        connection.execute(
            text(f"UPDATE {table} SET {column} = :escaped WHERE id = :id"),
            {"id": row_id, "escaped": plain.encode("unicode_escape").decode()},
        )

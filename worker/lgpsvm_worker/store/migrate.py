"""Creates the tables, or brings an older release's up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, inspect, text

from lgpsvm_worker.failures import SetupError
from lgpsvm_worker.store.tables import metadata

# Not Alembic's default, which another program in the same database may be using.
VERSION_TABLE = "lgpsvm_version"


def migrate(connection: Connection) -> None:
    config = Config()
    scripts = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", scripts.replace("%", "%%"))
    config.attributes["connection"] = connection

    inspector = inspect(connection)
    tables = set(inspector.get_table_names())
    if VERSION_TABLE not in tables and (taken := tables & set(metadata.tables)):
        columns = inspector.get_columns("jobs") if "jobs" in tables else []
        if not {"claim", "fingerprint"} <= {column["name"] for column in columns}:
            raise SetupError(
                f"The database has another program's table named {min(taken)}. "
                "Set LGPSVM_DATABASE_URL to a database of lgpsvm's own."
            )
        # Format 1 kept its version under the default name. Its release refuses any other value.
        command.stamp(config, "0001")
        connection.execute(
            text("UPDATE alembic_version SET version_num = 'moved' WHERE version_num = '0001'")
        )
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise SetupError(
            f"The database comes from a newer release; upgrade lgpsvm. ({error})"
        ) from None

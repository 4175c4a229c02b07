"""Alembic's entry point. `migrate` supplies a connection that already holds the lock."""

from alembic import context

from lgpsvm_worker.store.migrate import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    transactional_ddl=True,
    version_table=VERSION_TABLE,
)
context.run_migrations()

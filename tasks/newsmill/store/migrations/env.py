"""Alembic's entry point. `newsmill.store.schema` passes the connection in `config.attributes`."""

from alembic import context

from newsmill.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
with context.begin_transaction():
    context.run_migrations()

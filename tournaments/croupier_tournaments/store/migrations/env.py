"""Alembic runs this, inside the transaction that `upgrade` was given."""

from alembic import context

from croupier_tournaments.store.migrations import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()

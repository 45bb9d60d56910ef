"""Brings a database to today's schema. A revision's file name starts with its number."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

VERSION_TABLE = "croupier_version"
_FOLDER = Path(__file__).parent
REVISIONS = sorted(path.name[:4] for path in (_FOLDER / "versions").glob("[0-9]*.py"))


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.execute(text(f"SELECT version_num FROM {VERSION_TABLE}")).scalar()


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)

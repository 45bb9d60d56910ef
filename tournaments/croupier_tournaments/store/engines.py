"""Makes a SQLAlchemy engine from the path or URL that a user gives for a database."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from croupier.errors import InputError, option

_BUSY_SECONDS = 60
_URL_FORM = "postgresql://USER:PASSWORD@HOST:PORT/NAME"


def url_of(db: str) -> URL:
    if "://" not in db:
        return URL.create("sqlite", database=str(Path(db).expanduser().resolve()))
    try:
        url = make_url(db)
    except (ArgumentError, ValueError):
        raise InputError(f"{option('db')}: write a URL as {_URL_FORM}") from None
    if url.get_backend_name() == "sqlite" and url.database:
        return url_of(url.database)
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError(
            f"{option('db')} takes a file or a postgresql:// URL, not {url.drivername}://"
        )
    return url.set(drivername="postgresql+psycopg")


def file_of(url: URL) -> Path | None:
    return Path(url.database or "") if url.drivername == "sqlite" else None


def read_only(file: Path) -> bool:
    return not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK))


def engine_for(url: URL, create: bool) -> Engine:
    """A SQLite engine begins no transaction by itself, so that `Database` can choose the kind."""
    if (file := file_of(url)) is None:
        try:
            return create_engine(url, pool_pre_ping=True, max_overflow=-1)
        except ImportError:
            raise InputError('PostgreSQL needs an extra: pip install ".[postgres]"') from None
    if file.is_dir():
        raise InputError(f"{file} is a folder: {option('db')} names a file")
    if not file.exists():
        if not create:
            raise InputError(f"there is no database at {file}: `croupier run` makes one")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            # The file is private, because it holds the dice's secret.
            os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
        except OSError as error:
            raise InputError(f"cannot create {file}: {error.strerror}") from None
    if not os.access(file, os.R_OK):
        raise InputError(f"you may not read {file}: it holds the dice's secret, so it is private")
    if read_only(file):
        # Even to read a database, SQLite makes files beside it, unless told that nobody is writing.
        mode = {"mode": "ro"} if Path(f"{file}-wal").exists() else {"immutable": "1"}
        url = URL.create("sqlite", database=file.as_uri(), query={"uri": "true", **mode})
    arguments = {"timeout": _BUSY_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=arguments, max_overflow=-1)
    event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA foreign_keys = ON"))
    return engine


def allow_readers_while_writing(file: Path) -> None:
    """Turns on WAL mode for good. Retries, since SQLite does not wait for the lock this needs."""
    with closing(sqlite3.connect(file)) as connection:
        for tries_left in reversed(range(_BUSY_SECONDS * 10)):
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not tries_left:
                    raise
                time.sleep(0.1)

"""A connection to the store: transactions, locks, and errors in a user's terms."""

import fcntl
import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, func, inspect, select
from sqlalchemy.exc import DBAPIError, IntegrityError

from croupier.errors import CroupierError, InputError
from croupier_tournaments.store import migrations
from croupier_tournaments.store.engines import (
    allow_readers_while_writing,
    engine_for,
    file_of,
    url_of,
)

_WRITERS = 0x63726F7570696572  # an advisory lock: like SQLite, PostgreSQL gets one writer at a time
_NO_ROOM = ("disk is full", "disk i/o error", "no space left", "could not extend")


class Database:
    def __init__(self, db: str, create: bool) -> None:
        url = url_of(db)
        self.file = file_of(url)
        self.where = str(self.file or f"the PostgreSQL database {url.database}")
        self.engine = engine_for(url, create)

    @classmethod
    def open(cls, db: str | Path, *, create: bool = False) -> Self:
        """Opens a SQLite file or a PostgreSQL URL, and upgrades its schema if need be."""
        database = cls(str(db), create)
        try:
            database._upgrade(create)
        except BaseException:
            database.close()
            raise
        return database

    @classmethod
    def exists(cls, db: str | Path) -> bool:
        if file := file_of(url_of(str(db))):
            return file.is_file() and file.stat().st_size > 0
        with cls(str(db), create=False) as database, database.reading() as connection:
            return migrations.revision_of(connection) is not None

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Sees the database as it was at one moment."""
        with self._errors(), self.engine.connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All or nothing, and one writer at a time."""
        with self._errors(), self.engine.begin() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(_WRITERS)))
            yield connection

    @contextmanager
    def claim(self, name: str) -> Iterator[None]:
        """The sole right to play the tournament of that name. It ends with the process."""
        key = hashlib.sha256(name.encode()).digest()[:7]
        with self._lock_file(key) if self.file else self._advisory_lock(key) as held:
            if not held:
                raise CroupierError(f'"{name}" is already being run on {self.where}')
            yield

    @contextmanager
    def _lock_file(self, key: bytes) -> Iterator[bool]:
        path = Path(f"{self.file}.{key.hex()}.lock")
        while True:
            with path.open("ab") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    break
                if os.fstat(file.fileno()).st_nlink:  # else its last holder has just removed it
                    try:
                        yield True
                    finally:
                        path.unlink(missing_ok=True)
                    return
        yield False

    @contextmanager
    def _advisory_lock(self, key: bytes) -> Iterator[bool]:
        with self._errors(), self.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            held = connection.scalar(select(func.pg_try_advisory_lock(int.from_bytes(key))))
            try:
                yield bool(held)
            finally:
                with suppress(DBAPIError):
                    connection.execute(select(func.pg_advisory_unlock_all()))

    def _upgrade(self, create: bool) -> None:
        with self.reading() as connection:
            revision = migrations.revision_of(connection)
            foreign = not revision and self.file and inspect(connection).get_table_names()
        if foreign:
            raise InputError(f"{self.where} is not a Croupier database")
        if revision is None and not create:
            raise InputError(f"{self.where} holds no tournament: `croupier run` plays one")
        if revision and revision not in migrations.REVISIONS:
            raise InputError(f"{self.where} was written by a newer Croupier: upgrade this one")
        if revision != migrations.REVISIONS[-1]:
            if self.file:
                with self._errors():
                    allow_readers_while_writing(self.file)
            with self.writing() as connection:
                migrations.upgrade(connection)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except (DBAPIError, sqlite3.Error) as error:
            cause = str(getattr(error, "orig", error)).strip()
            if "not a database" in cause:
                raise InputError(f"{self.where} is not a Croupier database") from None
            if any(words in cause.lower() for words in _NO_ROOM):
                raise CroupierError(
                    f"cannot write to {self.where}: the disk is full or failing ({cause}). "
                    "What was stored before is intact: make room, and run the same command again."
                ) from None
            raise CroupierError(f"{self.where}: {cause}") from None

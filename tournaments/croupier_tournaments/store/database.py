"""A connection to the store: transactions, locks, and errors in a user's terms."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self, cast

from sqlalchemy import Connection, func, inspect, select
from sqlalchemy.exc import DBAPIError, IntegrityError

from croupier.errors import CroupierError, InputError
from croupier_tournaments.store import migrations
from croupier_tournaments.store.claims import AdvisoryClaim, file_claim
from croupier_tournaments.store.engines import (
    allow_readers_while_writing,
    engine_for,
    file_of,
    read_only,
    url_of,
)

# The key of the advisory lock that gives PostgreSQL one writer at a time, as SQLite has.
_WRITERS = 0x63726F7570696572
_NO_ROOM = ("disk is full", "disk i/o error", "no space left", "could not extend")


class Database:
    def __init__(self, db: str, create: bool) -> None:
        url = url_of(db)
        self.file = file_of(url)
        self.address = str(self.file or db)
        """The path or URL that reopens this database from any folder. It may hold a password."""
        self.where = str(self.file or f"the PostgreSQL database {url.database}")
        self.engine = engine_for(url, create)
        self._read_only = bool(self.file and read_only(self.file))
        self._claims: list[AdvisoryClaim] = []
        self._scratch = ExitStack()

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
        self._scratch.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction that sees the database as it was at one moment."""
        with self._errors(), self.engine.connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """An atomic transaction. Only one writer runs at a time, on PostgreSQL as on SQLite."""
        self._require_writable()
        with self._errors(), self.engine.begin() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(_WRITERS)))
                for claim in list(self._claims):
                    claim.confirm()
            yield connection

    @contextmanager
    def claim(self, name: str) -> Iterator[None]:
        """Holds the sole right to play the named tournament until the block or the process ends."""
        self._require_writable()
        key = hashlib.sha256(name.encode()).digest()[:7]
        refusal = f'"{name}" is already being run on {self.where}'
        if self.file:
            with file_claim(Path(f"{self.file}.{key.hex()}.lock"), refusal):
                yield
            return
        claim = AdvisoryClaim(self.engine, int.from_bytes(key), refusal)
        with self._errors(), claim.held():
            self._claims.append(claim)
            try:
                yield
            finally:
                self._claims.remove(claim)

    def _require_writable(self) -> None:
        if self._read_only:
            raise InputError(
                f"{self.where} or its folder is read-only. It can be read where it is; "
                "to change it, copy it to a folder that you can write to."
            )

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
        if revision == migrations.REVISIONS[-1]:
            return
        if self._read_only and revision:
            self._read_upgraded_copy()
            return
        self._require_writable()
        if self.file:
            with self._errors():
                allow_readers_while_writing(self.file)
        with self.writing() as connection:
            migrations.upgrade(connection)

    def _read_upgraded_copy(self) -> None:
        copy = Path(self._scratch.enter_context(TemporaryDirectory(prefix="croupier-")), "copy.db")
        with self.reading() as connection, closing(sqlite3.connect(copy)) as target:
            cast(sqlite3.Connection, connection.connection.driver_connection).backup(target)
        Database.open(copy).close()
        self.engine.dispose()
        self.engine = engine_for(url_of(str(copy)), create=False)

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
            if "malformed" in cause:
                raise CroupierError(f"{self.where} is damaged: restore it from a copy") from None
            if "database is locked" in cause:
                raise CroupierError(f"another program has kept {self.where} locked") from None
            if any(words in cause.lower() for words in _NO_ROOM):
                raise CroupierError(
                    f"cannot write to {self.where}: the disk is full or failing ({cause}). "
                    "What was stored before is intact: make room, and run the same command again."
                ) from None
            raise CroupierError(f"{self.where}: {cause}") from None

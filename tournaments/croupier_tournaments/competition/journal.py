"""The audit trail of changes to the competition, and the staff's announcements."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from sqlalchemy import Connection, insert, select, update

from croupier.errors import InputError
from croupier.text import printable
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import announcements, audit

MAX_ANNOUNCEMENT = 4000

_ACTOR: ContextVar[str | None] = ContextVar("actor", default=None)


class Line(NamedTuple):
    id: int
    time: float
    text: str


class Change(NamedTuple):
    id: int
    time: float
    text: str
    actor: str | None
    """None if the host made the change itself, or if an earlier release recorded it."""


@contextmanager
def acting_as(name: str) -> Iterator[None]:
    """Attributes to `name` every change that this task records inside the block, including changes
    that it makes through a thread pool."""
    before = _ACTOR.set(name)
    try:
        yield
    finally:
        _ACTOR.reset(before)


def record(connection: Connection, text: str, form: str | None = None) -> None:
    """Adds to the audit trail, in the transaction that makes the change."""
    row = {"time": time.time(), "text": text, "form": form, "actor": _ACTOR.get()}
    connection.execute(insert(audit).values(row))


def recorded(connection: Connection, form: str) -> bool:
    return connection.scalar(select(audit.c.id).where(audit.c.form == form).limit(1)) is not None


class Journal:
    """Thread-safe."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.announcements: list[Line] = []
        """Newest first."""
        with store.reading() as connection:
            self._load(connection)

    def trail(self) -> list[Change]:
        """Newest first."""
        query = select(*(audit.c[name] for name in Change._fields)).order_by(audit.c.id.desc())
        with self._store.reading() as connection:
            return list(map(Change._make, connection.execute(query)))

    def announce(self, written: str, form: str) -> None:
        if not 1 <= len(text := printable(written).strip()) <= MAX_ANNOUNCEMENT:
            raise InputError(f"An announcement has 1 to {MAX_ANNOUNCEMENT:,} characters.")
        with self._store.writing() as connection:
            if not recorded(connection, form):
                row = {"time": time.time(), "text": text, "withdrawn": False}
                connection.execute(insert(announcements).values(row))
                record(connection, f"Announced: {text}", form)
                self._load(connection)

    def withdraw(self, id: int) -> None:
        its = announcements.c.id == id, ~announcements.c.withdrawn
        with self._store.writing() as connection:
            if text := connection.scalar(select(announcements.c.text).where(*its)):
                connection.execute(update(announcements).where(*its).values(withdrawn=True))
                record(connection, f"Withdrew the announcement: {text}")
                self._load(connection)

    def _load(self, connection: Connection) -> None:
        each = announcements.c
        query = select(each.id, each.time, each.text).where(~each.withdrawn)
        self.announcements = list(map(Line._make, connection.execute(query.order_by(-each.id))))

"""The deadline in force: the file's until the organiser moves it, and later for some teams."""

import time
from collections.abc import Callable
from datetime import datetime

from sqlalchemy import Connection, func, select, update

from croupier.errors import InputError
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.journal import record
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import competitions, teams

_FROZEN = "The deadline can no longer move, since the versions are frozen for the final."


class Deadline:
    """Any thread may use it. Of the file and the page, the one that changed it last holds."""

    def __init__(self, store: Store, file: CompetitionFile, note: Callable[[str], None]) -> None:
        self._store, self._zone, written = store, file.zone, file.closes.timestamp()
        with store.writing() as connection:
            row = connection.execute(select(competitions)).one()
            self._time: float = row.deadline or min(written, row.frozen or written)
            if row.frozen and written not in (row.file_deadline, self._time):
                note(f"{_FROZEN} The one in the file is refused.")
            elif not row.frozen and written != row.file_deadline:
                if row.deadline and written != row.deadline:
                    record(connection, f"Moved the deadline to {_words(file.closes)}, in the file")
                values = {"deadline": written, "file_deadline": written}
                connection.execute(update(competitions).values(values))
                self._time = written

    @property
    def closes(self) -> datetime:
        return datetime.fromtimestamp(self._time, self._zone)

    def of(self, team: Team) -> datetime:
        return datetime.fromtimestamp(max(self._time, team.extension or 0), self._zone)

    def last(self) -> float:
        """When no team can upload any more."""
        with self._store.reading() as connection:
            return self.last_in(connection)

    def last_in(self, connection: Connection) -> float:
        taking_part = teams.c.disqualified.is_(None), teams.c.removed.is_(None)
        extended = connection.scalar(select(func.max(teams.c.extension)).where(*taking_part))
        return max(self._time, extended or 0.0)

    def move(self, to: datetime) -> None:
        with self._store.writing() as connection:
            _require_movable(connection, to)
            if to.timestamp() != self._time:
                connection.execute(update(competitions).values(deadline=to.timestamp()))
                record(connection, f"Moved the deadline from {_words(self.closes)} to {_words(to)}")
                self._time = to.timestamp()

    def extend(self, team: Team, to: datetime | None) -> None:
        """None takes its extension back."""
        if to and to.timestamp() <= self._time:
            raise InputError(f"An extension must end after the deadline, {_words(self.closes)}.")
        its, ends = teams.c.id == team.id, to.timestamp() if to else None
        with self._store.writing() as connection:
            _require_movable(connection, to)
            if connection.scalar(select(teams.c.extension).where(its)) != ends:
                connection.execute(update(teams).where(its).values(extension=ends))
                change = f"an extension until {_words(to)}" if to else "the usual deadline again"
                record(connection, f'Gave "{team.name}" {change}')


def _require_movable(connection: Connection, to: datetime | None) -> None:
    if connection.scalar(select(competitions.c.frozen)):
        raise NotAllowedError(_FROZEN)
    if to and to.timestamp() <= time.time():
        raise InputError(f"{_words(to)} has passed already. Choose a time that is still to come.")


def _words(when: datetime) -> str:
    return when.isoformat(" ", "seconds" if when.second else "minutes")

"""The deadline in force: the file's until the organiser moves it, and later for some teams."""

import time
from collections.abc import Callable
from datetime import datetime
from math import inf
from typing import Any

from sqlalchemy import Connection, Row, func, select, update

from croupier.errors import InputError
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.journal import record
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import competitions, teams

_FROZEN = "The deadline can no longer move, since the versions are frozen for the final."


class Deadline:
    """Thread-safe. The file and the organiser's page both set the deadline: the last edit wins.

    A season may have no deadline. Then each datetime here is None, and each Unix time is infinite.
    """

    def __init__(self, store: Store, file: CompetitionFile, note: Callable[[str], None]) -> None:
        self._store, self._zone, self._note = store, file.zone, note
        self._written = file.closes.timestamp() if file.closes else None
        self._time = inf

    def load(self) -> None:
        """Reads the current season's deadline, and applies any change to the file's deadline."""
        with self._store.writing() as connection:
            row, written = connection.execute(select(competitions)).one(), self._written
            deadline = row.deadline
            if row.frozen:
                deadline = deadline or min(written or inf, row.frozen)
                if written not in (None, row.file_deadline, deadline):
                    fate = "is offered for the next season" if row.finished else "is refused"
                    self._note(f"{_FROZEN} The one in the file {fate}.")
            elif written != row.file_deadline:
                deadline = self._after_an_edit(row)
                if deadline != row.deadline and (row.deadline or row.started):
                    record(connection, f"{self._change(deadline)}, in the file")
                values = {"deadline": deadline, "file_deadline": written}
                connection.execute(update(competitions).values(values))
            self._time = deadline or inf

    def _after_an_edit(self, row: Row[Any]) -> float | None:
        """The deadline in force after the file's deadline was edited. A deadline that was set on
        the organiser's page stays if the file now has none, or has one from before this season."""
        standing: float | None = row.deadline
        if self._written is None:
            return None if standing == row.file_deadline else standing
        if self._written <= (row.started or 0):
            self._note("The deadline in the file is from before this season, so it is ignored.")
            return standing
        return self._written

    @property
    def closes(self) -> datetime | None:
        return self._moment(self._time)

    @property
    def passed(self) -> bool:
        return time.time() >= self._time

    def of(self, team: Team) -> datetime | None:
        return self._moment(max(self._time, team.extension or 0))

    def passed_for(self, team: Team) -> bool:
        return time.time() >= max(self._time, team.extension or 0)

    def extended(self, team: Team) -> bool:
        return (team.extension or 0) > self._time

    def last(self) -> float:
        """When no team can upload any more."""
        with self._store.reading() as connection:
            return self.last_in(connection)

    def last_in(self, connection: Connection) -> float:
        taking_part = teams.c.disqualified.is_(None), teams.c.removed.is_(None)
        extended = connection.scalar(select(func.max(teams.c.extension)).where(*taking_part))
        return max(self._time, extended or 0.0)

    def move(self, to: datetime | None) -> None:
        """None leaves the ladder open until a deadline is set."""
        ends = to.timestamp() if to else None
        with self._store.writing() as connection:
            _require_movable(connection, to)
            if (ends or inf) != self._time:
                connection.execute(update(competitions).values(deadline=ends))
                record(connection, self._change(ends, self.closes))
                self._time = ends or inf

    def extend(self, team: Team, to: datetime | None) -> None:
        """A `to` of None removes the team's extension."""
        if to and not self.closes:
            raise InputError("There is no deadline to extend. Set one first.")
        if to and self.closes and to <= self.closes:
            raise InputError(f"An extension must end after the deadline, {_words(self.closes)}.")
        its, ends = teams.c.id == team.id, to.timestamp() if to else None
        with self._store.writing() as connection:
            _require_movable(connection, to)
            if connection.scalar(select(teams.c.extension).where(its)) != ends:
                connection.execute(update(teams).where(its).values(extension=ends))
                change = f"an extension until {_words(to)}" if to else "the usual deadline again"
                record(connection, f'Gave "{team.name}" {change}')

    def _moment(self, seconds: float) -> datetime | None:
        return None if seconds == inf else datetime.fromtimestamp(seconds, self._zone)

    def _change(self, to: float | None, before: datetime | None = None) -> str:
        if not (new := self._moment(to or inf)):
            return "Removed the deadline"
        return f"Moved the deadline {f'from {_words(before)} ' if before else ''}to {_words(new)}"


def require_ahead(when: datetime | None) -> None:
    if when and when.timestamp() <= time.time():
        raise InputError(f"{_words(when)} has passed already. Choose a time that is still to come.")


def _require_movable(connection: Connection, to: datetime | None) -> None:
    if connection.scalar(select(competitions.c.frozen)):
        raise NotAllowedError(_FROZEN)
    require_ahead(to)


def _words(when: datetime) -> str:
    return when.isoformat(" ", "seconds" if when.second else "minutes")

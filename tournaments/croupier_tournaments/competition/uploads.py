"""Teams' uploads: the queue of those that wait to be built, and what became of the rest."""

import time
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from croupier.errors import InputError
from croupier_tournaments.check.steps import Step
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.errors import NotAllowedError, TooLargeError, TooOftenError
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import competitions, teams, uploads
from croupier_tournaments.store.schema.submissions import submissions
from croupier_tournaments.submissions.pipeline import label_of
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.reading import Upload

MAX_WAITING = 3
"""For each team."""

_WAITING = uploads.c.submission_id.is_(None)
_OWN = uploads.c.id, teams.c.name, uploads.c.filename, uploads.c.time, uploads.c.failures
_BRIEF = [column for column in submissions.c if column.name not in ("build_log", "steps")]


class Received(NamedTuple):
    id: int
    team: str
    filename: str
    time: float
    failures: int
    submission: Submission | None
    """None while it is in the queue."""

    @property
    def status(self) -> str:
        return "queued" if self.submission is None else self.submission.result.split()[0]

    def to_json(self, whole: bool = True) -> dict[str, Any]:
        result = self.submission.to_json() if self.submission else {}
        keys = ["version", "language", "failed_step", "problem", *["build_log", "steps"] * whole]
        return {
            "id": self.id,
            "team": self.team,
            "filename": self.filename,
            "time": datetime.fromtimestamp(int(self.time), UTC).isoformat(),
            "status": self.status,
            **{key: result[key] for key in keys if key in result},
        }


class Uploads:
    """Any thread may use it. Only `get` reads an upload's build log and steps."""

    def __init__(self, store: Store, file: CompetitionFile) -> None:
        self._store, self._file = store, file

    def admit(self, team: Team, size: int) -> None:
        """Raises what `add` would, so that a refused upload need not be read."""
        with self._store.reading() as connection:
            self._admit(connection, team, size, time.time())

    def add(self, team: Team, upload: Upload) -> Received:
        """Once this returns, the upload is on disk and will be built, deadline or not."""
        now, filename = time.time(), label_of(upload)
        with self._store.writing() as connection:
            self._admit(connection, team, len(upload.data), now)
            if not upload.data:
                raise InputError("The file is empty.")
            row = {"team_id": team.id, "filename": filename, "time": now, "data": upload.data}
            added = insert(uploads).values(**row, failures=0).returning(uploads.c.id)
            id = connection.execute(added).scalar_one()
        return Received(id, team.name, filename, now, 0, None)

    def _admit(self, connection: Connection, team: Team, size: int, now: float) -> None:
        limits, its = self._file.uploads, uploads.c.team_id == team.id
        if now >= self._file.closes.timestamp() or connection.scalar(select(competitions.c.frozen)):
            raise NotAllowedError("The deadline has passed, so no more uploads are taken.")
        if team.disqualified:
            raise NotAllowedError("Your team is disqualified.")
        if size > limits.size:
            raise TooLargeError(f"The file is larger than the limit of {limits.size_mb} MiB.")
        lately = select(uploads.c.time).where(its, uploads.c.time > now - 3600)
        times = sorted(connection.scalars(lately), reverse=True)
        if len(times) >= limits.per_hour:
            wait = times[limits.per_hour - 1] + 3600 - now
            raise TooOftenError(f"The limit is {limits.per_hour} uploads an hour", wait)
        if connection.execute(select(func.count()).where(its, _WAITING)).one()[0] >= MAX_WAITING:
            raise TooOftenError(f"The limit is {MAX_WAITING} uploads waiting at once", 60)

    def get(self, id: int, team: Team | None) -> Received | None:
        """Only if it is that team's. None stands for the organiser, who may see any."""
        theirs = [uploads.c.team_id == team.id] if team else []
        return next(iter(self._read(uploads.c.id == id, *theirs, whole=True)), None)

    def of(self, team: Team) -> list[Received]:
        """Newest first."""
        return self._read(uploads.c.team_id == team.id)[::-1]

    def waiting(self) -> list[Received]:
        """In the order of building. One that the host failed on lets the others pass."""
        return sorted(self._read(_WAITING), key=lambda each: each.failures)

    def latest(self) -> dict[str, Received]:
        """By team."""
        newest = select(func.max(uploads.c.id)).group_by(uploads.c.team_id).correlate(None)
        return {each.team: each for each in self._read(uploads.c.id.in_(newest))}

    def playing(self) -> dict[str, Submission]:
        """By team: the last good version that it sent, in whatever order they were built."""
        good = submissions.c.failed_step.is_(None) & ~submissions.c.withdrawn
        newest = select(func.max(uploads.c.id)).join(submissions).where(good)
        found = self._read(uploads.c.id.in_(newest.group_by(uploads.c.team_id).correlate(None)))
        return {each.team: each.submission for each in found if each.submission}

    def next(self, taken: Collection[int]) -> tuple[Received, Upload] | None:
        for each in self.waiting():
            if each.id not in taken:
                with self._store.reading() as connection:
                    data = connection.scalar(select(uploads.c.data).where(uploads.c.id == each.id))
                return each, Upload(each.filename, bytes(data or b""))
        return None

    def settle(self, upload: Received, submission: Submission) -> None:
        self._change(upload, submission_id=submission.id, data=None)

    def count_failure(self, upload: Received) -> None:
        self._change(upload, failures=upload.failures + 1)

    def _change(self, upload: Received, **values: object) -> None:
        with self._store.writing() as connection:
            connection.execute(update(uploads).where(uploads.c.id == upload.id).values(values))

    def _read(self, *conditions: ColumnElement[bool], whole: bool = False) -> list[Received]:
        columns = list(submissions.c) if whole else _BRIEF
        query = select(*_OWN, *columns).select_from(uploads.join(teams).outerjoin(submissions))
        with self._store.reading() as connection:
            rows = connection.execute(query.where(*conditions).order_by(uploads.c.id)).all()
        found = []
        for id, team, filename, when, failures, *rest in rows:
            values = {column.name: value for column, value in zip(columns, rest, strict=True)}
            submission = None
            if values["id"] is not None:
                steps = tuple(Step(*step) for step in values.pop("steps", ()))
                submission = replace(Submission(**values), name=team, steps=steps)
            found.append(Received(id, team, filename, when, failures, submission))
        return found

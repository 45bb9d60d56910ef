"""Teams' uploads: the queue of those that wait to be built, and what became of the rest."""

import time
from dataclasses import replace
from datetime import UTC, datetime
from math import inf
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from croupier.errors import InputError
from croupier.text import printable
from croupier_tournaments.check.step import Step
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.deadline import Deadline
from croupier_tournaments.competition.errors import NotAllowedError, TooLargeError, TooOftenError
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.jobs import enqueue
from croupier_tournaments.competition.journal import record
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import (
    bouts,
    choices,
    competitions,
    jobs,
    teams,
    uploads,
)
from croupier_tournaments.store.schema.submissions import submissions
from croupier_tournaments.submissions.playing import playing_uploads
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.reading import Upload, label_of

MAX_WAITING = 3
"""The most uploads that one team may have in the queue."""
MAX_LABEL = 60

_WAITING = uploads.c.submission_id.is_(None)
_TRIAL = uploads.c.trial.is_(True)
_FAILURES = select(jobs.c.failures).where(jobs.c.kind == "build", jobs.c.subject == uploads.c.id)
_OWN = (
    *(uploads.c.id, teams.c.id, teams.c.name, uploads.c.filename, uploads.c.time),
    *(func.coalesce(_FAILURES.scalar_subquery(), 0), func.coalesce(uploads.c.label, ""), _TRIAL),
)
_BRIEF = [column for column in submissions.c if column.name not in ("build_log", "steps")]


class Received(NamedTuple):
    id: int
    team_id: int
    team: str
    filename: str
    time: float
    failures: int
    """How often the host has failed to build it, while it is in the queue."""
    label: str
    trial: bool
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
            "label": self.label,
            "trial": self.trial,
            **{key: result[key] for key in keys if key in result},
        }


class Opponent(NamedTuple):
    """Whom a trial is compared with: a baseline, or else one of the team's uploads."""

    baseline: str | None = None
    opponent_id: int | None = None


class Uploads:
    """Any thread may use it. Only `get` reads an upload's build log and steps."""

    def __init__(self, store: Store, file: CompetitionFile, deadline: Deadline) -> None:
        self._store, self._file, self._deadline = store, file, deadline

    def admit(self, team: Team, size: int) -> None:
        """Raises what `add` would, so that a refused upload need not be read."""
        with self._store.reading() as connection:
            self._require_open(connection, team)
            self._require_fit(size)
            self._require_quota(connection, team, trial=False)

    def add(
        self,
        team: Team,
        upload: Upload,
        *,
        label: str = "",
        against: Opponent | None = None,
        form: str | None = None,
        by_organiser: bool = False,
    ) -> Received:
        """Once this returns, the upload is on disk and will be built, deadline or not.

        `against` makes it a trial. If the same `form` is sent twice, the first upload is
        returned. The organiser is bound by no quota, and by no deadline before the final.
        """
        its = uploads.c.team_id == team.id
        last = select(uploads.c.id, uploads.c.form).where(its).order_by(uploads.c.id.desc())
        with self._store.writing() as connection:
            before = connection.execute(last.limit(1)).first()
            if not (form and before and before.form == form):
                self._require_open(connection, team, by_organiser)
                self._require_fit(len(upload.data))
                if not by_organiser:
                    self._require_quota(connection, team, trial=bool(against))
                if not upload.data:
                    raise InputError("The file is empty.")
                row = {"team_id": team.id, "filename": label_of(upload), "data": upload.data}
                more = {"label": _label(label), "trial": bool(against), "form": form}
                connection.execute(insert(uploads).values(**row, **more, time=time.time()))
                before = connection.execute(last.limit(1)).one()
                enqueue(connection, "build", before.id)
                if by_organiser:
                    record(connection, f'Sent upload {before.id} for "{team.name}"')
                if against:
                    bout = {"upload_id": before.id, "deals": self._file.trials.deals}
                    connection.execute(insert(bouts).values(bout | against._asdict()))
            return _received(connection, uploads.c.id == before.id)[0]

    def choose(self, team: Team, upload: Received, by_organiser: bool = False) -> None:
        """Makes the upload play, until a later upload is accepted or another is chosen."""
        with self._store.writing() as connection:
            self._require_open(connection, team, by_organiser)
            if upload.status != "accepted":
                raise InputError("Only a version that was accepted can play.")
            connection.execute(insert(choices).values(upload_id=upload.id, time=time.time()))
            if by_organiser:
                record(connection, f'Made upload {upload.id} play for "{team.name}"')

    def relabel(self, upload: Received, label: str) -> None:
        with self._store.writing() as connection:
            connection.execute(update(uploads).filter_by(id=upload.id).values(label=_label(label)))

    def _require_open(self, connection: Connection, team: Team, by_organiser: bool = False) -> None:
        late = not by_organiser and time.time() >= self._deadline.of(team).timestamp()
        if late or connection.scalar(select(competitions.c.frozen)):
            raise NotAllowedError("The deadline has passed, so versions can no longer change.")
        if team.disqualified:
            raise NotAllowedError(f"{'That' if by_organiser else 'Your'} team is disqualified.")

    def _require_fit(self, size: int) -> None:
        if size > (limits := self._file.uploads).size:
            raise TooLargeError(f"The file is larger than the limit of {limits.size_mb} MiB.")

    def _require_quota(self, connection: Connection, team: Team, trial: bool) -> None:
        most, seconds, what = self._file.uploads.per_hour, 3600, "uploads an hour"
        if trial:
            most, seconds, what = self._file.trials.per_day, 86_400, "trials in 24 hours"
            if not most:
                raise NotAllowedError("This competition has no trials.")
        its, since = uploads.c.team_id == team.id, time.time() - seconds
        lately = select(uploads.c.time).where(its, _TRIAL if trial else ~_TRIAL)
        times = sorted(connection.scalars(lately.where(uploads.c.time > since)), reverse=True)
        if len(times) >= most:
            raise TooOftenError(f"The limit is {most} {what}", times[most - 1] - since)
        if connection.execute(select(func.count()).where(its, _WAITING)).one()[0] >= MAX_WAITING:
            raise TooOftenError(f"The limit is {MAX_WAITING} uploads waiting at once", 60)

    def get(self, id: int, team: Team | None) -> Received | None:
        """Finds only that team's uploads. None stands for the organiser, who may see any."""
        theirs = [uploads.c.team_id == team.id] if team else []
        return next(iter(self._read(uploads.c.id == id, *theirs, whole=True)), None)

    def of(self, team: Team) -> list[Received]:
        """Newest first."""
        return self._read(uploads.c.team_id == team.id)[::-1]

    def waiting(self) -> list[Received]:
        """In the order of building, in which an upload that the host failed to build comes last."""
        return sorted(self._read(_WAITING), key=lambda each: each.failures)

    def latest(self) -> dict[str, Received]:
        """Each team's latest upload that is not a trial, by the team's name."""
        newest = select(func.max(uploads.c.id)).where(~_TRIAL).group_by(uploads.c.team_id)
        return {each.team: each for each in self._read(uploads.c.id.in_(newest.correlate(None)))}

    def playing(self) -> dict[str, Submission]:
        """Each team's playing version, by the team's name."""
        return {each.team: each.submission for each in self.chosen() if each.submission}

    def chosen(self, team: Team | None = None, at: float = inf) -> list[Received]:
        """The upload that played at that time, for each team or for the one given."""
        with self._store.reading() as connection:
            ids = playing_uploads(connection, team.id if team else None, at)
            return _received(connection, uploads.c.id.in_(ids))

    def file(self, upload: Received) -> Upload:
        """What the team sent. It is kept only until the upload is built."""
        with self._store.reading() as connection:
            data = connection.scalar(select(uploads.c.data).filter_by(id=upload.id))
        return Upload(upload.filename, bytes(data or b""))

    def settle(self, upload: Received, submission: Submission) -> None:
        """Stores the result of its build. If it is a trial, its bout can now be played."""
        change = update(uploads).filter_by(id=upload.id)
        with self._store.writing() as connection:
            connection.execute(change.values(submission_id=submission.id, data=None))
            if trial := connection.scalar(select(bouts.c.id).filter_by(upload_id=upload.id)):
                enqueue(connection, "trial", trial)

    def _read(self, *conditions: ColumnElement[bool], whole: bool = False) -> list[Received]:
        with self._store.reading() as connection:
            return _received(connection, *conditions, whole=whole)


def _received(
    connection: Connection, *conditions: ColumnElement[bool], whole: bool = False
) -> list[Received]:
    columns = list(submissions.c) if whole else _BRIEF
    query = select(*_OWN, *columns).select_from(uploads.join(teams).outerjoin(submissions))
    query = query.where(teams.c.removed.is_(None), *conditions).order_by(uploads.c.id)
    found = []
    for row in connection.execute(query):
        upload = Received._make((*row[: len(_OWN)], None))
        values = {c.name: value for c, value in zip(columns, row[len(_OWN) :], strict=True)}
        if values["id"] is not None:
            steps = tuple(Step(*step) for step in values.pop("steps", ()))
            submission = replace(Submission(**values), name=upload.team, steps=steps)
            upload = upload._replace(submission=submission)
        found.append(upload)
    return found


def _label(written: str) -> str:
    if len(label := printable(" ".join(written.split()))) > MAX_LABEL:
        raise InputError(f"A label has at most {MAX_LABEL} characters.")
    return label

"""Teams' uploads: the queue of uploads that wait to be built, and the results of the builds."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from math import inf
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from croupier.errors import InputError
from croupier.text import printable
from croupier_tournaments.check.step import Step
from croupier_tournaments.competition.accounts.actors import Actor, Role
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
    members,
    teams,
    uploads,
)
from croupier_tournaments.store.schema.submissions import submissions
from croupier_tournaments.store.tournaments import new_id
from croupier_tournaments.submissions.playing import THIS_SEASON, playing_uploads
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.content import VERSION_DIGITS
from croupier_tournaments.submissions.unpack.reading import Upload, label_of

MAX_WAITING = 3
"""The most uploads that one team may have in the queue."""
MAX_LABEL = 60

_HOUR, DAY = 3600, 86_400
_WAITING = uploads.c.submission_id.is_(None)
_TRIAL = uploads.c.trial.is_(True)
_SENT = uploads.c.carried_from.is_(None)
_FAILURES = select(jobs.c.failures).where(jobs.c.kind == "build", jobs.c.subject == uploads.c.id)
_OWN = (
    *(uploads.c.id, teams.c.id, teams.c.name, uploads.c.filename, uploads.c.time),
    *(func.coalesce(_FAILURES.scalar_subquery(), 0), func.coalesce(uploads.c.label, ""), _TRIAL),
    *(uploads.c.number, uploads.c.role, members.c.name, members.c.identity),
)
_BRIEF = [column for column in submissions.c if column.name not in ("build_log", "steps")]
_RECEIVED = (
    select(*_OWN)
    .select_from(uploads.join(teams).outerjoin(submissions))
    .outerjoin(members, members.c.id == uploads.c.member_id)
    .where(teams.c.removed.is_(None))
    .order_by(uploads.c.id)
)
_ACCEPTED = (
    select(uploads.c.id, uploads.c.number, uploads.c.label, submissions.c.digest)
    .join(submissions)
    .where(submissions.c.failed_step.is_(None))
    .order_by(uploads.c.id)
)


class Received(NamedTuple):
    id: int
    team_id: int
    team: str
    filename: str
    time: float
    failures: int
    """How often the host has failed to build the upload. 0 once it has left the queue."""
    label: str
    trial: bool
    number: int
    """1 for the team's first upload. People know a version by this, and never by `id`."""
    sender_role: str | None
    """None if an earlier release stored the upload."""
    sender_name: str | None
    """None unless a member sent the upload, signed in as themselves."""
    sender_identity: str | None
    """Only the staff may see this."""
    submission: Submission | None
    """None while the upload is in the queue."""

    @property
    def status(self) -> str:
        return "queued" if self.submission is None else self.submission.result.split()[0]

    @property
    def title(self) -> str:
        """The upload's name, as its team and the staff see it."""
        return version_title(self.number, self.label)

    @property
    def sent_by(self) -> str:
        """Who sent the upload, in words that its team may see, or "" if that is not known."""
        name = self.sender_name
        if self.sender_role == Role.ASSISTANT:
            return f"{name} (assistant)" if name else "an assistant"
        if self.sender_role == Role.STUDENT:
            return "the team" if name is None else name or "a member of the team"
        return "the organiser" if self.sender_role else ""

    def to_json(self, whole: bool = True) -> dict[str, Any]:
        result = self.submission.to_json() if self.submission else {}
        keys = ["version", "language", "failed_step", "problem", *["build_log", "steps"] * whole]
        return {
            "id": self.id,
            "number": self.number,
            "team": self.team,
            "sent_by": self.sent_by,
            "filename": self.filename,
            "time": datetime.fromtimestamp(int(self.time), UTC).isoformat(),
            "status": self.status,
            "label": self.label,
            "trial": self.trial,
            **{key: result[key] for key in keys if key in result},
        }


def version_title(number: int, label: str | None) -> str:
    return f"v{number} “{label}”" if label else f"v{number}"


class Opponent(NamedTuple):
    """Whom a trial is compared with: a baseline, or else one of the team's uploads."""

    baseline: str | None = None
    opponent_id: int | None = None


class Uploads:
    """Thread-safe. Only `get` reads an upload's build log and steps."""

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
        by: Actor | None = None,
    ) -> Received:
        """Once this returns, the upload is on disk and will be built, deadline or not.

        `against` makes the upload a trial. If the same `form` is sent twice, the first upload is
        returned. The sender is `by`, or else the team itself. The staff are bound by no quota, and
        by no deadline before the final.
        """
        by = by or Actor(Role.STUDENT, team)
        its = uploads.c.team_id == team.id
        last = select(uploads.c.id, uploads.c.form).where(its).order_by(uploads.c.id.desc())
        with self._store.writing() as connection:
            before = connection.execute(last.limit(1)).first()
            if not (form and before and before.form == form):
                self._require_open(connection, team, by.staff)
                self._require_fit(len(upload.data))
                if not by.staff:
                    self._require_quota(connection, team, trial=bool(against))
                if not upload.data:
                    raise InputError("The file is empty.")
                row = {"team_id": team.id, "filename": label_of(upload), "data": upload.data}
                more = {"label": _label(label), "trial": bool(against), "form": form}
                highest = connection.scalar(select(func.max(uploads.c.number)).where(its))
                more |= {"number": (number := (highest or 0) + 1), "time": time.time()}
                sender = {"role": by.role.value, "member_id": by.member.id if by.member else None}
                connection.execute(insert(uploads).values(**row, **more, **sender))
                before = connection.execute(last.limit(1)).one()
                enqueue(connection, "build", before.id)
                if by.staff:
                    record(connection, f'Sent v{number} for "{team.name}"')
                if against:
                    bout = {"upload_id": before.id, "deals": self._file.trials.deals}
                    connection.execute(insert(bouts).values(bout | against._asdict()))
            return _received(connection, uploads.c.id == before.id)[0]

    def choose(self, team: Team, upload: Received, by_staff: bool = False) -> None:
        """Makes the upload play, until a later upload is accepted or another is chosen.

        An earlier season's upload is carried over, and plays once it has passed the check.
        """
        with self._store.writing() as connection:
            self._require_open(connection, team, by_staff)
            if upload.status != "accepted":
                raise InputError("Only a version that was accepted can play.")
            its = uploads.c.team_id == team.id, uploads.c.number == upload.number
            if not (found := _received(connection, *its, THIS_SEASON)):
                if not by_staff:
                    self._require_quota(connection, team, trial=False)
                carry_over(connection, upload)
            elif found[0].status == "refused":
                raise InputError("That version did not pass this season's check.")
            elif found[0].status == "queued":
                return
            else:
                connection.execute(insert(choices).values(upload_id=found[0].id, time=time.time()))
            if by_staff:
                record(connection, f'Made v{upload.number} play for "{team.name}"')

    def relabel(self, upload: Received, label: str) -> None:
        with self._store.writing() as connection:
            connection.execute(update(uploads).filter_by(id=upload.id).values(label=_label(label)))

    def _require_open(self, connection: Connection, team: Team, by_staff: bool = False) -> None:
        late = not by_staff and self._deadline.passed_for(team)
        if late or connection.scalar(select(competitions.c.frozen)):
            raise NotAllowedError("The deadline has passed, so versions can no longer change.")
        if team.disqualified:
            raise NotAllowedError(f"{'That' if by_staff else 'Your'} team is disqualified.")

    def _require_fit(self, size: int) -> None:
        if size > (limits := self._file.uploads).size:
            raise TooLargeError(f"The file is larger than the limit of {limits.size_mb} MiB.")

    def _require_quota(self, connection: Connection, team: Team, trial: bool) -> None:
        its, per_hour = uploads.c.team_id == team.id, self._file.uploads.per_hour
        if trial:
            if not (per_day := self._file.trials.per_day):
                raise NotAllowedError("This competition has no trials.")
            counted, void = _trial_times(connection, team)
            require_fewer(counted, per_day, DAY, "trials in 24 hours")
            require_fewer(void, per_hour, _HOUR, "trials an hour that are refused or cannot play")
        else:
            times = connection.scalars(select(uploads.c.time).where(its, ~_TRIAL, _SENT)).all()
            require_fewer(times, per_hour, _HOUR, "uploads an hour")
        if connection.execute(select(func.count()).where(its, _WAITING)).one()[0] >= MAX_WAITING:
            raise TooOftenError(f"The limit is {MAX_WAITING} uploads waiting at once", 60)

    def trials_left(self, team: Team) -> int:
        with self._store.reading() as connection:
            return max(0, self._file.trials.per_day - len(_trial_times(connection, team)[0]))

    def get(self, id: int, team: Team | None) -> Received | None:
        """Finds only that team's uploads. None stands for the organiser, who may see any."""
        theirs = [uploads.c.team_id == team.id] if team else []
        return next(iter(self._read(uploads.c.id == id, *theirs, whole=True)), None)

    def of(self, team: Team) -> list[Received]:
        """Newest first."""
        return self._read(uploads.c.team_id == team.id)[::-1]

    def titles(self, team: Team, labelled: bool) -> dict[str, str]:
        """The title of each accepted version. A version that was uploaded twice takes the title of
        the upload that plays, or else of the later upload."""
        with self._store.reading() as connection:
            rows = connection.execute(_ACCEPTED.where(uploads.c.team_id == team.id)).all()
            if len({row.digest for row in rows}) < len({row.number for row in rows}):
                playing = playing_uploads(connection, team.id)
                rows = sorted(rows, key=lambda row: row.id in playing)
        return {
            digest[:VERSION_DIGITS]: version_title(number, label if labelled else None)
            for _, number, label, digest in rows
        }

    def waiting(self) -> list[Received]:
        """The queued uploads in build order. An upload that the host failed to build goes last."""
        return sorted(self._read(_WAITING), key=lambda each: each.failures)

    def latest(self) -> dict[str, Received]:
        """Each team's latest upload of this season that is not a trial, by the team's name."""
        newest = select(func.max(uploads.c.id)).where(~_TRIAL, THIS_SEASON)
        newest = newest.group_by(uploads.c.team_id)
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
            its = select(uploads.c.data, uploads.c.carried_from).filter_by(id=upload.id)
            data, carried_from = connection.execute(its).one()
        if carried_from and (earlier := self.get(carried_from, None)) and earlier.submission:
            return Upload("bot.zip", Registry(self._store).archive(earlier.submission.digest or ""))
        return Upload(upload.filename, bytes(data or b""))

    def settle(self, upload: Received, submission: Submission) -> None:
        """Stores the result of the upload's build. If the upload is a trial, queues its bout."""
        change = update(uploads).filter_by(id=upload.id)
        with self._store.writing() as connection:
            connection.execute(change.values(submission_id=submission.id, data=None))
            name = connection.scalar(select(teams.c.name).filter_by(id=upload.team_id))
            if name != upload.team:  # The team was renamed during the build.
                connection.execute(
                    update(submissions).filter_by(id=submission.id).values(name=name)
                )
            if trial := connection.scalar(select(bouts.c.id).filter_by(upload_id=upload.id)):
                enqueue(connection, "trial", trial)

    def _read(self, *conditions: ColumnElement[bool], whole: bool = False) -> list[Received]:
        with self._store.reading() as connection:
            return _received(connection, *conditions, whole=whole)


def require_fewer(times: Iterable[float], most: int, seconds: int, what: str) -> None:
    """Raises TooOftenError if at least `most` of the `times` lie within the last `seconds`."""
    since = time.time() - seconds
    if len(recent := sorted((each for each in times if each > since), reverse=True)) >= most:
        raise TooOftenError(f"The limit is {most} {what}", recent[most - 1] - since)


def _trial_times(connection: Connection, team: Team) -> tuple[list[float], list[float]]:
    """When the team sent its trials of the last 24 hours: those that count towards its quota, and
    those that do not, because they were refused or have no game that counts."""
    lately = uploads.c.team_id == team.id, _TRIAL, uploads.c.time > time.time() - DAY
    of_trials = bouts.c.milestone.is_(None), bouts.c.rivals.is_(None)
    own = select(bouts.c.upload_id, bouts.c.score).where(*of_trials, *lately)
    scores = dict(connection.execute(own.join(uploads, bouts.c.upload_id == uploads.c.id)).all())
    counted: list[float] = []
    void: list[float] = []
    for trial in _received(connection, *lately):
        score = scores.get(trial.id)
        unplayed = score and not (score.get("games") or score.get("faults"))
        (void if trial.status == "refused" or unplayed else counted).append(trial.time)
    return counted, void


def carry_over(connection: Connection, upload: Received) -> None:
    """Queues an earlier season's accepted upload again, to be checked under this season's rules.
    It keeps its number, its label and its sender."""
    old = connection.execute(select(uploads).filter_by(id=upload.id)).one()._asdict()
    del old["id"]
    new = {"carried_from": upload.id, "time": time.time(), "trial": False}
    row = old | new | {"submission_id": None, "form": None}
    enqueue(connection, "build", new_id(connection.execute(insert(uploads).values(row))))


def accepted_version(store: Store, version: str) -> Submission | None:
    """A team's accepted upload of that version, from any season, even if the team has left."""
    its = submissions.c.digest.startswith(version), submissions.c.failed_step.is_(None)
    with store.reading() as connection:
        row = connection.execute(select(*_BRIEF).join(uploads).where(*its)).first()
    return Submission(**row._asdict()) if row else None


def _received(
    connection: Connection, *conditions: ColumnElement[bool], whole: bool = False
) -> list[Received]:
    columns = list(submissions.c) if whole else _BRIEF
    names, found = [column.name for column in columns], []
    for row in connection.execute(_RECEIVED.add_columns(*columns).where(*conditions)):
        upload = Received._make((*row[: len(_OWN)], None))
        values: dict[str, Any] = dict(zip(names, row[len(_OWN) :], strict=True))
        if values["id"] is not None:
            steps = tuple(Step(*step) for step in values.get("steps", ()))
            values |= {"name": upload.team, "steps": steps}
            upload = upload._replace(submission=Submission(**values))
        found.append(upload)
    return found


def _label(written: str) -> str:
    if len(label := printable(" ".join(written.split()))) > MAX_LABEL:
        raise InputError(f"A label has at most {MAX_LABEL} characters.")
    return label

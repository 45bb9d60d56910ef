"""The registered bots, in the store's database."""

from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, case, func, insert, select, update

from croupier.errors import CroupierError, InputError
from croupier.text import clean_name, suggestion
from croupier_tournaments.check.step import Step
from croupier_tournaments.store.database import Database
from croupier_tournaments.store.schema.competition import choices, uploads
from croupier_tournaments.store.schema.submissions import contents, submissions
from croupier_tournaments.store.tournaments import new_id
from croupier_tournaments.submissions.build.building import Frozen
from croupier_tournaments.submissions.playing import playing_uploads
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.content import Content, player_of
from croupier_tournaments.submissions.unpack.manifest import MANIFEST, parse_manifest

_GOOD = (
    submissions.c.failed_step.is_(None)
    & ~submissions.c.withdrawn
    & submissions.c.snapshot.is_(None)
)
_UPLOADED = select(uploads.c.submission_id).where(uploads.c.submission_id.is_not(None))
_ONLY_TRIED = submissions.c.id.in_(
    _UPLOADED.where(uploads.c.trial, uploads.c.id.not_in(select(choices.c.upload_id)))
)
"""SQL condition for hosted teams' trials, except any that a team has chosen to play."""
_BRIEF = [column for column in submissions.c if column.name not in ("build_log", "steps")]


class RegisteredBot(NamedTuple):
    """A bot in the registry. `good` and `last` are loaded without their build logs and steps."""

    name: str
    good: Submission | None
    """The version that plays."""
    last: Submission
    submissions: int

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "version": self.good.version if self.good else None,
            "language": (self.good or self.last).language,
            "submissions": self.submissions,
            "latest_time": self.last.when.isoformat(),
            "latest_result": self.last.result,
        }


class Registry:
    """The submitted bots and their versions. Any thread may use a registry."""

    def __init__(self, store: Database) -> None:
        self._store = store

    def record(self, submission: Submission, content: Content | None) -> Submission:
        archive = content.packed() if content else b""
        row = {field.name: getattr(submission, field.name) for field in fields(submission)}
        del row["id"]
        with self._store.writing() as connection:
            known = select(contents.c.digest).where(contents.c.digest == submission.digest)
            if content and not connection.scalar(known):
                connection.execute(
                    insert(contents).values(
                        digest=content.digest, manifest=content.files[MANIFEST], archive=archive
                    )
                )
            row["name"] = _spelling(connection, submission.name)
            id = new_id(connection.execute(insert(submissions).values(row)))
            return replace(submission, name=row["name"], id=id)

    def bots(self) -> list[RegisteredBot]:
        """All registered bots in order of name, including those with no good version."""
        each = submissions.c
        with self._store.reading() as connection:
            playing = func.max(case((_may_play(connection), each.id)))
            summary = select(each.name, playing, func.max(each.id), func.count())
            rows = connection.execute(summary.where(~_ONLY_TRIED).group_by(each.name)).all()
            wanted = {id for _, good, last, _ in rows for id in (good, last) if id}
            found = connection.execute(select(*_BRIEF).where(each.id.in_(wanted)))
            by_id = {row.id: _submission(row) for row in found}
        bots = [
            RegisteredBot(name, by_id.get(good), by_id[last], n) for name, good, last, n in rows
        ]
        return sorted(bots, key=lambda bot: bot.name)

    def history(self, name: str, trials: bool = False) -> list[Submission]:
        """Newest first. Empty for an unknown bot."""
        with self._store.reading() as connection:
            its = submissions.c.name == _spelling(connection, clean_name(name))
            query = select(submissions).where(its, *[~_ONLY_TRIED] * (not trials))
            query = query.order_by(submissions.c.id.desc())
            return list(map(_submission, connection.execute(query)))

    def known_history(self, name: str, trials: bool = False) -> list[Submission]:
        if history := self.history(name, trials):
            return history
        near = suggestion(name, [bot.name for bot in self.bots()])
        raise InputError(f'no bot called "{name}" has been submitted to {self._store.where}.{near}')

    def good(self, name: str, version: str | None = None) -> Submission:
        """The version that plays, or the accepted one with that label or version prefix."""
        accepted = [each for each in self.known_history(name, trials=True) if each.accepted]
        if version is not None:
            return _one_version(accepted, f'"{name}" has no accepted version', version)
        with self._store.reading() as connection:
            ids = set(connection.scalars(select(submissions.c.id).where(_may_play(connection))))
        if good := next((each for each in accepted if each.id in ids), None):
            return good
        if accepted and all(each.snapshot for each in accepted):
            raise InputError(f'"{name}" has only snapshots, such as @{accepted[0].snapshot}')
        raise InputError(f'"{name}" has no good version: `croupier bots` says why')

    def version(self, name: str, version: str) -> Submission:
        """The latest submission with that label or version prefix, even if it was refused."""
        return _one_version(
            self.known_history(name, trials=True), f'"{name}" has no version', version
        )

    def save(self, name: str, version: str | None, file: Path) -> str:
        """Writes a version, by default the one that plays, to a new file. Returns that version."""
        submission = self.version(name, version) if version else self.good(name)
        try:
            with file.open("xb") as archive:
                archive.write(self.archive(submission.digest or ""))
        except OSError as error:
            raise InputError(f"cannot write {file}: {error.strerror}") from None
        return submission.version

    def withdraw(self, name: str) -> None:
        """The bot is left out until it is submitted again. Its versions and games stay."""
        its = submissions.c.name == self.known_history(name)[0].name
        with self._store.writing() as connection:
            connection.execute(update(submissions).where(its & _GOOD).values(withdrawn=True))

    def archive(self, digest: str) -> bytes:
        """The frozen files, as a zip archive that can be submitted again."""
        query = select(contents.c.archive).where(contents.c.digest == digest)
        with self._store.reading() as connection:
            return bytes(connection.execute(query).scalar_one())

    def frozen(self, submission: Submission) -> Frozen:
        digest = submission.digest or ""
        query = select(contents.c.manifest).where(contents.c.digest == digest)
        with self._store.reading() as connection:
            manifest = parse_manifest(connection.execute(query).scalar_one())
        name = submission.name
        return Frozen(name, digest, manifest, partial(self._content, digest), origin=name)

    def _content(self, digest: str) -> Content:
        content = Content.unpacked(self.archive(digest))
        if content.digest != digest:
            raise CroupierError(
                f"{self._store.where}: a bot's stored files do not match their hash"
            )
        return content


def _may_play(connection: Connection) -> ColumnElement[bool]:
    """SQL condition for good submissions. Of a hosted team's, only the playing one matches."""
    playing = _UPLOADED.where(uploads.c.id.in_(playing_uploads(connection)))
    return _GOOD & (submissions.c.id.not_in(_UPLOADED) | submissions.c.id.in_(playing))


def _submission(row: Row[Any]) -> Submission:
    values = row._asdict()
    values["steps"] = tuple(Step(*step) for step in values.get("steps", ()))
    return Submission(**values)


def _one_version(history: list[Submission], lacking: str, version: str) -> Submission:
    found = [each for each in history if each.has_label(version)] or [
        each for each in history if each.digest and each.version.startswith(version.lower())
    ]
    if not found:
        raise InputError(f'{lacking} "{version[:100]}": `croupier bots NAME` lists its versions')
    if len({player_of(each.digest) for each in found}) > 1:
        raise InputError(f'several versions of "{found[0].name}" start with "{version}"')
    return found[0]


def _spelling(connection: Connection, name: str) -> str:
    """The first spelling under which the name was submitted, since letter case is ignored."""
    known = connection.scalars(select(submissions.c.name).distinct()).all()
    return next((each for each in known if each.casefold() == name.casefold()), name)

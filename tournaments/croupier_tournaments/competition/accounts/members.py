"""The people in a class: its students, each with at most one team, and its assistants."""

import time
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from croupier.errors import InputError
from croupier.text import printable
from croupier_tournaments.competition.accounts.teams import Team, likeness, retire_secret
from croupier_tournaments.competition.journal import record
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import members, sessions, teams

MAX_IDENTITY, MAX_NAME = 254, 200

Role = Literal["student", "assistant"]


class Member(NamedTuple):
    id: int
    identity: str
    """An address, a login or a student number, as it was written."""
    likeness: str | None
    """The identity in normalised form, which is unique in the class. None if the member has no
    identity, or if another member already holds the same identity."""
    name: str
    cells: dict[str, str]
    """The member's row of the class list, by heading."""
    team_id: int | None
    """None for a member who is dropped, or has no team."""
    dropped: float | None
    role: Role

    @property
    def label(self) -> str:
        """Names the member for the staff. It shows the identity, so other students never see it."""
        if self.name and self.identity:
            return f"{self.name} ({self.identity})"
        return self.name or self.identity or f"member {self.id}"


def members_where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Member]:
    """The matching members, in the order in which they joined the class."""
    query = select(*(members.c[name] for name in Member._fields)).where(*conditions)
    found = map(Member._make, connection.execute(query.order_by(members.c.id)))
    return [member._replace(cells=dict(member.cells)) for member in found]


def identity_of(written: str) -> str:
    identity = " ".join(printable(written).split())
    if not likeness(identity) or len(identity) > MAX_IDENTITY:
        raise InputError(f"an address, login or number has 1 to {MAX_IDENTITY} characters")
    return identity


def name_of(written: str) -> str:
    if len(name := " ".join(printable(written).split())) > MAX_NAME:
        raise InputError(f"a person's name has at most {MAX_NAME} characters")
    return name


def insert_member(
    connection: Connection,
    identity: str,
    name: str,
    cells: Mapping[str, str],
    team_id: int | None,
    role: Role = "student",
) -> Member:
    person = {
        "identity": identity,
        "likeness": likeness(identity) or None,
        "name": name,
        "role": role,
    }
    connection.execute(insert(members).values(**person, cells=[*cells.items()], team_id=team_id))
    _note_members(connection, team_id)
    newest = select(func.max(members.c.id)).scalar_subquery()
    return members_where(connection, members.c.id == newest)[0]


def update_member(connection: Connection, member: Member, **values: Any) -> None:
    """Changes a member, and revokes the secrets and sessions that the change makes invalid. Every
    change to a single member must go through this function."""
    if values.get("identity", member.identity) != member.identity:
        values["likeness"] = likeness(values["identity"])
    new = member._replace(**{key: values[key] for key in values.keys() & Member._fields})
    if member.team_id and new.team_id != member.team_id:
        retire_secret(connection, member.team_id)
    # A link that went to a mistyped address, or to a student, must not work for the new member.
    readdressed = member.likeness and new.likeness != member.likeness
    if readdressed or new.role != member.role or (new.dropped and member.role == "assistant"):
        values["secret_hash"] = None
    if readdressed or new.role != member.role or new.dropped:
        values |= {"issuer": None, "subject": None}
        connection.execute(delete(sessions).where(sessions.c.member_id == member.id))
    if "cells" in values:
        values["cells"] = [*new.cells.items()]
    connection.execute(update(members).where(members.c.id == member.id).values(values))
    _note_members(connection, values.get("team_id"))
    if member.likeness and (readdressed or new.dropped):
        _pass_identity_on(connection, member)


def _note_members(connection: Connection, team_id: int | None) -> None:
    if team_id:
        connection.execute(update(teams).where(teams.c.id == team_id).values(had_members=True))


def _pass_identity_on(connection: Connection, member: Member) -> None:
    """Gives the identity that `member` is giving up to the next member who was listed with it. Only
    a database from an earlier release can have two members with the same identity."""
    others = members_where(connection, members.c.likeness.is_(None), members.c.dropped.is_(None))
    if heir := next((m for m in others if likeness(m.identity) == member.likeness), None):
        connection.execute(
            update(members).filter_by(likeness=member.likeness).values(likeness=None)
        )
        connection.execute(update(members).filter_by(id=heir.id).values(likeness=member.likeness))


def move_member(connection: Connection, member: Member, team_id: int | None) -> None:
    if member.team_id != team_id:
        old, new = (_team_called(connection, id) for id in (member.team_id, team_id))
        record(connection, f"Moved {member.label} from {old} to {new}")
        update_member(connection, member, team_id=team_id)


def drop_member(connection: Connection, member: Member) -> None:
    was = f", who was in {_team_called(connection, member.team_id)}" if member.team_id else ""
    record(connection, f"Dropped {member.label}{was}")
    update_member(connection, member, dropped=time.time(), team_id=None)


def restore_member(connection: Connection, member: Member) -> None:
    if member.dropped:
        record(connection, f"Took {member.label} back into the class")
        update_member(connection, member, dropped=None)


class Members:
    """Thread-safe. Each change is recorded in the audit trail, and is harmless to repeat."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[Member]:
        """Includes the assistants and the members who were dropped."""
        return self._where()

    def students(self) -> list[Member]:
        return self._where(members.c.role == "student", members.c.dropped.is_(None))

    def of(self, team: Team) -> list[Member]:
        return self._where(members.c.team_id == team.id)

    def get(self, id: int) -> Member | None:
        """The member may have been dropped."""
        return next(iter(self._where(members.c.id == id)), None)

    def find(self, identity: str) -> Member | None:
        """Letter case does not matter. The member may have been dropped."""
        return next(iter(self._where(members.c.likeness == likeness(identity))), None)

    def add(
        self, identity: str, name: str = "", team: Team | None = None, role: Role = "student"
    ) -> Member:
        """Adding someone who was dropped restores their existing row."""
        identity, name, team_id = identity_of(identity), name_of(name), team.id if team else None
        with self._store.writing() as connection:
            its = members.c.likeness == likeness(identity)
            if not (known := members_where(connection, its)):
                insert_member(connection, identity, name, {}, team_id, role)
            elif (old := known[0]).dropped:
                back = {"name": name or old.name, "team_id": team_id, "role": role}
                update_member(connection, old, dropped=None, **back)
            elif (old.name, old.team_id, old.role) == (name or old.name, team_id, role):
                return old
            else:
                raise InputError(f"{old.label} is in the class already.")
            [member] = members_where(connection, its)
            place = f' to "{team.name}"' if team else " as an assistant" * (role == "assistant")
            record(connection, f"Added {member.label}{place}")
        return member

    def move(self, member: Member, team: Team | None) -> None:
        with self._store.writing() as connection:
            [member] = members_where(connection, members.c.id == member.id)
            if member.dropped or member.role != "student":
                raise InputError(f"{member.label} is not a student of the class.")
            move_member(connection, member, team.id if team else None)

    def edit(self, member: Member, identity: str, name: str) -> None:
        new = member._replace(identity=identity_of(identity), name=name_of(name))
        with self._store.writing() as connection:
            [old] = members_where(connection, members.c.id == member.id)
            taken = members.c.likeness == likeness(new.identity), members.c.id != member.id
            if new.identity != old.identity and (others := members_where(connection, *taken)):
                where = (
                    "was dropped, and can be taken back"
                    if others[0].dropped
                    else "is in the class already"
                )
                raise InputError(f"{others[0].label} {where}.")
            if (new.identity, new.name) != (old.identity, old.name):
                update_member(connection, old, identity=new.identity, name=new.name)
                record(connection, f"Changed {old.label} to {new.label}")

    def drop(self, member: Member) -> None:
        """The member's row stays, so that they can be added again with nothing lost."""
        with self._store.writing() as connection:
            [member] = members_where(connection, members.c.id == member.id)
            if not member.dropped:
                drop_member(connection, member)

    def restore(self, member: Member) -> None:
        with self._store.writing() as connection:
            restore_member(connection, *members_where(connection, members.c.id == member.id))

    def _where(self, *conditions: ColumnElement[bool]) -> list[Member]:
        with self._store.reading() as connection:
            return members_where(connection, *conditions)


def _team_called(connection: Connection, id: int | None) -> str:
    name = connection.scalar(select(teams.c.name).where(teams.c.id == id))
    return f'"{name}"' if name else "no team"

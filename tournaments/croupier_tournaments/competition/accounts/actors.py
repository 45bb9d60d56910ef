"""Who is acting, and which secret proves it."""

from dataclasses import dataclass
from enum import StrEnum, auto

from sqlalchemy import Connection, func, select

from croupier_tournaments.competition.accounts.members import Member, members_where
from croupier_tournaments.competition.accounts.teams import (
    RETIRED,
    TEAM_COLUMNS,
    Team,
    hashed,
    likeness,
)
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.store.schema.competition import competitions, members, teams


class Role(StrEnum):
    STUDENT = auto()
    """A student of the class, with or without a team, or whoever has a team's secret."""
    ASSISTANT = auto()
    ORGANISER = auto()


@dataclass(frozen=True)
class Actor:
    role: Role
    team: Team | None = None
    """None for the staff, and also for a student who has no team."""
    member: Member | None = None
    """None for the organiser, and for whoever used a team's secret."""

    @property
    def staff(self) -> bool:
        return self.role is not Role.STUDENT

    @property
    def organiser(self) -> bool:
        return self.role is Role.ORGANISER

    @property
    def team_id(self) -> int | None:
        return self.team.id if self.team else None

    @property
    def name(self) -> str:
        """The actor's name in the audit trail, which only the staff read."""
        if self.member:
            return self.member.label
        return f'The team "{self.team.name}"' if self.team else "The organiser"


ORGANISER = Actor(Role.ORGANISER)


def as_team(connection: Connection, id: int) -> Actor:
    row = connection.execute(select(*TEAM_COLUMNS).where(teams.c.id == id)).one()
    return Actor(Role.STUDENT, Team._make(row))


def as_member(connection: Connection, member: Member) -> Actor:
    """Raises NotAllowedError if the member has been dropped."""
    if member.dropped:
        raise NotAllowedError("You are no longer on the class list. Ask the organiser.")
    team = as_team(connection, member.team_id).team if member.team_id else None
    return Actor(Role(member.role), team, member)


def holder_of(connection: Connection, secret: str) -> Actor:
    """Raises NotAllowedError if the secret is nobody's. The secret may be pasted from a message,
    with invisible marks around it, or as the whole of a personal link."""
    hash = hashed("".join(filter(str.isalnum, likeness(secret.rpartition("#")[2]))))
    if team := connection.scalar(select(teams.c.id).where(teams.c.secret_hash == hash)):
        return as_team(connection, team)
    for member in members_where(connection, members.c.secret_hash == hash):
        return as_member(connection, member)
    if connection.scalar(select(func.count()).where(competitions.c.organiser_hash == hash)):
        return ORGANISER
    if connection.scalar(select(teams.c.id).where(teams.c.secret_hash == RETIRED + hash)):
        raise NotAllowedError(
            "That team's secret stopped working when a member left the team. Sign in as yourself, "
            "or ask the organiser for a new secret."
        )
    raise NotAllowedError("That secret is not known here. The organiser can give a new one.")

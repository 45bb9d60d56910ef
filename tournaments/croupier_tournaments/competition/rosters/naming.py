"""The members whom a team names when it signs itself up."""

import re

from sqlalchemy import Connection

from croupier.errors import InputError
from croupier_tournaments.competition.accounts.members import (
    identity_of,
    insert_member,
    members_where,
    move_member,
    name_of,
)
from croupier_tournaments.competition.accounts.teams import Team, likeness
from croupier_tournaments.competition.journal import record
from croupier_tournaments.competition.rosters.columns import addresses
from croupier_tournaments.competition.rosters.matching import match
from croupier_tournaments.competition.rosters.people import Listed

MAX_NAMED = 10


def name_members(connection: Connection, team: Team, written: str) -> None:
    """Puts the people into the team, in the transaction that creates the team.

    Anyone with the invite code can do this, so it never takes a student out of another team. Once a
    class list has been imported, it cannot add to the class either.
    """
    listed, members = _read(written), members_where(connection)
    matched, has_list = match(listed, members), any(member.cells for member in members)
    for at, each in enumerate(listed):
        member = matched.get(at)
        if member and member.team_id == team.id:  # The form has been sent twice.
            continue
        if not (member or has_list):
            member = insert_member(connection, each.identity, each.name, {}, team.id)
            record(connection, f'Added {member.label} to "{team.name}"')
        elif member and member.role == "student" and not (member.team_id or member.dropped):
            move_member(connection, member, team.id)
        else:
            raise InputError(
                f'"{each.identity}" is in a team already, or is not on the class list. Check the '
                "spelling, or ask the organiser."
            )


def _read(written: str) -> list[Listed]:
    """A line has a person's address, login or number, and may have their name before it."""
    people: dict[str, Listed] = {}
    for number, line in enumerate(filter(str.strip, written.splitlines()), 1):
        before, _, last = re.sub(r"[;\t]", ",", line).strip(" ,").rpartition(",")
        if found := addresses(line):
            name = "" if len(found) > 1 else line.replace(found[0], "").strip(' \t,;<>()"')
        elif len(last.split()) == 1:
            found, name = [last], before
        else:
            raise InputError(f'"{line[:100]}" needs an address, or a comma and a login or number.')
        for identity in map(identity_of, found):
            people[likeness(identity)] = Listed(number, identity, name_of(name), {}, None)
    if len(people) > MAX_NAMED:
        raise InputError(f"A team can name at most {MAX_NAMED} members.")
    return list(people.values())

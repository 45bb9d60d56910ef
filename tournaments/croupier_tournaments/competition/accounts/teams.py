"""Teams, and the secrets by which they and the organiser sign in."""

import hashlib
import secrets
import time
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from croupier.errors import InputError
from croupier.text import clean_name
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.file import BASELINE_MARK
from croupier_tournaments.competition.journal import record, recorded
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import (
    competitions,
    members,
    sessions,
    teams,
    uploads,
)
from croupier_tournaments.store.schema.remote import remote_bots
from croupier_tournaments.store.schema.results import entries
from croupier_tournaments.store.schema.submissions import submissions
from croupier_tournaments.store.tournaments import rename_entries

HOUSE_MARK = "(house)"
NAME_TAKEN = "A team already has that name, or one that looks the same."
RETIRED = "retired "
"""Comes before the hash of a team's secret that no longer works, so that its users are told why."""

_PRESENT = teams.c.removed.is_(None)
_ARABIC_AS_PERSIAN = str.maketrans("يىك", "ییک")


class Team(NamedTuple):
    id: int
    name: str
    disqualified: float | None
    """The Unix time at which the team was disqualified, or None."""
    extension: float | None
    former_names: list[str] | None
    unplayed_names: list[str] | None
    """Names that the team gave up before it played. Another team may take them."""

    @property
    def names(self) -> list[str]:
        """Every name under which the team may have played, with its current name last."""
        return [*(self.former_names or ()), self.name]


TEAM_COLUMNS = [teams.c[name] for name in Team._fields]
_TEAMS = select(*TEAM_COLUMNS).where(_PRESENT)


def hashed(secret: str) -> str:
    """Secrets are 128 random bits and never chosen by people, so a slow hash would add nothing."""
    return hashlib.sha256(secret.strip().lower().encode(errors="replace")).hexdigest()


def new_secret(form: str | None = None, purpose: str = "") -> str:
    """A secret starts with a letter, so that a spreadsheet does not take it for a number.

    `form` is a web form's random id, which only one browser knows and which is never stored. If it
    is given, the secret is derived from it, so a form that is sent again shows the same secret.
    """
    return "s" + (hashed(f"secret {form} {purpose}")[:32] if form else secrets.token_hex(16))


def team_name(written: str) -> str:
    name = clean_name(" ".join(written.split()))
    if not likeness(name):
        raise InputError("a name needs a character that can be seen")
    for mark, whom in ((HOUSE_MARK, "house bots"), (BASELINE_MARK, "baselines")):
        if likeness(name).endswith(mark):
            raise InputError(f"names that end in {mark} are kept for the {whom}")
    return name


def is_team(bot: str) -> bool:
    return not bot.endswith((HOUSE_MARK, BASELINE_MARK))


def likeness(name: str) -> str:
    """Normalises a name for comparison, ignoring letter case, spaces and invisible marks."""
    folded = unicodedata.normalize("NFKC", name).casefold().translate(_ARABIC_AS_PERSIAN)
    return "".join(c for c in folded if unicodedata.category(c) not in ("Cf", "Zs"))


def teams_where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Team]:
    """The matching teams, sorted by name. Removed teams are left out."""
    found = map(Team._make, connection.execute(_TEAMS.where(*conditions)))
    return sorted(found, key=lambda team: team.name.casefold())


def made_by(connection: Connection, form: str) -> dict[str, str]:
    """The secrets that still work, by team name, of the teams that this web form created."""
    rows = connection.execute(select(teams).order_by(teams.c.id))
    its = ((row, new_secret(form, row.likeness)) for row in rows)
    return {row.name: secret for row, secret in its if hashed(secret) == row.secret_hash}


class Teams:
    """Thread-safe. Only the hash of a secret is stored."""

    def __init__(self, store: Store, most: int, reserved: Iterable[str]) -> None:
        self._store, self._most, self._reserved = store, most, set(map(likeness, reserved))

    def all(self) -> list[Team]:
        with self._store.reading() as connection:
            return teams_where(connection)

    def get(self, id: int) -> Team | None:
        with self._store.reading() as connection:
            return next(iter(teams_where(connection, teams.c.id == id)), None)

    def known_as(self, name: str) -> list[Team]:
        """The team that has that name or has played under it, if there is one."""
        possible = (teams.c.name == name) | teams.c.former_names.is_not(None)
        with self._store.reading() as connection:
            return [team for team in teams_where(connection, possible) if name in team.names]

    def never_with_members(self) -> set[int]:
        """The ids of the teams that have never had a member on record."""
        with self._store.reading() as connection:
            return {team.id for team in teams_where(connection, teams.c.had_members.is_(None))}

    def sign_up(
        self, name: str, form: str | None, then: Callable[[Connection, Team], None] | None = None
    ) -> str:
        """Returns the new team's secret. If `then` raises an error, no team is made."""
        with self._store.writing() as connection:
            secret = self.create(connection, team_name(name), form)
            if then:
                then(connection, *teams_where(connection, teams.c.secret_hash == hashed(secret)))
            return secret

    def add(self, name: str, form: str) -> str:
        """Makes a team for the organiser, and returns its secret."""

        def note(connection: Connection, team: Team) -> None:
            if not recorded(connection, key := hashed(f"team {form} {team.id}")):
                record(connection, f'Added the team "{team.name}"', key)

        return self.sign_up(name, form, note)

    def create(self, connection: Connection, name: str, form: str | None) -> str:
        """Returns the team's secret, also if this form has made the team already."""
        secret = new_secret(form, key := likeness(name))
        if known := connection.scalar(select(teams.c.secret_hash).where(teams.c.likeness == key)):
            if known != hashed(secret):
                raise InputError(NAME_TAKEN)
            return secret
        if connection.scalar(select(teams.c.id).where(teams.c.secret_hash == hashed(secret))):
            raise InputError(f'"{name}" was made by this form already, and has been renamed.')
        self._require_free(connection, name)
        if connection.execute(select(func.count()).where(_PRESENT)).one()[0] >= self._most:
            raise NotAllowedError(f"The competition has room for {self._most:,} teams.")
        row = {"name": name, "likeness": key, "secret_hash": hashed(secret)}
        connection.execute(insert(teams).values(row))
        return secret

    def _require_free(self, connection: Connection, name: str, own: int = 0) -> None:
        """Refuses a name that a baseline reserves, or under which another team may have played.
        Games and their notes identify a team by name, so a name that has played cannot be
        reused."""
        if likeness(name) in self._reserved:
            raise InputError(f'"{name}" is the name of a baseline.')
        left = teams.c.former_names.is_not(None) | ~_PRESENT
        played = teams.c.id.in_(select(uploads.c.team_id).union(select(remote_bots.c.team_id)))
        others = connection.execute(select(*TEAM_COLUMNS).where(left, played, teams.c.id != own))
        if any(likeness(name) in map(likeness, Team._make(row).names) for row in others.all()):
            raise InputError(f'Another team has played as "{name}". Choose another name.')

    def whose(self, secret: str) -> Team:
        """The team of a newly made secret. For a secret that a user typed, use `holder_of`."""
        its = select(*TEAM_COLUMNS).where(teams.c.secret_hash == hashed(secret))
        with self._store.reading() as connection:
            return Team._make(connection.execute(its).one())

    def without_secret(self) -> set[int]:
        """The ids of the teams whose secret was retired, and has not been replaced."""
        retired = select(teams.c.id).where(teams.c.secret_hash.startswith(RETIRED))
        with self._store.reading() as connection:
            return set(connection.scalars(retired))

    def reset_secret(self, team: Team, form: str) -> str:
        """Also signs out whoever used the old secret, and revokes the team's remote bot token."""
        secret, key = new_secret(form, f"team {team.id}"), hashed(f"reset {form} {team.id}")
        hash = select(teams.c.secret_hash).where(teams.c.id == team.id)
        with self._store.writing() as connection:
            if not recorded(connection, key):
                _change(connection, team, secret_hash=hashed(secret))
                connection.execute(delete(sessions).where(sessions.c.team_id == team.id))
                record(connection, f'Gave "{team.name}" a new secret', key)
                _revoke_token(connection, team.id, team.name, "its secret was replaced")
            elif connection.scalar(hash) != hashed(secret):
                raise InputError("That secret has been replaced by a later one.")
        return secret

    def reset_organiser(self) -> str:
        secret = new_secret()
        with self._store.writing() as connection:
            if connection.scalar(select(competitions.c.organiser_hash)):
                record(connection, "Replaced the organiser's secret")
            connection.execute(update(competitions).values(organiser_hash=hashed(secret)))
            connection.execute(delete(sessions).filter_by(team_id=None, member_id=None))
        return secret

    def organiser_has_secret(self) -> bool:
        with self._store.reading() as connection:
            return connection.scalar(select(competitions.c.organiser_hash)) is not None

    def set_disqualified(self, team: Team, disqualified: bool) -> None:
        since = select(teams.c.disqualified).where(teams.c.id == team.id)
        with self._store.writing() as connection:
            if bool(connection.scalar(since)) != disqualified:
                _change(connection, team, disqualified=time.time() if disqualified else None)
                change = "Disqualified" if disqualified else "Reinstated"
                record(connection, f'{change} "{team.name}"')

    def rename(self, team: Team, written: str) -> None:
        """Also renames the team's uploads in the registry and its entries on the current ladder."""
        key = likeness(name := team_name(written))
        its = select(*TEAM_COLUMNS).where(teams.c.id == team.id)
        sent = select(uploads.c.submission_id).where(uploads.c.team_id == team.id)
        with self._store.writing() as connection:
            if (team := Team._make(connection.execute(its).one())).name == name:
                return
            others = select(teams.c.id).where(teams.c.likeness == key, teams.c.id != team.id)
            if connection.scalar(others):
                raise InputError(NAME_TAKEN)
            self._require_free(connection, name, team.id)
            entered = select(entries.c.id).filter_by(name=team.name)
            if connection.execute(sent).first() or connection.execute(entered).first():
                _change(connection, team, former_names=team.names)
            else:
                _change(connection, team, unplayed_names=[*(team.unplayed_names or ()), team.name])
            _change(connection, team, name=name, likeness=key)
            connection.execute(
                update(submissions).where(submissions.c.id.in_(sent)).values(name=name)
            )
            ladder = connection.execute(select(competitions.c.ladder_id)).scalar_one()
            rename_entries(connection, ladder, team.name, name)
            record(connection, f'Renamed "{team.name}" to "{name}"')

    def remove(self, team: Team) -> None:
        """The team's row stays, because other rows refer to it, but no name or secret matches it
        any more. The team's members stay in the class, with no team."""
        gone = f"removed {team.id}"
        with self._store.writing() as connection:
            if connection.scalar(select(teams.c.id).where(teams.c.id == team.id, _PRESENT)):
                _change(connection, team, removed=time.time(), likeness=gone, secret_hash=gone)
                its = members.c.team_id == team.id
                connection.execute(update(members).where(its).values(team_id=None))
                connection.execute(delete(sessions).where(sessions.c.team_id == team.id))
                record(connection, f'Removed "{team.name}"')


def retire_secret(connection: Connection, id: int) -> None:
    """Someone who leaves a team may know its secret, be signed in with it, or hold its remote bot's
    token, so this revokes the secret, its sessions and the token."""
    team = connection.execute(select(teams).where(teams.c.id == id)).one()
    _revoke_token(connection, id, team.name, "a member left")
    if not team.secret_hash.startswith(RETIRED):
        retired = update(teams).where(teams.c.id == id)
        connection.execute(retired.values(secret_hash=RETIRED + team.secret_hash))
        connection.execute(delete(sessions).where(sessions.c.team_id == id))
        record(connection, f'The secret of "{team.name}" stopped working, because a member left')


def _revoke_token(connection: Connection, id: int, name: str, why: str) -> None:
    """The remote bot keeps the team's seat, and plays again with a new token."""
    its = remote_bots.c.team_id == id, remote_bots.c.token_hash.is_not(None)
    if connection.execute(update(remote_bots).where(*its).values(token_hash=None)).rowcount:
        record(connection, f'Revoked the token of the remote bot of "{name}": {why}')


def _change(connection: Connection, team: Team, **values: object) -> None:
    connection.execute(update(teams).where(teams.c.id == team.id).values(values))

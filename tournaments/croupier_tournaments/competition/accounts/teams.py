"""Teams, and the secrets by which they and the organiser sign in."""

import hashlib
import secrets
import time
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from croupier.errors import InputError
from croupier.text import clean_name
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import competitions, sessions, teams

HOUSE_MARK = "(house)"

_COLUMNS = teams.c.id, teams.c.name, teams.c.disqualified
_ARABIC_AS_PERSIAN = str.maketrans("يىك", "ییک")


class Team(NamedTuple):
    id: int
    name: str
    disqualified: float | None
    """Since when."""


def hashed(secret: str) -> str:
    """Secrets are 128 random bits and never chosen by people, so a slow hash would add nothing."""
    return hashlib.sha256(secret.strip().lower().encode(errors="replace")).hexdigest()


def new_secret() -> str:
    """Its first letter keeps a spreadsheet from taking it for a number."""
    return "s" + secrets.token_hex(16)


def team_name(written: str) -> str:
    name = clean_name(" ".join(written.split()))
    if not likeness(name):
        raise InputError("a name needs a character that can be seen")
    if likeness(name).endswith(HOUSE_MARK):
        raise InputError(f"names that end in {HOUSE_MARK} are kept for the house bots")
    return name


def likeness(name: str) -> str:
    """Without the differences that a reader would miss: case, spaces, invisible marks."""
    folded = unicodedata.normalize("NFKC", name).casefold().translate(_ARABIC_AS_PERSIAN)
    return "".join(c for c in folded if unicodedata.category(c) not in ("Cf", "Zs"))


class Teams:
    """Any thread may use it. A secret is returned once, and only its hash is kept."""

    def __init__(self, store: Store, most: int) -> None:
        self._store, self._most = store, most

    def all(self) -> list[Team]:
        with self._store.reading() as connection:
            found = map(Team._make, connection.execute(select(*_COLUMNS)))
            return sorted(found, key=lambda team: team.name.casefold())

    def get(self, id: int) -> Team | None:
        with self._store.reading() as connection:
            row = connection.execute(select(*_COLUMNS).where(teams.c.id == id)).first()
        return Team._make(row) if row else None

    def create(self, names: Iterable[str]) -> dict[str, str]:
        """The secrets of those that did not exist yet, by name. All are made, or none."""
        made: dict[str, str] = {}
        with self._store.writing() as connection:
            taken = set(connection.scalars(select(teams.c.likeness)))
            for name in map(team_name, names):
                if (key := likeness(name)) not in taken:
                    taken.add(key)
                    made[name] = new_secret()
                    row = {"name": name, "likeness": key, "secret_hash": hashed(made[name])}
                    connection.execute(insert(teams).values(row))
            if made and len(taken) > self._most:
                raise NotAllowedError(f"The competition has room for {self._most:,} teams.")
        return made

    def whose(self, secret: str) -> Team | None:
        """None for the organiser's. Raises NotAllowedError if it is nobody's."""
        its = select(*_COLUMNS).where(teams.c.secret_hash == hashed(secret))
        organisers = select(func.count()).where(competitions.c.organiser_hash == hashed(secret))
        with self._store.reading() as connection:
            if row := connection.execute(its).first():
                return Team._make(row)
            if connection.scalar(organisers):
                return None
        raise NotAllowedError("That secret is not known here. The organiser can give a new one.")

    def reset_secret(self, team: Team | None) -> str:
        """A team's, or else the organiser's. Whoever signed in with the old one is signed out."""
        secret = new_secret()
        with self._store.writing() as connection:
            _set_hash(connection, team, hashed(secret))
            theirs = sessions.c.team_id == (team.id if team else None)
            connection.execute(delete(sessions).where(theirs))
        return secret

    def organiser_has_secret(self) -> bool:
        with self._store.reading() as connection:
            return connection.scalar(select(competitions.c.organiser_hash)) is not None

    def set_disqualified(self, team: Team, disqualified: bool) -> None:
        since = (team.disqualified or time.time()) if disqualified else None
        with self._store.writing() as connection:
            connection.execute(
                update(teams).where(teams.c.id == team.id).values(disqualified=since)
            )


def _set_hash(connection: Connection, team: Team | None, hash: str) -> None:
    if team:
        connection.execute(update(teams).where(teams.c.id == team.id).values(secret_hash=hash))
    else:
        connection.execute(update(competitions).values(organiser_hash=hash))

"""Teams' remote bots: their tokens and versions, and whether they play for their teams.

A remote bot takes its team's seat, in place of the team's upload, when it first comes online in a
season. It keeps the seat until `revoke`. Like any change of version, taking or giving up the seat
is possible only until the team's deadline.
"""

import time
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, insert, select, update

from croupier.errors import InputError
from croupier_server.program import Program, remote_program
from croupier_server.referee.lobby import Guest
from croupier_tournaments.competition.accounts.teams import TEAM_COLUMNS, Team, hashed, new_secret
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.journal import record, recorded
from croupier_tournaments.store.schema.competition import teams
from croupier_tournaments.store.schema.remote import remote_bots


class RemoteBot(NamedTuple):
    team: Team
    token_hash: str | None
    """None once its token is revoked."""
    made: float
    version: int
    seated: bool

    @property
    def program(self) -> Program:
        return remote_program(self.team.name, self.version)


class RemoteBots:
    """Thread-safe. An instance caches nothing, so create one wherever it is needed."""

    def __init__(self, competition: Competition) -> None:
        self._competition, self._store = competition, competition.store

    def of(self, team: Team) -> RemoteBot | None:
        return next(iter(self._read(teams.c.id == team.id)), None)

    def seated(self, part: str) -> dict[str, Program]:
        """The remote bots that play for their teams in `part` ("ladder" or "final"), by team."""
        settings = self._competition.file.remote
        if not settings.allowed or (part == "final" and not settings.final):
            return {}
        return {bot.team.name: bot.program for bot in self._read() if bot.seated}

    def welcome(self, *conditions: ColumnElement[bool]) -> dict[str, RemoteBot]:
        """The remote bots that may dial in, by their tokens' hashes."""
        found = self._read(teams.c.disqualified.is_(None), *conditions)
        return {bot.token_hash: bot for bot in found if bot.token_hash}

    def guest(self, token: str) -> Guest | None:
        key = hashed(token)
        bot = self.welcome(remote_bots.c.token_hash == key).get(key)
        return Guest(key, bot.program) if bot else None

    def make_token(self, team: Team, form: str) -> str:
        """Replaces any earlier token. A form that is sent twice returns the same token."""
        self._require_allowed(team)
        token = "r" + new_secret(form, f"remote {team.id}")[1:]
        key, values = hashed(f"token {form}"), {"token_hash": hashed(token), "made": time.time()}
        with self._store.writing() as connection:
            if not recorded(connection, key):
                if not _change(connection, team, **values):
                    connection.execute(
                        insert(remote_bots).values(team_id=team.id, version=1, **values)
                    )
                record(connection, f'Made a token for the remote bot of "{team.name}"', key)
        if not self.guest(token):
            raise InputError("That token has since been revoked or replaced.")
        return token

    def revoke(self, team: Team, form: str) -> None:
        """Also gives the seat back to the team's upload. After the deadline the remote bot keeps
        the seat, so that a team cannot swap versions then."""
        competition, key = self._competition, hashed(f"revoke {form}")
        with competition.lock:
            if not (bot := self.of(team)):
                return
            unseated = bot.seated and competition.takes_uploads_of(team)
            with self._store.writing() as connection:
                if recorded(connection, key) or not (bot.token_hash or unseated):
                    return
                seat = {"seated_for": None} if unseated else {}
                _change(connection, team, token_hash=None, **seat)
                record(connection, f'Revoked the token of the remote bot of "{team.name}"', key)
            competition.field_changes += unseated

    def next_version(self, team: Team, number: int) -> None:
        """`number` must follow the current version's, so a form that is sent twice counts once."""
        self._require_allowed(team)
        with self._competition.lock:
            if not (bot := self.of(team)):
                raise InputError("The team has no remote bot yet. Make a token first.")
            if number != bot.version + 1:
                return
            if not self._competition.takes_uploads_of(team):
                raise NotAllowedError("The deadline has passed, so versions can no longer change.")
            with self._store.writing() as connection:
                _change(connection, team, version=number)
            self._competition.field_changes += bot.seated

    def seat(self, team: Team) -> None:
        """Call when the team's remote bot is online and does not have the seat."""
        competition = self._competition
        with competition.lock:
            if competition.takes_uploads_of(team) and (bot := self.of(team)) and bot.token_hash:
                with self._store.writing() as connection:
                    _change(connection, team, seated_for=competition.final.id)
                competition.field_changes += 1

    def _require_allowed(self, team: Team) -> None:
        if not self._competition.file.remote.allowed:
            raise NotAllowedError("This competition has no remote bots.")
        if team.disqualified:
            raise NotAllowedError("Your team is disqualified.")

    def _read(self, *conditions: ColumnElement[bool]) -> list[RemoteBot]:
        own, season = remote_bots.c, self._competition.final.id
        query = select(*TEAM_COLUMNS, own.token_hash, own.made, own.version, own.seated_for)
        query = query.select_from(remote_bots.join(teams)).where(teams.c.removed.is_(None))
        with self._store.reading() as connection:
            rows = connection.execute(query.where(*conditions)).all()
        return [
            RemoteBot(Team._make(team), token_hash, made, version, seated_for == season)
            for *team, token_hash, made, version, seated_for in rows
        ]


def _change(connection: Connection, team: Team, **values: object) -> bool:
    """Returns whether the team has a row."""
    change = update(remote_bots).filter_by(team_id=team.id).values(values)
    return bool(connection.execute(change).rowcount)

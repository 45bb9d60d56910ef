"""A competition's state, and the changes to it that its organiser and its teams can make."""

import hmac
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum, auto
from typing import Self

from sqlalchemy import func, select, update

from croupier.errors import InputError
from croupier_tournaments.competition.accounts.sessions import Sessions
from croupier_tournaments.competition.accounts.teams import Team, Teams, team_name
from croupier_tournaments.competition.accounts.throttle import Throttle
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.setup import found_or_resume
from croupier_tournaments.competition.uploads import Uploads
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.schema.competition import competitions, uploads

FAILED_SIGN_INS, FAILED_SIGN_IN_MINUTES = 10, 10


class Phase(StrEnum):
    OPEN = auto()
    CLOSING = auto()
    """The deadline has passed, and uploads from before it are still being built."""
    FINAL = auto()
    FINISHED = auto()


class Competition:
    """Any thread may use it. One process has it at a time, so its state is also kept in memory."""

    def __init__(self, store: Store, file: CompetitionFile, ladder: Tournament, final: Tournament):
        self.store, self.file, self.ladder, self.final = store, file, ladder, final
        self.teams, self.uploads = Teams(store, file.max_teams), Uploads(store, file)
        self.sessions = Sessions(store)
        self.sign_ins = Throttle(FAILED_SIGN_INS, FAILED_SIGN_IN_MINUTES, "failed sign-ins")
        self.field_changes = 0
        """Rises whenever the bots that are to play change."""
        self.result_changes = 0
        """Rises whenever the standings may have changed."""
        self._lock = threading.RLock()
        with store.reading() as connection:
            row = connection.execute(select(competitions)).one()
        self.paused: bool = row.paused
        self._frozen: float | None = row.frozen
        self._finished: float | None = row.finished

    @classmethod
    @contextmanager
    def open(
        cls, store: Store, file: CompetitionFile, note: Callable[[str], None]
    ) -> Iterator[Self]:
        with store.claim(f"{file.name} ladder"):
            yield cls(store, file, *found_or_resume(store, file, note))

    @property
    def phase(self) -> Phase:
        if self._frozen:
            return Phase.FINISHED if self._finished else Phase.FINAL
        return Phase.OPEN if time.time() < self.file.closes.timestamp() else Phase.CLOSING

    @property
    def takes_sign_ups(self) -> bool:
        return bool(self.file.invite_code) and self.phase is Phase.OPEN

    def sign_up(self, name: str, invite_code: str, address: str) -> str:
        """Returns the new team's secret."""
        if not self.takes_sign_ups:
            raise NotAllowedError("Teams cannot sign up now. Ask the organiser.")
        given, wanted = (
            code.strip().casefold().encode(errors="replace")
            for code in (invite_code, self.file.invite_code or "")
        )
        with self.sign_ins.counting(address, NotAllowedError):
            if not hmac.compare_digest(given, wanted):
                raise NotAllowedError("That is not the invite code.")
        name = team_name(name)
        if secret := self.teams.create([name]).get(name):
            return secret
        raise InputError("A team already has that name, or one that looks the same.")

    def identify(self, secret: str, address: str) -> Team | None:
        """None for the organiser."""
        with self.sign_ins.counting(address, NotAllowedError):
            return self.teams.whose(secret)

    def pause(self, paused: bool) -> None:
        """No games are played while paused. Uploads are still taken and built."""
        with self._lock:
            self._save(paused=paused)
            self.paused = paused

    def disqualify(self, team: Team, disqualified: bool) -> None:
        with self._lock:
            missed_games = self._finished and (team.disqualified or time.time()) < self._finished
            if missed_games and not disqualified:
                raise NotAllowedError("The final was played without this team, and is closed.")
            self.teams.set_disqualified(team, disqualified)
            self.apply_disqualifications()
            self.field_changes += 1

    def apply_disqualifications(self) -> None:
        """Call after entering bots: a team's first entry does not know of an earlier ruling."""
        with self._lock:
            barred = {team.name for team in self.teams.all() if team.disqualified}
            for tournament in self.ladder, self.final:
                entries = self.store.entries(tournament)
                for name in {e.name for e in entries if e.disqualified != (e.name in barred)}:
                    self.store.disqualify(tournament, name, name in barred)
            self.result_changes += 1

    def freeze(self) -> None:
        """Begins the final, unless an upload is still in the queue."""
        waiting = select(func.count()).where(uploads.c.submission_id.is_(None))
        with self._lock:
            with self.store.writing() as connection:
                if connection.scalar(waiting):
                    return
                connection.execute(update(competitions).values(frozen=(now := time.time())))
            self._frozen = now

    def finish(self, field_changes: int) -> None:
        """Publishes the secrets, unless the field has changed since the final took it."""
        with self._lock:
            if field_changes == self.field_changes:
                self.ladder, self.final = map(self.store.reveal, (self.ladder, self.final))
                self._save(finished=(now := time.time()))
                self._finished = now
                self.result_changes += 1

    def _save(self, **values: object) -> None:
        with self.store.writing() as connection:
            connection.execute(update(competitions).values(values))

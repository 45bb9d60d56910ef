"""A competition's state, and the changes to it that its organiser and its teams can make."""

import hmac
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum, auto
from functools import partial
from pathlib import Path
from typing import Self

from sqlalchemy import func, select, update

from croupier_server.machine import cores
from croupier_server.program import Program
from croupier_tournaments.competition.accounts.actors import Actor, holder_of
from croupier_tournaments.competition.accounts.credentials import Credentials
from croupier_tournaments.competition.accounts.members import Members
from croupier_tournaments.competition.accounts.sessions import Sessions
from croupier_tournaments.competition.accounts.teams import Team, Teams, likeness
from croupier_tournaments.competition.accounts.throttle import Throttle
from croupier_tournaments.competition.bouts import Bouts
from croupier_tournaments.competition.deadline import Deadline
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.hand_games import HandGames
from croupier_tournaments.competition.jobs import JobQueue
from croupier_tournaments.competition.journal import Journal, record
from croupier_tournaments.competition.rosters.naming import name_members
from croupier_tournaments.competition.seasons import PastSeason, read_past_seasons
from croupier_tournaments.competition.setup import (
    found_or_resume,
    resolve_baselines,
    with_chosen_champions,
)
from croupier_tournaments.competition.uploads import Received, Uploads
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import competitions, teams, uploads

WRONG_SECRETS, WRONG_INVITE_CODES, WRONG_TRY_MINUTES = 10, 100, 10


class Phase(StrEnum):
    OPEN = auto()
    CLOSING = auto()
    """The deadline has passed, and the final waits: for extensions, builds or the organiser."""
    FINAL = auto()
    """The final has begun, and its results are not yet public."""
    FINISHED = auto()


class Competition:
    """Thread-safe. Only one process opens a competition at a time, so its state is cached.

    `file`, `ladder`, `final` and `baselines` are the current season's, and are replaced when the
    next one starts. So read them when you need them, and do not keep them.
    """

    def __init__(
        self,
        store: Store,
        file: CompetitionFile,
        folder: Path,
        note: Callable[[str], None],
        step: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.store, self.written, self._note = store, file, note
        """The file as it is written. `file` has the settings in force for the current season."""
        self._written_baselines = resolve_baselines(store, file, folder, step)
        step("reading the competition from its database")
        self.deadline, self.journal = Deadline(store, file, note), Journal(store)
        registered = [each.follows for each in file.baselines if each.follows]
        self.teams, self.sessions = Teams(store, file.max_teams, registered), Sessions(store)
        self.uploads, self.bouts = Uploads(store, file, self.deadline), Bouts(store)
        self.members, self.credentials = Members(store), Credentials(store)
        self.jobs, self.hand_games = JobQueue(store), HandGames(store)
        self.sign_ins = Throttle(WRONG_SECRETS, WRONG_TRY_MINUTES, "failed sign-ins")
        self._sign_ups = Throttle(WRONG_INVITE_CODES, WRONG_TRY_MINUTES, "wrong invite codes")
        self.cores = cores()
        """The number of cores that can play games, on this machine or on a cluster."""
        self.cluster_lost = False
        """Whether the games are played on a cluster, and none of its workers can play now."""
        self.online: frozenset[str] = frozenset()
        """The names of the teams whose remote bots are online."""
        self.field_changes = 0
        """Rises whenever the bots that are to play change."""
        self.result_changes = 0
        """Rises whenever the standings may have changed."""
        self.lock = threading.RLock()
        """Held while the phase, the season or the field (the bots that play) changes."""
        self.naming = threading.Lock()
        """Held while a team is renamed or bots are entered by name. Take it before `lock`."""
        self._played_field: int | None = None
        self.load_season({})

    def load_season(self, champions: Mapping[int, Program]) -> None:
        """Reads the current season from the database. Hold `lock` if other threads are running.

        `champions` has the past winners' programs that are already built, by season. The phase is
        set last, because the host's threads wait for it to change before they read anything else.
        """
        store = self.store
        setup = found_or_resume(store, self.written, self._note)
        file, baselines = with_chosen_champions(
            store, setup.file, self._written_baselines, champions, self._note
        )
        self.baselines: dict[str, Program] = baselines
        """Each baseline's program, by its name in the file."""
        self.file, self.chosen, self.final_schedule = file, setup.chosen, setup.final_schedule
        self.past_seasons = read_past_seasons(store)
        self.ladder, self.final = setup.ladder, setup.final
        self.deadline.load()
        self.field_changes += 1
        self.result_changes += 1
        with store.reading() as connection:
            row = connection.execute(select(competitions)).one()
        self.paused: bool = row.paused
        self.started: float | None = row.started
        """When the season began. None for season 1."""
        self._frozen: float | None = row.frozen
        self._finished: float | None = row.finished
        if self._finished:  # A kill may have come between finishing and revealing the secrets.
            self._reveal()

    @classmethod
    @contextmanager
    def open(
        cls,
        store: Store,
        file: CompetitionFile,
        folder: Path,
        note: Callable[[str], None],
        step: Callable[[str], None] = lambda _: None,
    ) -> Iterator[Self]:
        """The baselines' paths start from `folder`. `step` is told what a slow start is doing."""
        with store.claim(f"{file.name} ladder"):
            yield cls(store, file, folder, note, step)

    @property
    def season(self) -> int:
        return len(self.past_seasons) + 1

    def past_season_of(self, upload_id: int) -> PastSeason | None:
        """None for an upload of the current season."""
        return next((each for each in self.past_seasons if upload_id <= each.last_upload), None)

    @property
    def closes(self) -> datetime | None:
        """None while the ladder is open with no deadline."""
        return self.deadline.closes

    @property
    def phase(self) -> Phase:
        if self._frozen:
            return Phase.FINISHED if self._finished else Phase.FINAL
        return Phase.CLOSING if self.deadline.passed else Phase.OPEN

    @property
    def frozen(self) -> bool:
        return bool(self._frozen)

    @property
    def final_waits_for(self) -> str:
        """Before the final: "deadline", "extensions", "builds", "organiser", "resume" or ""."""
        if self.phase is Phase.OPEN:
            return "deadline"
        if time.time() < self.deadline.last():
            return "extensions"
        if self.uploads.waiting():
            return "builds"
        return "organiser" if self.file.hold_final else "resume" if self.paused else ""

    @property
    def results_held(self) -> bool:
        """Whether only the staff may see the final's games."""
        return self.file.hold_results and self.phase is Phase.FINAL

    @property
    def final_played(self) -> bool:
        return bool(self._finished) or self._played_field == self.field_changes

    @property
    def takes_sign_ups(self) -> bool:
        return bool(self.file.invite_code) and self.phase is Phase.OPEN

    def takes_uploads_of(self, team: Team) -> bool:
        return not (self.deadline.passed_for(team) or self._frozen or team.disqualified)

    def sign_up(
        self, name: str, invite_code: str, address: str, form: str | None, members: str = ""
    ) -> str:
        """Returns the new team's secret. `members` names a person on each line."""
        if not self.takes_sign_ups:
            raise NotAllowedError("Teams cannot sign up now. Ask the organiser.")
        given, wanted = (
            likeness(code.strip()).encode(errors="replace")
            for code in (invite_code, self.file.invite_code or "")
        )
        self._sign_ups.guess(address, right := hmac.compare_digest(given, wanted))
        if not right:
            raise NotAllowedError("That is not the invite code.")
        return self.teams.sign_up(name, form, partial(name_members, written=members))

    def identify(self, secret: str, address: str) -> Actor:
        """Returns the secret's holder. Only wrong secrets count towards the rate limit."""
        try:
            with self.store.reading() as connection:
                return holder_of(connection, secret)
        except NotAllowedError:
            self.sign_ins.count(address)
            raise

    def choose(self, team: Team, upload: Received, by_staff: bool) -> None:
        with self.lock:
            if [each.id for each in self.uploads.chosen(team)] != [upload.id]:
                self.uploads.choose(team, upload, by_staff)
                self.field_changes += 1

    def pause(self, paused: bool) -> None:
        """No games are played while paused. Uploads are still taken and built."""
        with self.lock:
            if paused != self.paused:
                self._save("Paused the games" if paused else "Resumed the games", paused=paused)
                self.paused = paused

    def can_reinstate(self, team: Team) -> bool:
        return not (self._finished and team.disqualified and team.disqualified < self._finished)

    def disqualify(self, team: Team, disqualified: bool) -> None:
        with self.lock:
            if not (disqualified or self.can_reinstate(team)):
                raise NotAllowedError("The final was played without this team, and is closed.")
            self.teams.set_disqualified(team, disqualified)
            self.apply_disqualifications()
            self.field_changes += 1

    def rename(self, team: Team, name: str) -> None:
        """The team keeps its games on the ladder. Past seasons keep the name that it had then."""
        with self.naming, self._changing_the_field("renamed"):
            self.teams.rename(team, name)
            self.result_changes += 1

    def remove(self, team: Team) -> None:
        with self._changing_the_field("removed"):
            self.teams.remove(team)

    @contextmanager
    def _changing_the_field(self, how: str) -> Iterator[None]:
        with self.lock:
            if self._frozen:
                raise NotAllowedError(f"Once the final has begun, no team can be {how}.")
            yield
            self.field_changes += 1

    def apply_disqualifications(self) -> None:
        """Call this after entering bots, since a team's first entry starts as not disqualified."""
        with self.lock:
            barred = {team.name for team in self.teams.all() if team.disqualified}
            for tournament in self.ladder, self.final:
                entries = self.store.entries(tournament)
                for name in {e.name for e in entries if e.disqualified != (e.name in barred)}:
                    self.store.disqualify(tournament, name, name in barred)
            self.result_changes += 1

    def freeze(self, by_organiser: bool = False) -> bool:
        """Begins the final, unless a team may still upload or an upload is still in the queue."""
        queued = uploads.c.submission_id.is_(None), teams.c.removed.is_(None)
        waiting = select(func.count()).select_from(uploads.join(teams)).where(*queued)
        with self.lock:
            if not self._frozen:
                with self.store.writing() as connection:
                    now = time.time()
                    if now < self.deadline.last_in(connection) or connection.scalar(waiting):
                        return False
                    connection.execute(update(competitions).values(frozen=now))
                    if by_organiser:
                        record(connection, "Started the final")
                self._frozen = now
            return True

    def end_final(self, field_changes: int) -> None:
        """Notes that all the final's games are stored. `field_changes` is the value that the
        counter had when the bots were entered, so a later change of bots means more to play."""
        with self.lock:
            self._played_field = field_changes
            self.result_changes += 1
            if self.final_played and not self.file.hold_results:
                self._finish("")

    def publish(self) -> None:
        with self.lock:
            if not self.final_played:
                raise NotAllowedError("The results can be published once the final is played.")
            if not self._finished:
                self._finish("Published the results")

    def _finish(self, change: str) -> None:
        self._save(change, finished=(now := time.time()))
        self._reveal()
        self._finished = now
        self.result_changes += 1

    def _reveal(self) -> None:
        self.ladder, self.final = map(self.store.reveal, (self.ladder, self.final))

    def _save(self, change: str, **values: object) -> None:
        with self.store.writing() as connection:
            connection.execute(update(competitions).values(values))
            if change:
                record(connection, change)

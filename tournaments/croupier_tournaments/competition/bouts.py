"""Bouts: one upload's games off the ladder, for a trial, a milestone or a challenge."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import NormalDist, fmean
from typing import NamedTuple, Self

from sqlalchemy import ColumnElement, insert, select, update

from croupier.text import printable
from croupier.wire import fault_name
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.jobs import enqueue
from croupier_tournaments.competition.journal import record
from croupier_tournaments.competition.uploads import version_title
from croupier_tournaments.results.intervals import STANDARD_ERRORS, Interval, share_interval
from croupier_tournaments.results.yardstick import NO_VERDICT, yardstick_failure
from croupier_tournaments.store import Stage, Store, Tournament
from croupier_tournaments.store.recorder import Recorder
from croupier_tournaments.store.schema.competition import bouts, teams, uploads
from croupier_tournaments.store.tournaments import new_id

OWN_BOT = "bot"
"""The upload's name at the table. It sorts first, so the upload is bit 0 of a winners' mask."""
_STAGE = Stage("bout", 0, "round-robin")


@dataclass(frozen=True)
class Score:
    """How the upload did, in the deals that its opponents did not spoil by a fault."""

    games: int = 0
    deals: int = 0
    share: float = 0.0
    """The share of the games that the upload won."""
    variance: float = 0.0
    """The variance of that share from deal to deal. A deal's games count as one sample."""
    faults: dict[str, int] = field(default_factory=dict)
    """The number of the upload's faults, by kind."""
    first_fault: str = ""
    """The first fault's message and the bot's output. They can reveal dice that the bot saw."""
    opponent_faults: int = 0
    opponent_version: str = ""
    cut_short: bool = False
    """Whether time ran out before all the deals were played."""
    problem: str = ""
    """Why the upload could not play, or was put out. Then it has won nothing."""
    opponent_failure: str = ""
    """Why there is no verdict, if the opponent failed. Then no game counts."""

    @classmethod
    def of(cls, shares: Sequence[float], seats: int) -> Self:
        """`shares` has the upload's share of the wins in each deal, and must not be empty."""
        mean = fmean(shares)
        return cls(len(shares) * seats, len(shares), mean, fmean([(x - mean) ** 2 for x in shares]))

    @property
    def interval(self) -> Interval:
        return share_interval(self.deals, self.share, self.variance)

    def chance_above(self, mark: float) -> float:
        """The chance that the upload's true share of wins is at least `mark`. A mark at an end of
        the interval has a chance of 97.5% or 2.5%, so the two figures agree."""
        if not self.games:
            return 0.0
        end = self.interval.low if self.share >= mark else self.interval.high
        return 1 - NormalDist(self.share, abs(end - self.share) / STANDARD_ERRORS).cdf(mark)

    def verdict(self, mark: float) -> str:
        """Compares the share with `mark`: "stronger", "weaker", "cannot tell" or "no verdict"."""
        if self.opponent_failure:
            return NO_VERDICT
        low, high = self.interval
        return "stronger" if low > mark else "weaker" if high < mark else "cannot tell"


class Rival(NamedTuple):
    """An opponent in a challenge."""

    name: str
    """The rival's public name when the challenge was made."""
    upload_id: int | None = None
    """None for a baseline or a house bot."""


class Bout(NamedTuple):
    id: int
    upload_id: int
    milestone: str | None
    """The milestone's key, or None for a trial or a challenge."""
    baseline: str | None
    opponent_id: int | None
    """The id of the opposing upload, if the opponent is not a baseline."""
    deals: int
    tournament_id: int | None
    """The private tournament that stores the bout's games. None until play begins, and for bouts
    that an earlier release played."""
    time: float | None
    """When the challenge was made. None for a trial or a milestone."""
    team_id: int
    rivals: list[Rival]
    """Empty unless the bout is a challenge. A challenge has no `baseline` or `opponent_id`."""
    upload_title: str
    opponent_title: str
    """Empty if the opponent is a baseline."""
    score: Score | None

    @property
    def milestone_name(self) -> str:
        """The name that the milestone's key starts with, or "" for a trial."""
        return str(json.loads(self.milestone)[0]) if self.milestone else ""

    @property
    def opponent(self) -> str:
        if self.rivals:
            return " or ".join(dict.fromkeys(f'"{rival.name}"' for rival in self.rivals))
        return f'the baseline "{self.baseline}"' if self.baseline else "the playing version"


_RIVAL = uploads.alias()
_BOUTS = (
    select(*(bouts.c[name] for name in Bout._fields[:-5]), teams.c.id, bouts.c.rivals)
    .add_columns(uploads.c.number, uploads.c.label, _RIVAL.c.number, _RIVAL.c.label, bouts.c.score)
    .select_from(bouts.join(uploads, bouts.c.upload_id == uploads.c.id).join(teams))
    .outerjoin(_RIVAL, bouts.c.opponent_id == _RIVAL.c.id)
    .where(teams.c.removed.is_(None))
    .order_by(bouts.c.id)
)


class Bouts:
    """Thread-safe. No method returns the bouts of a team that has been removed."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, id: int) -> Bout | None:
        return next(iter(self._read(bouts.c.id == id)), None)

    def of(self, team: Team) -> list[Bout]:
        """The team's trial and milestone bouts, without its challenges."""
        return self._read(uploads.c.team_id == team.id, bouts.c.rivals.is_(None))

    def challenges_of(self, team: Team, most: int | None = None) -> list[Bout]:
        """The team's latest challenges, oldest first."""
        its = select(bouts.c.id).join(uploads, bouts.c.upload_id == uploads.c.id)
        its = its.where(uploads.c.team_id == team.id, bouts.c.rivals.is_not(None))
        latest = its.order_by(bouts.c.id.desc()).limit(most).correlate(None)
        return self._read(bouts.c.id.in_(latest))

    def of_milestone(self, key: str) -> list[Bout]:
        return self._read(bouts.c.milestone == key)

    def unplayed(self) -> list[Bout]:
        return self._read(bouts.c.score.is_(None))

    def add(self, key: str, deals: int, pairs: Iterable[tuple[int, str]]) -> None:
        """Queues a milestone's bouts: one for each pair of an upload and a baseline."""
        with self._store.writing() as connection:
            for upload_id, name in pairs:
                row = {"milestone": key, "deals": deals, "upload_id": upload_id, "baseline": name}
                enqueue(connection, "milestone", new_id(connection.execute(insert(bouts), row)))

    def recorder(
        self, bout: Bout, terms: Terms, seed: int | None, programs: Mapping[str, Program]
    ) -> Recorder:
        """Goes on with the bout's stored games, unless the rules, the clock or a bot's version
        has changed since. Then the bout starts again, in a new edition of its tournament."""
        store, versions = self._store, {name: each.version for name, each in programs.items()}
        if bout.tournament_id:
            old = store.tournament_by_id(bout.tournament_id)
            entered = {entry.name: entry.version for entry in store.entries(old)}
            if (old.rules, old.clock, entered) == (terms.rules, terms.clock, versions):
                return Recorder(store, old, _STAGE)
        new = Recorder.begin(store, f"bout {bout.id}", terms, seed, versions, _STAGE, private=True)
        self._change(bout, tournament_id=new.tournament.id)
        return new

    def score(self, bout: Bout, tournament: Tournament) -> Score:
        """Works out the score from all the games that are stored for the bout."""
        shares: defaultdict[int, float] = defaultdict(float)
        own, others, first, spoiled = Counter[str](), Counter[str](), "", set()
        store, seats = self._store, tournament.rules.seats
        for game in (game for match in store.matches(tournament) for game in store.games_of(match)):
            shares[game.row.number] += (game.row.won & 1) / max(1, game.row.won.bit_count()) / seats
            for fault in (played := game.record).faults if game.row.faulted else ():
                if played.seats[fault.seat] == OWN_BOT:
                    own[fault_name(fault.kind)] += 1
                    first = first or printable(f"{fault.message}\n{fault.log_tail}").strip()
                else:
                    others[fault_name(fault.kind)] += 1
                    spoiled.add(game.row.number)
        out = {entry.name: entry.out for entry in store.entries(tournament) if entry.out}
        if OWN_BOT in out:
            score = Score(problem=f"It was put out: it {out[OWN_BOT]}.")
        elif out:
            score = Score(opponent_failure=f"{bout.opponent} was put out: it {min(out.values())}")
        elif failure := yardstick_failure(bout.opponent, len(spoiled), len(shares), others):
            score = Score(opponent_failure=failure)
        else:
            score = Score.of([shares[number] for number in sorted(shares.keys() - spoiled)], seats)
            score = replace(score, cut_short=len(shares) < bout.deals)
        return replace(score, faults=dict(own), first_fault=first, opponent_faults=others.total())

    def settle(self, bout: Bout, score: Score) -> None:
        self._change(bout, score=asdict(score))

    def reopen(self, settled: Sequence[Bout], why: str) -> None:
        """Queues a milestone's bouts to be played anew, and says why in the audit trail."""
        with self._store.writing() as connection:
            for bout in settled:
                change = update(bouts).filter_by(id=bout.id)
                connection.execute(change.values(score=None, tournament_id=None))
                enqueue(connection, "milestone", bout.id)
            record(connection, why)

    def _change(self, bout: Bout, **values: object) -> None:
        with self._store.writing() as connection:
            connection.execute(update(bouts).filter_by(id=bout.id).values(values))

    def _read(self, *conditions: ColumnElement[bool]) -> list[Bout]:
        query = _BOUTS.where(*conditions)
        found = []
        with self._store.reading() as connection:
            for *row, number, label, rival_number, rival_label, score in connection.execute(query):
                opponent = version_title(rival_number, rival_label) if rival_number else ""
                more = version_title(number, label), opponent, score and Score(**score)
                rivals = list(map(Rival._make, row.pop() or ()))
                found.append(Bout._make((*row, rivals, *more)))
        return found

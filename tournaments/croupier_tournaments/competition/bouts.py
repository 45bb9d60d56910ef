"""Bouts: one upload against one opponent, off the ladder, for a trial or a milestone."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from statistics import NormalDist, fmean
from typing import NamedTuple, Self

from sqlalchemy import ColumnElement, insert, select, update

from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.journal import record
from croupier_tournaments.results.intervals import STANDARD_ERRORS, Interval, share_interval
from croupier_tournaments.results.yardstick import NO_VERDICT
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import bouts, teams, uploads


@dataclass(frozen=True)
class Score:
    """How the upload did, in the deals that its opponents did not spoil by a fault."""

    games: int = 0
    deals: int = 0
    share: float = 0.0
    """Of the games, those that it won."""
    variance: float = 0.0
    """Of its share of a deal. A deal's games have the same dice, so they are one sample."""
    faults: dict[str, int] = field(default_factory=dict)
    """By kind."""
    first_fault: str = ""
    opponent_faults: int = 0
    opponent_version: str = ""
    cut_short: bool = False
    """Whether time ran out before all the deals were played."""
    problem: str = ""
    """Why the upload could not play."""
    opponent_failure: str = ""
    """Why there is no verdict, if the opponent failed. Then no game counts."""

    @classmethod
    def of(cls, shares: Sequence[float], seats: int) -> Self:
        """From its share of each of one or more deals."""
        mean = fmean(shares)
        return cls(len(shares) * seats, len(shares), mean, fmean([(x - mean) ** 2 for x in shares]))

    @property
    def interval(self) -> Interval:
        return share_interval(self.deals, self.share, self.variance)

    def chance_above(self, mark: float) -> float:
        """That endless games would give it at least that share. A mark at an end of the interval
        has a chance of 97.5% or 2.5%, so the two figures agree."""
        if not self.games:
            return 0.0
        end = self.interval.low if self.share >= mark else self.interval.high
        return 1 - NormalDist(self.share, abs(end - self.share) / STANDARD_ERRORS).cdf(mark)

    def verdict(self, mark: float) -> str:
        """Against a share of wins: "stronger", "weaker", "cannot tell" or "no verdict"."""
        if self.opponent_failure:
            return NO_VERDICT
        low, high = self.interval
        return "stronger" if low > mark else "weaker" if high < mark else "cannot tell"


class Bout(NamedTuple):
    id: int
    upload_id: int
    milestone: str | None
    """Its key. None for a trial."""
    baseline: str | None
    opponent_id: int | None
    """An upload, where there is no baseline."""
    deals: int
    team_id: int
    score: Score | None


class Bouts:
    """Any thread may use it. A trial's bout is stored with its upload."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, team: Team) -> list[Bout]:
        return self._read(uploads.c.team_id == team.id)

    def of_milestone(self, key: str) -> list[Bout]:
        return self._read(bouts.c.milestone == key)

    def waiting(self) -> list[Bout]:
        """Those whose upload is built. Trials come first, since someone is watching."""
        found = self._read(bouts.c.score.is_(None), uploads.c.submission_id.is_not(None))
        return sorted(found, key=lambda bout: bout.milestone is not None)

    def add(self, key: str, deals: int, pairs: Iterable[tuple[int, str]]) -> None:
        """A milestone's: one for each pair of an upload and a baseline."""
        common = {"milestone": key, "deals": deals}
        if rows := [common | {"upload_id": id, "baseline": name} for id, name in pairs]:
            with self._store.writing() as connection:
                connection.execute(insert(bouts), rows)

    def settle(self, bout: Bout, score: Score) -> None:
        with self._store.writing() as connection:
            its = bouts.c.id == bout.id
            connection.execute(update(bouts).where(its).values(score=asdict(score)))

    def reopen(self, settled: Sequence[Bout], why: str) -> None:
        """Queues them to be played again, and says why in the audit trail."""
        with self._store.writing() as connection:
            theirs = bouts.c.id.in_([bout.id for bout in settled])
            connection.execute(update(bouts).where(theirs).values(score=None))
            record(connection, why)

    def _read(self, *conditions: ColumnElement[bool]) -> list[Bout]:
        own = [bouts.c[name] for name in Bout._fields[:-2]]
        joined = bouts.join(uploads, bouts.c.upload_id == uploads.c.id).join(teams)
        query = select(*own, teams.c.id, bouts.c.score).select_from(joined)
        query = query.where(teams.c.removed.is_(None), *conditions).order_by(bouts.c.id)
        with self._store.reading() as connection:
            rows = connection.execute(query)
            return [Bout._make((*row, score and Score(**score))) for *row, score in rows]

"""Bouts: one upload against one opponent, off the ladder, for a trial or a milestone."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple, Self

from sqlalchemy import ColumnElement, insert, select, update

from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import bouts, teams, uploads

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Score:
    """How the upload did."""

    games: int = 0
    share: float = 0.0
    """Of the games, those that it won."""
    error: float = 0.0
    """The standard error of `share`."""
    faults: dict[str, int] = field(default_factory=dict)
    """By kind."""
    first_fault: str = ""
    opponent_faults: int = 0
    problem: str = ""
    """Why there are no games."""

    @classmethod
    def of(cls, shares: list[float], seats: int) -> Self:
        """From its share of each deal. A deal's games have the same dice, so they are one sample.
        The error counts two more deals won and two lost, so that a short sweep is not certain."""
        padded = [*shares, 0, 0, 1, 1]
        error = NormalDist.from_samples(padded).stdev / sqrt(len(padded))
        return cls(len(shares) * seats, sum(shares) / len(shares), error)

    @property
    def low(self) -> float:
        return max(0.0, self.share - _Z * self.error)

    @property
    def high(self) -> float:
        return min(1.0, self.share + _Z * self.error)

    def chance_above(self, mark: float) -> float:
        """That endless games would give it at least that share."""
        return 1 - NormalDist(self.share, self.error).cdf(mark) if self.games else 0.0

    def verdict(self, seats: int) -> str:
        even = 1 / seats
        return "stronger" if self.low > even else "weaker" if self.high < even else "undecided"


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

    def _read(self, *conditions: ColumnElement[bool]) -> list[Bout]:
        own = [bouts.c[name] for name in Bout._fields[:-2]]
        joined = bouts.join(uploads, bouts.c.upload_id == uploads.c.id).join(teams)
        query = select(*own, teams.c.id, bouts.c.score).select_from(joined)
        query = query.where(teams.c.removed.is_(None), *conditions).order_by(bouts.c.id)
        with self._store.reading() as connection:
            rows = connection.execute(query)
            return [Bout._make((*row, score and Score(**score))) for *row, score in rows]

"""Takes a stage through the real schedule and standings, with drawn results."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from croupier import Rules
from croupier.clock import Clock
from croupier_solver.evaluator import VERSION
from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.results.adjusted import Adjusted
from croupier_tournaments.results.ranks import TOLERANCE, place_misses
from croupier_tournaments.results.ratings import ELO, Fit
from croupier_tournaments.results.standings import Standing, standings
from croupier_tournaments.schedule.balanced import balanced
from croupier_tournaments.schedule.formats import stage_tables
from croupier_tournaments.store import Entry, Stage, Tournament
from croupier_tournaments.store.matches import Sums
from croupier_tournaments.sums.luck import ONE_WIN, Luck, merged
from croupier_tournaments.sums.tally import SUMS, WHOLE_WIN

Source = Callable[[np.ndarray], np.ndarray]
"""From each deal's bots to the games that they won in it, both as `[deal, position]`."""


_plan = cache(lambda *terms: list(balanced(*terms)))


def planned_once(names: Sequence[str], seats: int, each: int, key: bytes, planned=()) -> list:
    """Stands in for `balanced`, whose tables do not depend on results and are slow to plan."""
    return _plan(tuple(names), seats, each, key, tuple(planned))


class DrawnStage:
    """Stands in for the play loop and the store. A table's wins are summed as adjusted wins are,
    since those may be any numbers. Whole wins give the same ratings either way."""

    def __init__(self, bots: int, seats: int, source: Source) -> None:
        self.names = [f"{bot:03}" for bot in range(bots)]
        self._seats, self._source = seats, source
        self._sums: dict[tuple[int, ...], Luck] = {}
        self.played: dict[tuple[str, ...], tuple[range]] = {}

    def play(self, schedule: Schedule, key: bytes = b"key") -> list[Standing]:
        """Returns the standings, best first."""
        tables, self._format = (
            stage_tables(schedule, self.names, self._seats, key, []),
            schedule.format,
        )
        while True:
            if demands := list(tables.demands(self.played)):
                self.add(demands)
            if not tables.next_heat(self):
                break
        terms = Rules(seats=self._seats), Clock(), None, b"", "", False, 1, 0.0
        return standings(self, Tournament(0, "drawn", 1, *terms, True, "adjusted")).rows

    def add(self, demands: Sequence[tuple[Sequence[str], range]]) -> None:
        tables = [tuple(map(int, table)) for table, _ in demands]
        deals = np.array([len(numbers) for _, numbers in demands])
        wins = self._source(np.repeat(tables, deals, axis=0)) * float(ONE_WIN)
        starts = deals.cumsum() - deals
        totals = np.add.reduceat(wins, starts).tolist()
        products = np.add.reduceat(
            (wins[:, :, None] * wins[:, None]).reshape(len(wins), -1), starts
        )
        for table, *sums in zip(tables, deals.tolist(), totals, products.tolist(), strict=True):
            self._sums[table] = merged(self._sums.get(table), Luck(VERSION, *sums))
        self.played |= {table: (range(numbers.stop),) for table, numbers in demands}

    def fit(self, names: Sequence[str]) -> Fit:
        tables = np.array(list(self._sums), np.int64).reshape(-1, self._seats)
        return Adjusted(len(names), tables, list(self._sums.values())).fit()

    def sums(self, tournament: Tournament) -> Sums:
        entries = [Entry(int(name), name, "", True, False, "", "") for name in self.names]
        matches, zeros = [], dict.fromkeys(SUMS, (0,) * self._seats)
        for table, luck in self._sums.items():
            wins = [each * WHOLE_WIN / ONE_WIN for each in luck.wins]
            scores = json.dumps(zeros | {"wins": wins, "luck": luck._asdict()})
            outcomes = "0 " * self._seats + str(luck.deals)
            matches.append(("main", " ".join(map(str, table)), luck.deals, scores, outcomes))
        return Sums(entries, [Stage("main", 0, self._format)], matches)


def by_rating(truth: np.ndarray, rng: np.random.Generator) -> Source:
    """Independent games, each won with the chances that the true ratings give."""

    def source(tables: np.ndarray) -> np.ndarray:
        odds = np.exp(truth / ELO)[tables]
        return rng.multinomial(tables.shape[1], odds / odds.sum(1, keepdims=True))

    return source


def podium_is_right(rows: Sequence[Standing], truth: np.ndarray) -> bool:
    return bool((place_misses(truth[None], [int(row.name) for row in rows[:3]]) <= TOLERANCE).all())


class Outcome(NamedTuple):
    """How one simulated tournament's standings compare with the truth."""

    games: int
    podium: bool
    rank_error: float
    ratings_held: float
    """The share of the bots whose true rating is in their 95% interval."""
    podium_ratings_held: float
    """The same, of the three that are placed first, which choosing by results affects most."""
    ranks_held: float
    chances: list[tuple[float, bool]]
    """Each bot's `chance_first`, and whether it truly is the best."""


def simulate(schedule: Schedule, bots: int, seats: int, seed: int) -> Outcome:
    """The bots fall short of a perfect one by a gamma(2, 70) number of Elo."""
    rng = np.random.default_rng(seed)
    truth = -rng.gamma(2, 70, bots)
    truth += 1500 - truth.mean()
    rows = DrawnStage(bots, seats, by_rating(truth, rng)).play(schedule)
    ratings = truth[[int(row.name) for row in rows]]
    ranks = 1 + (ratings[:, None] < truth).sum(1)
    held = [
        row.rating_low <= each <= row.rating_high for row, each in zip(rows, ratings, strict=True)
    ]
    pairs = list(zip(rows, ranks.tolist(), strict=True))
    return Outcome(
        sum(row.games for row in rows) // seats,
        podium_is_right(rows, truth),
        np.mean([abs(row.rank - rank) for row, rank in pairs]),
        np.mean(held),
        np.mean(held[:3]),
        np.mean([row.best_rank <= rank <= row.worst_rank for row, rank in pairs]),
        [(row.chance_first, rank == 1) for row, rank in pairs],
    )

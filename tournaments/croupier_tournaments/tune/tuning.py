"""Tunes a bot: searches for values on shared deals, then tests the winner on fresh deals."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import fsum
from statistics import fmean
from typing import Any

from croupier.dice import new_secret
from croupier.errors import InputError, option
from croupier.v1.match_pb2 import GameRecord
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.bots.version import with_params
from croupier_tournaments.compare.adjusting import Adjuster
from croupier_tournaments.compare.comparison import Comparison, require_start
from croupier_tournaments.compare.faults import FaultCount
from croupier_tournaments.compare.pairing import CANDIDATE, NEW, OLD, Side, against
from croupier_tournaments.compare.result import ComparisonResult
from croupier_tournaments.compare.verdict import FixedTest
from croupier_tournaments.config.tournament import FIRST_STAGE
from croupier_tournaments.results.yardstick import NO_VERDICT
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.orders import bot_of
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.sums.part import GameRow, unpack
from croupier_tournaments.tournament.observer import Observer
from croupier_tournaments.tune.checkpoint import Checkpoint
from croupier_tournaments.tune.search import Budget, Values, search
from croupier_tournaments.tune.space import Range

FEWEST_GAMES = 200  # for each seat
_TEST_SHARE = 4  # The final test gets a quarter of the games.


@dataclass(frozen=True)
class Tuned:
    best: Values
    start: Values
    """The starting values, without the parameters for which bot.toml has no value."""
    games: int
    seed: int
    test: ComparisonResult

    def to_json(self) -> dict[str, Any]:
        keys = "verdict", "reason", "elo", "elo_low", "elo_high"
        found = {key: getattr(self.test, key) for key in keys}
        return vars(self) | found | {"test": self.test.to_json()}


class _YardstickError(Exception):
    """An opponent, or the bot with its starting values, faults too often to measure against."""


class Tuning:
    """With no `field`, the opponent is the bot itself with its starting values."""

    def __init__(
        self,
        bot: Program,
        space: Mapping[str, Range],
        field: Sequence[Program],
        terms: Terms,
        games: int,
        seed: int | None,
        luck: bool = True,
    ) -> None:
        seats = terms.rules.seats
        if games < FEWEST_GAMES * seats:
            raise InputError(f"{option('games')} must be {FEWEST_GAMES * seats} or more")
        self._bot, self._space, self._field, self._terms = bot, space, field, terms
        versions = [each.version for each in (bot, *field)]
        self._checkpoint = Checkpoint(repr((versions, space, terms, games, luck)), seed)
        self._pairing = against(bot, field or [bot], seats, self._checkpoint.seed)
        self._test_games = games // _TEST_SHARE
        self._budget = Budget.of((games - self._test_games) // seats, len(space))
        self._games, self._luck = 0, luck
        self._faults, self._deals = FaultCount(), 0
        # The ids of the deals in which an opponent, or the bot with its starting values, faulted.
        # An id is repeated for each measurement that the deal spoiled.
        self._spoiled: list[str] = []

    def run(self, pool: Pool, observer: Observer) -> Tuned:
        bot, seed = self._bot, self._checkpoint.seed
        if len(self._checkpoint):
            observer.note(
                f"Going on after the {len(self._checkpoint)} measurements of an earlier run."
            )
        start = {k: v for k, v in json.loads(bot.params).items() if k in self._space}
        loop = PlayLoop(pool, self._terms, new_secret(seed), seed, note=observer.note)
        require_start(loop, self._pairing.sides[0])
        total = self._budget.deals * self._terms.rules.seats
        adjuster = Adjuster(loop, self._checkpoint.adjusted if self._luck else False)

        def score(values: Values, deals: range) -> float:
            observer.progress("search", self._games, total)
            self._games += len(deals) * self._terms.rules.seats
            question = json.dumps([values, deals.start, deals.stop])
            measure = partial(self._measure, loop, adjuster, values, deals)
            return self._checkpoint.score(question, measure)

        try:
            best = search(self._space, start, self._budget, score, seed)
        except _YardstickError as error:
            loop.finish()
            return Tuned(start, start, self._games, seed, self._no_verdict(str(error)))
        observer.progress("search", self._games, self._games)
        loop.finish()
        test = self._test(pool, observer, best)
        self._checkpoint.delete()
        return Tuned(best, start, self._games + test.games, seed, test)

    def _measure(self, loop: PlayLoop, adjuster: Adjuster, values: Values, deals: range) -> float:
        candidate = replace(with_params(self._bot, values), name=CANDIDATE)
        programs = self._pairing.sides[0].programs | {CANDIDATE: candidate}
        demands = self._pairing.demands(deals.stop, deals.start)
        reports = loop.demand(programs, FIRST_STAGE, demands).play()
        parts = [part for report in reports for part in report.parts]
        games = [GameRow._make(game) for part in parts for game in part.games]
        role = OLD if candidate.params == self._bot.params else NEW
        self._watch_yardstick(Side("", programs, {CANDIDATE: role}), games, loop)
        if bot_of(candidate) in loop.out:
            return 0.0
        won, money = map(fmean, zip(*(_shares(unpack(game.record)) for game in games), strict=True))
        adjuster.watch(games)  # before scoring, so that all measurements are scored alike
        self._checkpoint.adjusted = adjuster.on
        if adjuster.on:
            wins = (adjuster.wins(part, n, CANDIDATE) for part in parts for n in part.numbers)
            won = fsum(wins) / len(games)
        return won + money

    def _watch_yardstick(self, side: Side, games: list[GameRow], loop: PlayLoop) -> None:
        """Raises _YardstickError once it is clear that the final test could give no verdict."""
        self._deals += len(games) // self._terms.rules.seats
        self._spoiled += {game.deal for game in games if self._faults.add(side, [game])}
        self._faults.add_out(side, loop.out)
        # Every proposal plays the same deals, so one rare fault may come again and again.
        spoiled = len(self._spoiled) if len(set(self._spoiled)) > 1 else 0
        if failure := self._faults.failure(spoiled, self._deals):
            raise _YardstickError(failure)

    def _no_verdict(self, reason: str) -> ComparisonResult:
        """A result with no games, in place of the final test."""
        result = self._comparison(self._bot).result()
        return replace(result, verdict=NO_VERDICT, reason=reason, faults=self._faults.to_json())

    def _comparison(self, new: Program) -> Comparison:
        seed = ~self._checkpoint.seed  # The final test must not reuse the search's dice.
        return Comparison(new, self._bot, self._field, self._terms, FixedTest(), seed, self._luck)

    def _test(self, pool: Pool, observer: Observer, best: Values) -> ComparisonResult:
        """The test has a fixed length, since stopping at a good moment would overstate the gain."""
        comparison = self._comparison(new := with_params(self._bot, best))
        deals = self._test_games // comparison.games_a_deal
        total = deals * comparison.games_a_deal

        def progress() -> None:
            observer.progress("test", comparison.games, total)

        comparison.play(pool, deals, None, progress, observer.note)
        result = comparison.result()
        if json.loads(new.params) == json.loads(self._bot.params) and not result.reason:
            # The starting values won the search, and a bot is exactly as strong as itself.
            return replace(result, verdict="not stronger", elo=0.0, elo_low=0.0, elo_high=0.0)
        return result


def _shares(record: GameRecord) -> tuple[float, float]:
    """The candidate's shares of the win and of the money. Money ranks candidates that never win."""
    seat = list(record.seats).index(CANDIDATE)
    won = (seat in record.winners) / max(1, len(record.winners))
    return won, record.money[seat] / max(1, sum(record.money))

"""Plays the deals of a comparison, and scores them in a fixed order."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from croupier.dice import new_secret
from croupier.errors import BotStartError
from croupier.wire import rules_to_json
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.check.advice import explained
from croupier_tournaments.compare.adjusting import Adjuster
from croupier_tournaments.compare.faults import FaultCount
from croupier_tournaments.compare.pairing import NEW, OLD, Side, pair
from croupier_tournaments.compare.result import ComparisonResult
from croupier_tournaments.compare.verdict import FEWEST_DEALS, UNKNOWN, Test
from croupier_tournaments.config.tournament import FIRST_STAGE
from croupier_tournaments.results.yardstick import NO_VERDICT
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.orders import Lineup, Report
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.sums.part import GameRow, Part
from croupier_tournaments.sums.tally import WHOLE_WIN

if TYPE_CHECKING:  # SQLAlchemy is slow to load, and only kept games need it
    from croupier_tournaments.compare.keeping import KeptGames
    from croupier_tournaments.store import Store


class Comparison:
    """Deals count in a fixed order, so with a seed the result does not depend on the workers.

    The attributes hold the result so far, also if `play` is interrupted.
    """

    def __init__(
        self,
        new: Program,
        old: Program,
        field: Sequence[Program],
        terms: Terms,
        test: Test,
        seed: int | None = None,
        luck: bool = True,
    ) -> None:
        """`luck` allows luck adjustment, which is then used only if it saves time."""
        self.bots, self.terms, self.test = {NEW: new, OLD: old}, terms, test
        self.seed = secrets.randbits(63) if seed is None else seed
        self.pairing = pair(new, old, field, terms.rules.seats, self.seed)
        self.deals = {"won": 0, "tied": 0, "lost": 0}
        self.spoiled = 0
        """Counts the deals in which the old bot or the field faulted. The test leaves them out."""
        self.faults = FaultCount()
        self.kept: list[str] = []
        """The tournaments that hold the games."""
        self._wins: Counter[str] = Counter()
        self._luck, self._adjusted = luck, False

    @property
    def games_a_deal(self) -> int:
        return self.terms.rules.seats * len(self.pairing.sides)

    @property
    def played(self) -> int:
        """The number of deals so far, including the spoiled deals."""
        return len(self.test.scores) + self.spoiled

    @property
    def games(self) -> int:
        return self.played * self.games_a_deal

    @property
    def failure(self) -> str:
        """Why there can be no verdict, if the old bot or the field has faulted too often."""
        return self.faults.failure(self.spoiled, self.played)

    @property
    def settled(self) -> bool:
        """Whether play can stop."""
        return self.test.settled or (self.played >= FEWEST_DEALS and bool(self.failure))

    def play(
        self,
        pool: Pool,
        max_deals: int,
        store: "Store | None" = None,
        progress: Callable[[], None] = lambda: None,
        warn: Callable[[str], None] = lambda message: None,
    ) -> None:
        """Plays until the comparison is settled, or a bot is out."""
        pairing, sides, demanded = self.pairing, self.pairing.sides, 0
        loop = PlayLoop(pool, self.terms, new_secret(self.seed), self.seed, note=warn)
        for side in sides:
            require_start(loop, side)
        adjuster, finished = Adjuster(loop, None if self._luck else False), _Finished()
        # The new bot's tournament is made last, so that commands default to it as the latest.
        kept = [self._kept_games(store, side) for side in sides[::-1]][::-1] if store else []
        self.kept = [each.name for each in kept]
        try:
            for report in chain([Report()], loop.play()):
                finished.add(report.parts)
                while self.played < max_deals and not self.settled:
                    table, number = pairing.place(self.played)
                    if not (deals := finished.take([s.lineup(table) for s in sides], number)):
                        break
                    self._score(table, deals, adjuster)
                    for keeper, deal in zip(kept, deals, strict=False):
                        keeper.add(table, deal.games)
                for keeper in kept:
                    keeper.save(report.logs)
                progress()
                if self.settled or self.played == max_deals:
                    break
                # This limits how far a quick side or table runs ahead of the scored deals.
                ahead = min(max_deals, 4 * (self.played + FEWEST_DEALS))
                for side in () if loop.out else sides:
                    loop.demand(side.programs, FIRST_STAGE, pairing.demands(ahead, demanded))
                demanded = ahead
                if loop.out:
                    loop.backlog.waiting.clear()
        finally:
            if not (self.test.settled or self.played == max_deals):
                for side in sides:
                    self.faults.add_out(side, loop.out)
            for keeper in kept:
                keeper.finish(loop.out if self.faults.out else {})
            loop.finish()

    def _score(self, table: Table, deals: Sequence["_PlayedDeal"], adjuster: Adjuster) -> None:
        """Scores one deal. `deals` holds one playing of it for each side, in the sides' order."""
        sides = list(zip(self.pairing.sides, deals, strict=True))
        real: Counter[str] = Counter()
        for side, (_, games) in sides:
            for name, role in side.roles.items():
                bit = 1 << table.index(name)
                real[role] += sum(WHOLE_WIN // g.won.bit_count() for g in games if g.won & bit)
        self._wins.update(real)
        lead = self.pairing.lead({role: real[role] / WHOLE_WIN for role in (NEW, OLD)})
        self.deals["won" if lead > 0 else "lost" if lead else "tied"] += 1
        if sum(self.faults.add(side, deal.games) for side, deal in sides):
            self.spoiled += 1
            return
        if adjuster.on:
            adjusted = {
                role: adjuster.wins(deal.part, deal.games[0].number, name)
                for side, deal in sides
                for name, role in side.roles.items()
            }
            self._adjusted, lead = True, self.pairing.lead(adjusted)
        else:
            adjuster.watch(game for deal in deals for game in deal.games)
        self.test.scores.append(0.5 + lead / (2 * len(table)))

    def result(self) -> ComparisonResult:
        test, seats = self.test, self.terms.rules.seats
        failure, deals = self.failure, self.played
        elo, low, high = UNKNOWN if failure else test.difference
        games = {NEW: deals * seats, OLD: deals * seats * self.pairing.copies_of_old}
        shares = {role: self._wins[role] / WHOLE_WIN / max(1, games[role]) for role in games}
        new, old = (
            {"name": bot.name, "version": bot.version, "win_share": shares[role]}
            for role, bot in self.bots.items()
        )
        out = self.faults.out
        new_is_out = NEW in out and f"the new bot is out: it {out[NEW]}"
        return ComparisonResult(
            verdict=NO_VERDICT if failure else "not stronger" if new_is_out else test.verdict,
            elo=elo,
            elo_low=low,
            elo_high=high,
            new=new,
            old=old,
            field=self.pairing.field,
            games=self.games,
            deals=deals,
            deals_won=self.deals["won"],
            deals_tied=self.deals["tied"],
            deals_lost=self.deals["lost"],
            faults=self.faults.to_json(),
            test=test.to_json(),
            **rules_to_json(self.terms.rules),
            seed=self.seed,
            tournaments=self.kept,
            luck=self._adjusted,
            deals_spoiled=self.spoiled,
            reason=failure or new_is_out or "",
        )

    def _kept_games(self, store: "Store", side: Side) -> "KeptGames":
        from croupier_tournaments.compare.keeping import KeptGames

        return KeptGames(store, side, self.terms, self.seed)


class _PlayedDeal(NamedTuple):
    part: Part
    games: list[GameRow]


class _Finished:
    """Holds finished deals until all the deals before them have been scored."""

    def __init__(self) -> None:
        self._deals: dict[tuple[Lineup, int], _PlayedDeal] = {}

    def add(self, parts: Iterable[Part]) -> None:
        for part in parts:
            for game in map(GameRow._make, part.games):
                self._deals.setdefault(
                    (part.lineup, game.number), _PlayedDeal(part, [])
                ).games.append(game)

    def take(self, lineups: Sequence[Lineup], number: int) -> list[_PlayedDeal]:
        """Removes and returns deal `number` of each lineup, or [] until all have played it."""
        keys = [(lineup, number) for lineup in lineups]
        return list(map(self._deals.pop, keys)) if self._deals.keys() >= set(keys) else []


def require_start(loop: PlayLoop, side: Side) -> None:
    """Raises BotStartError if a bot cannot start, since forfeits say nothing of strength."""
    report = loop.start(bot for bot in side.programs.values() if bot.folder or bot.image)
    for (name, _), reason in report.no_starts.items():
        who = f"the {side.roles[name]} bot" if name in side.roles else f'"{name}"'
        raise BotStartError(explained(f"{who} {reason}", program=side.programs[name]))

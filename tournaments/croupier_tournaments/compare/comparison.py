"""Runs a comparison."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from croupier.dice import new_secret
from croupier.errors import BotStartError
from croupier.record import game_id
from croupier.wire import fault_name, rules_to_json
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.check.advice import explained
from croupier_tournaments.compare.adjusting import Adjuster
from croupier_tournaments.compare.pairing import NEW, OLD, Side, pair
from croupier_tournaments.compare.result import ComparisonResult
from croupier_tournaments.compare.verdict import FEWEST_DEALS, UNKNOWN, Test
from croupier_tournaments.config.tournament import FIRST_STAGE
from croupier_tournaments.results.yardstick import NO_VERDICT, yardstick_failure
from croupier_tournaments.runner.dispatch import Dispatcher
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.runner.task import Report
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.sums.part import GameRow, Part, unpack
from croupier_tournaments.sums.tally import WHOLE_WIN

if TYPE_CHECKING:  # SQLAlchemy is slow to load, and only kept games need it
    from croupier_tournaments.compare.keeping import KeptGames
    from croupier_tournaments.store import Store


@dataclass
class Faults:
    """One bot's faults of one kind, with the first as an example."""

    bot: str
    kind: str
    game: str
    message: str
    count: int = 0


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
        """`luck` allows the luck to be taken out, which is done if it saves time."""
        self.bots, self.terms, self.test = {NEW: new, OLD: old}, terms, test
        self.seed = secrets.randbits(63) if seed is None else seed
        self.pairing = pair(new, old, field, terms.rules.seats, self.seed)
        self.deals = {"won": 0, "tied": 0, "lost": 0}
        self.spoiled = 0
        """The deals in which the old bot or the field faulted. The test does not get them."""
        self.faults: dict[tuple[str, str], Faults] = {}
        self.kept: list[str] = []
        """The tournaments that hold the games."""
        self._wins = {NEW: 0, OLD: 0}
        self._luck, self._adjusted = luck, False

    @property
    def games_a_deal(self) -> int:
        return self.terms.rules.seats * len(self.pairing.sides)

    @property
    def played(self) -> int:
        """The number of deals."""
        return len(self.test.scores) + self.spoiled

    @property
    def games(self) -> int:
        return self.played * self.games_a_deal

    @property
    def failure(self) -> str:
        """Why there can be no verdict, if the yardstick has failed."""
        faults = [each for each in self.faults.values() if each.bot != NEW]
        who = {"the old bot" if each.bot == OLD else each.bot for each in faults}
        kinds = (each.kind for each in faults)
        return yardstick_failure(" and ".join(sorted(who)), self.spoiled, self.played, kinds)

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
        """Until it is settled. Games are still in play then, so the caller closes the pool."""
        pairing = self.pairing
        dispatcher = Dispatcher(pool, self.terms, new_secret(self.seed), self.seed, warn=warn)
        for side in pairing.sides:
            require_start(dispatcher, side)
        feeds, adjuster = [], Adjuster(dispatcher, None if self._luck else False)
        for side in reversed(pairing.sides):  # so that the new bot's tournament is the latest
            reports = dispatcher.play(side.programs, FIRST_STAGE, pairing.demands(max_deals))
            kept = self._kept_games(store, side) if store else None
            feeds.append(_Feed(side, reports, kept))
        all_kept = [feed.kept for feed in feeds if feed.kept]
        self.kept = [kept.name for kept in reversed(all_kept)]
        try:
            while self.played < max_deals and not self.settled:
                table, number = pairing.place(self.played)
                for feed in feeds:
                    while (table, number) not in feed.waiting:
                        progress()
                        feed.receive()
                sides = [(feed, feed.waiting.pop((table, number))) for feed in feeds]
                lead, spoiled = self._count(table, sides)
                parts = [(feed.side, feed.parts.pop((table, number))) for feed in feeds]
                if spoiled:
                    self.spoiled += 1
                elif adjuster.on:
                    wins = {
                        role: adjuster.wins(part, number, name)
                        for side, part in parts
                        for name, role in side.roles.items()
                    }
                    self._adjusted = True
                    self.test.scores.append(0.5 + (wins[NEW] - wins[OLD]) / (2 * len(table)))
                else:
                    self.test.scores.append(0.5 + lead / (2 * WHOLE_WIN * len(table)))
                    adjuster.watch(game for _, games in sides for game in games)
        finally:
            for kept in all_kept:
                kept.finish()

    def result(self) -> ComparisonResult:
        test, seats = self.test, self.terms.rules.seats
        failure, deals = self.failure, self.played
        elo, low, high = UNKNOWN if failure else test.difference
        shares = {r: won / WHOLE_WIN / max(1, deals * seats) for r, won in self._wins.items()}
        new, old = (
            {"name": bot.name, "version": bot.version, "win_share": shares[role]}
            for role, bot in self.bots.items()
        )
        return ComparisonResult(
            verdict=NO_VERDICT if failure else test.verdict,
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
            faults=list(map(asdict, self.faults.values())),
            test=test.to_json(),
            **rules_to_json(self.terms.rules),
            seed=self.seed,
            tournaments=self.kept,
            luck=self._adjusted,
            deals_spoiled=self.spoiled,
            reason=failure,
        )

    def _kept_games(self, store: "Store", side: Side) -> "KeptGames":
        from croupier_tournaments.compare.keeping import KeptGames

        return KeptGames(store, side, self.terms, self.seed)

    def _count(self, table: Table, sides: list[tuple["_Feed", list[GameRow]]]) -> tuple[int, bool]:
        """Returns the new bot's real lead, and whether any bot other than the new one faulted."""
        wins, spoiled = {}, False
        for feed, games in sides:
            for name, role in feed.side.roles.items():
                bit = 1 << table.index(name)
                wins[role] = sum(WHOLE_WIN // g.won.bit_count() for g in games if g.won & bit)
                self._wins[role] += wins[role]
            own = sum(1 << at for at, name in enumerate(table) if feed.side.roles.get(name) == NEW)
            for game in games:
                if game.faulted:
                    spoiled |= bool(game.faulted & ~own)
                    self._count_faults(feed.side, game)
            if feed.kept:
                feed.kept.add(table, games)
        lead = wins[NEW] - wins[OLD]
        self.deals["won" if lead > 0 else "lost" if lead else "tied"] += 1
        return lead, spoiled

    def _count_faults(self, side: Side, game: GameRow) -> None:
        record = unpack(game.record)
        for fault in record.faults:
            name, kind = record.seats[fault.seat], fault_name(fault.kind)
            bot = side.roles.get(name) or f"{name} (field)"
            first = Faults(bot, kind, game_id(record), fault.message)
            self.faults.setdefault((bot, kind), first).count += 1


class _Feed:
    """A side's deals, which wait here until it is their turn to count."""

    def __init__(self, side: Side, reports: Iterator[Report], kept: "KeptGames | None") -> None:
        self.side, self.kept, self._reports = side, kept, reports
        self.waiting: defaultdict[tuple[Table, int], list[GameRow]] = defaultdict(list)
        self.parts: dict[tuple[Table, int], Part] = {}

    def receive(self) -> None:
        report = next(self._reports)
        for part in report.parts:
            table = tuple([name for name, _ in part.lineup])
            for game in map(GameRow._make, part.games):
                self.waiting[table, game.number].append(game)
                self.parts[table, game.number] = part
        if self.kept:
            self.kept.save(report.logs)


def require_start(dispatcher: Dispatcher, side: Side) -> None:
    """A bot that cannot start would lose every game, which says nothing of its strength."""
    for report in dispatcher.start(
        bot for bot in side.programs.values() if bot.folder or bot.image
    ):
        for name, reason in report.no_starts.items():
            who = f"the {side.roles[name]} bot" if name in side.roles else f'"{name}"'
            raise BotStartError(explained(f"{who} {reason}", program=side.programs[name]))

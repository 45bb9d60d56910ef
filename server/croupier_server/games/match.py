"""A table's games: deals them, seats the bots, and hands back the records."""

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import cast

from croupier.dice import Deal, deal_label, keyed, seatings
from croupier.v1.match_pb2 import Entrant, GameRecord, MatchSpec
from croupier.wire import clock_from_proto, clock_to_proto, rules_from_proto, rules_to_proto
from croupier_server.games.fault_policy import completes_run, out_for
from croupier_server.games.lane import Lane
from croupier_server.games.offence import Offence
from croupier_server.games.seams import Engine, Fixture
from croupier_server.terms import Limits, Terms

_DEALS_AT_ONCE = 256  # dealing more in one step would hold up the replies of bots
_ROTATION = attrgetter("rotation")


def terms_of(spec: MatchSpec, limits: Limits) -> Terms:
    """Raises SettingError for a value that is not allowed."""
    batch = spec.batch if spec.HasField("batch") else Terms.batch
    return Terms(rules_from_proto(spec.rules), clock_from_proto(spec.clock), batch, limits)


def spec_of(terms: Terms, versions: Mapping[str, str], seed: int | None = None) -> MatchSpec:
    return MatchSpec(
        rules=rules_to_proto(terms.rules),
        seats=[Entrant(name=name, version=version) for name, version in versions.items()],
        clock=clock_to_proto(terms.clock),
        batch=terms.batch,
        seed=seed,
    )


class Match:
    """Plays a MatchSpec. Deals go out in order, as the bots have room for them.

    `lanes` has each bot's lane for each seat. `on_deal` gets a deal's number and records once all
    its rotations are played. A table with a remote bot gets a deal for each game, and `attempt`
    must differ each time that those deal numbers are played.
    """

    def __init__(
        self,
        spec: MatchSpec,
        secret: bytes,
        lanes: Mapping[str, Sequence[Lane]],
        on_deal: Callable[[int, list[GameRecord]], None],
        attempt: str = "0",
    ) -> None:
        self.out: dict[str, Offence] = {}
        """The bots that are out, with the reason. Once there is one, nothing more is dealt."""
        self._secret, self._stage, self._lanes = secret, spec.stage, lanes
        self._on_deal = on_deal
        self._forfeited: dict[str, set[int]] = {name: set() for name in lanes}
        self._games_a_deal = Counter(lane for seats in lanes.values() for lane in seats)
        self._own_clocks = any(lane.own_clock for lane in self._games_a_deal)
        self._engine = cast(Engine, next(iter(self._games_a_deal)).games)
        seeded = spec.HasField("seed")
        self._versions = {bot.name: "" if seeded else bot.version for bot in spec.seats}
        self._orders = seatings(secret, spec.stage, self._versions)
        self._attempt = attempt if any(lane.remote for lane in self._games_a_deal) else None
        deals = spec.deals if spec.HasField("deals") else 1
        self._undealt = range(spec.first_deal, spec.first_deal + deals)
        self._records: dict[int, list[GameRecord]] = {}
        self._wake = asyncio.Event()
        self._error: BaseException | None = None

    async def play(self) -> None:
        """If this raises or is cancelled, its games are left in the lanes: close those."""
        for lane in self._games_a_deal:
            lane.join(self)
        try:
            for lane in self._games_a_deal:
                if lane.out:
                    self.on_out(lane.name, lane.out)
            while self._error is None:
                self._wake.clear()
                # Dealing has a fixed cost, so it waits until there is room for more than a few.
                few = min(len(self._records) // 4, _DEALS_AT_ONCE - 1)
                if self._undealt and (deals := self._room()) > few:
                    numbers, self._undealt = self._undealt[:deals], self._undealt[deals:]
                    self._engine.start([game for number in numbers for game in self._deal(number)])
                    await asyncio.sleep(0)  # other matches and the bots' replies get their turn
                elif self._undealt or self._records:
                    await self._wake.wait()
                else:
                    return
            raise self._error
        finally:
            for lane in self._games_a_deal:
                lane.dealers.discard(self)

    def stop(self) -> None:
        """Deals no more. `play` returns when the deals that have begun are over."""
        self._undealt = range(0)
        self._wake.set()

    def on_room(self) -> None:
        self._wake.set()

    def on_out(self, name: str, reason: Offence) -> None:
        if name not in self.out:
            self.out[name] = reason
            self.stop()
            for lane in self._lanes[name]:  # later, since the engine may be in the middle of a move
                asyncio.get_running_loop().call_soon(lane.put_out, reason)

    def abort(self, error: BaseException) -> None:
        self._error = error
        self._wake.set()

    def _room(self) -> int:
        """How many deals fit in every lane. A deal enters all its lanes at once, so it never holds
        a place in one while it waits for another."""
        rooms = [
            lane.admission.room(self, games, len(lane.outbox.held))
            for lane, games in self._games_a_deal.items()
        ]
        return min(_DEALS_AT_ONCE, *rooms)

    def _deal(self, number: int) -> list[Fixture]:
        self._records[number], fixtures = [], []
        order, on_record = self._orders[number % len(self._orders)], partial(self._add, number)
        for rotation in range(len(order)):
            if rotation == 0 or self._attempt is not None:
                once = "" if self._attempt is None else f"{self._attempt}.{rotation}"
                label = deal_label(self._stage, self._versions, number, once)
                deal = Deal(keyed(self._secret, label))
            names = order[rotation:] + order[:rotation]
            lanes = [self._lanes[name][seat] for seat, name in enumerate(names)]
            clocks = [lane.terms.clock for lane in lanes] if self._own_clocks else ()
            fixtures.append(Fixture(deal, self._secret, label, rotation, lanes, on_record, clocks))
        return fixtures

    def _add(self, number: int, record: GameRecord) -> None:
        records = self._records[number]
        records.append(record)
        if len(records) == len(self._versions):
            del self._records[number]
            self._on_deal(number, sorted(records, key=_ROTATION))
            self._wake.set()
            if all(game.faults for game in records):
                self._note_forfeits(number, records)

    def _note_forfeits(self, number: int, records: list[GameRecord]) -> None:
        kinds = [{game.seats[fault.seat]: fault.kind for fault in game.faults} for game in records]
        for name in set(kinds[0]).intersection(*kinds):
            self._forfeited[name].add(number)
            if completes_run(self._forfeited[name], number, terms := self._lanes[name][0].terms):
                self.on_out(name, out_for(kinds[-1][name], terms))

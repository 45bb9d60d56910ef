"""A table's games: deals them, seats the bots, and hands back the records."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from croupier.dice import Deal, deal_label, keyed, seatings
from croupier.record import make_record
from croupier.v1.match_pb2 import Entrant, GameRecord, MatchSpec
from croupier.wire import clock_from_proto, clock_to_proto, rules_from_proto, rules_to_proto
from croupier_server.games.lane import Lane
from croupier_server.games.live_game import LiveGame
from croupier_server.games.offence import Offence
from croupier_server.games.packing import Packer
from croupier_server.terms import Limits, Terms

_DEALS_AT_ONCE = 2048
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


@dataclass
class Conduct:
    """How a table's bots have behaved. It outlives a Match, which may be one part of many."""

    restarts: dict[str, int] = field(default_factory=dict)
    out: dict[str, Offence] = field(default_factory=dict)
    """The bots that forfeit every game that is left."""


class Match:
    """Plays a MatchSpec.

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
        conduct: Conduct | None = None,
        attempt: str = "0",
    ) -> None:
        self._secret, self._stage, self._on_deal = secret, spec.stage, on_deal
        self._lanes = lanes
        self._all_lanes = {lane for seats in lanes.values() for lane in seats}
        self.terms = next(iter(self._all_lanes)).terms
        self.packer = Packer(self.terms.rules)
        self._conduct = conduct or Conduct()
        self.out = self._conduct.out
        seeded = spec.HasField("seed")
        self._versions = {bot.name: "" if seeded else bot.version for bot in spec.seats}
        self._orders = seatings(secret, spec.stage, self._versions)
        self._attempt = attempt if any(lane.remote for lane in self._all_lanes) else None
        deals = spec.deals if spec.HasField("deals") else 1
        self._numbers = iter(range(spec.first_deal, spec.first_deal + deals))
        self._records: dict[int, list[GameRecord]] = {}
        self._wake = asyncio.Event()
        self._error: BaseException | None = None

    async def play(self) -> None:
        """If this raises or is cancelled, its games are left in the lanes: close those."""
        for lane in self._all_lanes:
            lane.join(self)
        try:
            while self._error is None:
                self._wake.clear()
                while len(self._records) < _DEALS_AT_ONCE:
                    if (number := next(self._numbers, None)) is None:
                        break
                    self._deal(number)
                    if number % 64 == 63:
                        await asyncio.sleep(0)  # other bots' replies are waiting
                if not self._records:
                    return
                await self._wake.wait()
            raise self._error
        finally:
            for lane in self._all_lanes:
                lane.leave(self)

    def abort(self, error: BaseException) -> None:
        self._error = error
        self._wake.set()

    def count_restart(self, name: str, offence: Offence) -> None:
        restarts = self._conduct.restarts
        restarts[name] = restarts.get(name, 0) + 1
        if restarts[name] > (limit := self.terms.limits.restarts):
            self.put_out(name, offence, f"it needed more than {limit} restarts")

    def put_out(self, name: str, offence: Offence, why: str) -> None:
        """The bot forfeits the rest of the match."""
        if name not in self.out:
            message = f"forfeits the rest of the match, because {why}: {offence.message}"
            self.out[name] = Offence(offence.kind, message)
            self._lanes[name][0].log.note(message)
            for lane in set(self._lanes[name]):
                lane.drop_forfeited()

    def finish(self, game: LiveGame) -> None:
        record = make_record(
            game,
            secret=self._secret,
            label=game.label,
            rotation=game.rotation,
            seats=[lane.name for lane in game.lanes],
            faults=game.faults,
        )
        record.seconds.extend(game.seconds)
        game.tell_bots(record.money[:], record.winners[:])
        for seat, lane in enumerate(game.lanes):
            if seat not in game.forfeits:
                lane.failures_in_a_row = 0
        records = self._records[game.number]
        records.append(record)
        if len(records) == len(game.lanes):
            del self._records[game.number]
            self._on_deal(game.number, sorted(records, key=_ROTATION))
            self._wake.set()

    def _deal(self, number: int) -> None:
        self._records[number] = []
        order = self._orders[number % len(self._orders)]
        for rotation in range(len(order)):
            if rotation == 0 or self._attempt is not None:
                once = "" if self._attempt is None else f"{self._attempt}.{rotation}"
                label = deal_label(self._stage, self._versions, number, once)
                deal = Deal(keyed(self._secret, label))
            names = order[rotation:] + order[:rotation]
            lanes = [self._lanes[name][seat] for seat, name in enumerate(names)]
            LiveGame(self, deal, label, number, rotation, lanes).advance()

"""Some of a table's deals, packed for the store by the process that played them."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from croupier.v1.match_pb2 import GameRecord, MatchSpec
from croupier_tournaments.sums.luck import Luck
from croupier_tournaments.sums.tally import Tally

_WORTH_COMPRESSING = 700  # bytes
_ZLIB = b"\x78"  # starts every zlib stream, and no GameRecord


def pack(record: GameRecord) -> bytes:
    data = record.SerializeToString()
    return data if len(data) < _WORTH_COMPRESSING else zlib.compress(data, 1)


def unpack(data: bytes) -> GameRecord:
    return GameRecord.FromString(zlib.decompress(data) if data[:1] == _ZLIB else data)


class GameRow(NamedTuple):
    number: int
    rotation: int
    deal: str
    won: int
    faulted: int
    """The bots that faulted. Like `won`, this is a bit mask over the table's sorted names."""
    record: bytes


class Forfeits(NamedTuple):
    """One bot's faults at one table."""

    lineup: tuple[tuple[str, str], ...]
    bot: tuple[str, str]
    numbers: Sequence[int]
    """The deals in which the bot faulted in every game."""
    kinds: Counter[str]


class Part:
    """A Match calls `add_deal` for each deal that it finishes, in any order."""

    def __init__(self, spec: MatchSpec) -> None:
        self.stage = spec.stage
        self.lineup = tuple(sorted((bot.name, bot.version) for bot in spec.seats))
        self.numbers: list[int] = []
        self.tally = Tally.empty(len(self.lineup))
        self.games: list[tuple[int, int, str, int, int, bytes]] = []
        """GameRow's fields as plain tuples, which pass between processes several times as fast."""
        self.adjusted_wins: dict[int, list[int]] = {}
        """Each deal's adjusted wins, by its number. It is empty until the luck has been added."""
        self._position = {name: at for at, (name, _) in enumerate(self.lineup)}

    def add_deal(self, number: int, records: Sequence[GameRecord]) -> None:
        winners = []
        for rotation, record in enumerate(records):
            positions = [self._position[name] for name in record.seats[:]]
            won, faulted = self.tally.add_game(record, positions)
            winners.append(won)
            self.games.append((number, rotation, record.deal, won, faulted, pack(record)))
        self.tally.add_outcome(winners)
        self.numbers.append(number)

    def forfeits(self) -> Iterator[Forfeits]:
        for position, kinds in enumerate(self.tally.fault_kinds):
            if kinds:
                faults = Counter(game[0] for game in self.games if game[4] >> position & 1)
                whole = [number for number, count in faults.items() if count == len(self.lineup)]
                yield Forfeits(self.lineup, self.lineup[position], whole, kinds)

    def packed_deals(self) -> list[list[bytes]]:
        """Each deal's packed records, in the order of `numbers`."""
        return [[game[-1] for game in deal] for _, deal in groupby(self.games, itemgetter(0))]

    def add_luck(self, adjusted_wins: dict[int, list[int]]) -> None:
        self.adjusted_wins, self.tally.luck = adjusted_wins, Luck.of([*adjusted_wins.values()])

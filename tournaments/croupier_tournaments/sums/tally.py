"""The sums over a match's games from which standings are made, so that they need read no game."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from croupier.record import forced_moves
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import fault_name

WHOLE_WIN = 60  # splits evenly between up to five winners, so every sum is exact
WINS, MONEY, FAULTS, DECISIONS, MICROSECONDS = COLUMNS = range(5)


@dataclass
class Tally:
    """A bot's position is its place in the table's sorted names."""

    scores: list[list[int]]
    """`[position][column]`."""
    seat_wins: list[list[int]]
    """`[position][seat]`. Each bot has each seat once a deal."""
    fault_kinds: list[Counter[str]]
    outcomes: Counter[tuple[int, ...]] = field(default_factory=Counter)
    """How many deals ended so: for each game, the winners' positions as a bit mask."""

    @classmethod
    def empty(cls, seats: int) -> Self:
        bots = range(seats)
        return cls(
            [[0] * len(COLUMNS) for _ in bots],
            [[0] * seats for _ in bots],
            [Counter() for _ in bots],
        )

    def add_game(self, record: GameRecord, positions: Sequence[int]) -> tuple[int, int]:
        """`positions` is by seat. Returns the masks of those who won and of those who faulted."""
        movers, winners = record.movers[:], record.winners[:]
        won = faulted = 0
        if record.faults:
            movers = [
                s for s, forced in zip(movers, forced_moves(record), strict=True) if not forced
            ]
            for fault in record.faults:
                position = positions[fault.seat]
                self.scores[position][FAULTS] += 1
                self.fault_kinds[position][fault_name(fault.kind)] += 1
                faulted |= 1 << position
        seconds = record.seconds[:]
        for seat, money in enumerate(record.money[:]):
            score = self.scores[positions[seat]]
            score[MONEY] += money
            score[DECISIONS] += movers.count(seat)
            score[MICROSECONDS] += int(seconds[seat] * 1e6)
        for seat in winners:
            position, share = positions[seat], WHOLE_WIN // len(winners)
            self.scores[position][WINS] += share
            self.seat_wins[position][seat] += share
            won |= 1 << position
        return won, faulted

    def add_outcome(self, winners: Sequence[int]) -> None:
        """Ends a deal, given what `add_game` said of each of its games' winners."""
        self.outcomes[tuple(sorted(winners))] += 1

    def merge(self, other: "Tally") -> None:
        for mine, theirs in ((self.scores, other.scores), (self.seat_wins, other.seat_wins)):
            mine[:] = [list(map(int.__add__, a, b)) for a, b in zip(mine, theirs, strict=True)]
        for kinds, more in zip(self.fault_kinds, other.fault_kinds, strict=True):
            kinds.update(more)
        self.outcomes.update(other.outcomes)

    def to_columns(self) -> dict[str, str]:
        """As stored. The first two are rows of numbers, which NumPy reads quickly."""
        outcomes = [(*masks, deals) for masks, deals in sorted(self.outcomes.items())]
        return {
            "scores": " ".join([str(n) for row in self.scores for n in row]),
            "outcomes": " ".join([str(n) for row in outcomes for n in row]),
            "detail": json.dumps({"seat_wins": self.seat_wins, "fault_kinds": self.fault_kinds}),
        }

    @classmethod
    def from_columns(cls, scores: str, outcomes: str, detail: str) -> Self:
        more = json.loads(detail)
        seats = len(more["seat_wins"])
        return cls(
            _rows(scores, len(COLUMNS)),
            more["seat_wins"],
            list(map(Counter, more["fault_kinds"])),
            Counter({tuple(row[:-1]): row[-1] for row in _rows(outcomes, seats + 1)}),
        )


def _rows(text: str, width: int) -> list[list[int]]:
    numbers = list(map(int, text.split()))
    return [numbers[at : at + width] for at in range(0, len(numbers), width)]

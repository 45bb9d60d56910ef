"""Sums over a match's games, so that standings can be computed without reading any game."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from croupier.record import forced_moves
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import fault_name
from croupier_tournaments.sums.luck import Luck, merged

WHOLE_WIN = 60  # splits evenly between up to five winners, so every sum is exact
SUMS = ("wins", "money", "faults", "decisions", "microseconds")


class Detail(NamedTuple):
    """Two fields of a Tally, which are stored together and are quick to read alone."""

    seat_wins: list[list[int]]
    fault_kinds: Sequence[dict[str, int]]

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(**json.loads(text))


@dataclass
class Tally:
    """A match's sums. A bot's position is its index in the table's sorted names."""

    sums: dict[str, list[int]]
    """`[name][position]`, for each of SUMS."""
    seat_wins: list[list[int]]
    """`[position][seat]`: the bot's wins from that seat. Each bot has each seat once a deal."""
    fault_kinds: list[Counter[str]]
    outcomes: Counter[tuple[int, ...]] = field(default_factory=Counter)
    """Counts the deals by outcome: for each game, a bit mask of the winners' positions."""
    luck: Luck | None = field(default=None, compare=False)
    """Luck-adjusted sums. They may cover only some deals, and their rounding varies by machine."""

    @classmethod
    def empty(cls, seats: int) -> Self:
        bots = range(seats)
        return cls(
            {name: [0] * seats for name in SUMS},
            [[0] * seats for _ in bots],
            [Counter() for _ in bots],
        )

    def add_game(self, record: GameRecord, positions: Sequence[int]) -> tuple[int, int]:
        """`positions` is by seat. Returns bit masks of the positions that won and that faulted."""
        sums, movers, winners = self.sums, record.movers[:], record.winners[:]
        won = faulted = 0
        if record.faults:
            movers = [
                s for s, forced in zip(movers, forced_moves(record), strict=True) if not forced
            ]
            for fault in record.faults:
                position = positions[fault.seat]
                sums["faults"][position] += 1
                self.fault_kinds[position][fault_name(fault.kind)] += 1
                faulted |= 1 << position
        seconds = record.seconds[:]
        for seat, money in enumerate(record.money[:]):
            position = positions[seat]
            sums["money"][position] += money
            sums["decisions"][position] += movers.count(seat)
            sums["microseconds"][position] += int(seconds[seat] * 1e6)
        for seat in winners:
            position, share = positions[seat], WHOLE_WIN // len(winners)
            sums["wins"][position] += share
            self.seat_wins[position][seat] += share
            won |= 1 << position
        return won, faulted

    def add_outcome(self, winners: Sequence[int]) -> None:
        """Counts a finished deal. `winners` has the mask that `add_game` returned for each game."""
        self.outcomes[tuple(sorted(winners))] += 1

    def merge(self, other: "Tally") -> None:
        self.sums = {name: _added(mine, other.sums[name]) for name, mine in self.sums.items()}
        self.seat_wins = list(map(_added, self.seat_wins, other.seat_wins))
        for kinds, more in zip(self.fault_kinds, other.fault_kinds, strict=True):
            kinds.update(more)
        self.outcomes.update(other.outcomes)
        self.luck = merged(self.luck, other.luck)

    def luck_of(self, deals: int) -> Luck | None:
        """Returns `luck` if it is from the current evaluator and covers exactly `deals` deals."""
        return self.luck if self.luck and self.luck.covers(deals) else None

    def to_columns(self) -> dict[str, str]:
        """The columns of a stored match. The outcomes are rows of numbers, for NumPy to read."""
        outcomes = [(*masks, deals) for masks, deals in sorted(self.outcomes.items())]
        luck = {"luck": self.luck._asdict()} if self.luck else {}
        return {
            "scores": json.dumps({**self.sums, **luck}, separators=(",", ":")),
            "outcomes": " ".join([str(n) for row in outcomes for n in row]),
            "detail": json.dumps(Detail(self.seat_wins, self.fault_kinds)._asdict()),
        }

    @classmethod
    def from_columns(cls, scores: str, outcomes: str, detail: str) -> Self:
        (seat_wins, fault_kinds), stored = Detail.from_text(detail), json.loads(scores)
        return cls(
            {name: stored[name] for name in SUMS},
            seat_wins,
            list(map(Counter, fault_kinds)),
            outcomes_from_text(outcomes, len(seat_wins)),
            Luck(**stored["luck"]) if "luck" in stored else None,
        )


def _added(mine: list[int], theirs: list[int]) -> list[int]:
    return list(map(int.__add__, mine, theirs))


def outcomes_from_text(text: str, seats: int) -> Counter[tuple[int, ...]]:
    numbers = tuple(map(int, text.split()))
    rows = range(0, len(numbers), seats + 1)
    return Counter({numbers[at : at + seats]: numbers[at + seats] for at in rows})

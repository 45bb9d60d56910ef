"""What a bot is shown when it is to move."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from croupier.clock import Clock
from croupier.moves import THROWN, Legal
from croupier.rules import Rules
from croupier.throws import NO_DICE, Roll

if TYPE_CHECKING:
    from croupier.v1 import play_pb2

FULL_TIME = Clock().silence
"""`time_left` for an untimed turn: the default clock's `move` plus its full `bank`."""


def grouped(items: Sequence[int], sizes: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    whole, end = tuple(items), 0
    return tuple([whole[end : (end := end + size)] for size in sizes])


class Turn:
    """A position with a throw to place: everything public, and nothing else.

    Attributes are unpacked each time that they are read, so a bot pays only for those it uses.
    """

    __slots__ = ("_fields", "legal", "roll", "rules")

    roll: Roll
    """How many dice show each face: `roll[face - 1]`."""
    legal: Legal
    """The legal moves, sorted."""

    def __init__(self, rules: Rules, fields: "play_pb2.Turn | SimpleNamespace") -> None:
        """`fields` is the protocol's Turn message, or has the same flat fields."""
        self._fields = fields
        self.rules = rules
        self.roll, self.legal = THROWN[rules.name][bytes(fields.roll)]

    @property
    def seat(self) -> int:
        return self._fields.seat

    @property
    def round(self) -> int:
        """The round's number, from 1."""
        return self._fields.round

    @property
    def board(self) -> tuple[tuple[int, ...], ...]:
        """Dice placed: `board[face - 1][seat]`. Neutral dice come after the last seat."""
        dice = iter(self._fields.board[:])
        return tuple(zip(*[dice] * self.rules.colours))  # noqa: B905  (strict= doubles its cost)

    @property
    def prizes(self) -> tuple[tuple[int, ...], ...]:
        """The cards on each casino, highest first: `prizes[face - 1]`."""
        return grouped(self._fields.prizes[:], self._fields.prize_counts[:])

    @property
    def held(self) -> tuple[int, ...]:
        """By seat: the dice left to place this round, including those just thrown."""
        return tuple(self._fields.held[:])

    @property
    def neutral_roll(self) -> Roll:
        """How many of `roll` are neutral."""
        return tuple(self._fields.neutral_roll[:]) or NO_DICE

    @property
    def neutral_held(self) -> tuple[int, ...]:
        """How many of `held` are neutral."""
        return tuple(self._fields.neutral_held[:]) or (0,) * self.rules.seats

    @property
    def money(self) -> tuple[int, ...]:
        return tuple(self._fields.money[:])

    @property
    def cards_won(self) -> tuple[int, ...]:
        return tuple(self._fields.cards_won[:])

    @property
    def unseen(self) -> tuple[int, ...]:
        """The cards that have not been dealt yet, lowest first."""
        return tuple(self._fields.unseen[:])

    @property
    def returned(self) -> tuple[int, ...]:
        """The cards that went under the pile, in the order in which they follow `unseen`."""
        return tuple(self._fields.returned[:])

    @property
    def time_left(self) -> float:
        """The seconds that this move may take: the clock's `move`, and what is left in the bank."""
        return self._fields.time_left

    def to_json(self) -> dict[str, Any]:
        """Every attribute but `rules`, ready for `json.dumps`."""
        return {name: getattr(self, name) for name in _ATTRIBUTES} | {
            "legal": [move._asdict() for move in self.legal]
        }

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets a turn be pickled without the message that it came in."""
        lists = {name: tuple(getattr(self._fields, name)) for name in _LISTS}
        numbers = {name: getattr(self, name) for name in _NUMBERS}
        return Turn, (self.rules, SimpleNamespace(**numbers, **lists))

    def __repr__(self) -> str:
        return f"Turn({', '.join(f'{name}={getattr(self, name)}' for name in _ATTRIBUTES)})"


_ATTRIBUTES = (
    *("seat", "round", "roll", "held", "board", "prizes", "money", "cards_won"),
    *("unseen", "returned", "neutral_roll", "neutral_held", "time_left"),
)
_NUMBERS = ("seat", "round", "time_left")
_LISTS = (*(name for name in _ATTRIBUTES if name not in _NUMBERS), "prize_counts")

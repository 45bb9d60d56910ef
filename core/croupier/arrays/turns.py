"""What a bot is shown when it is to move in many games."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from types import SimpleNamespace
from typing import Self, SupportsIndex, overload

import numpy as np

from croupier.arrays.cards import kinds_of, most_prizes
from croupier.arrays.rolls import by_face
from croupier.arrays.slots import Bools, Floats, Ints
from croupier.arrays.states import States
from croupier.rules import CASINOS, DICE, STANDARD, Rules
from croupier.turn import FULL_TIME, Turn


@dataclass(eq=False)
class Turns:
    """Many turns as arrays: where a `Turn` has `board[face - 1]`, this has `board[i, face - 1]`.

    `turns[i]` is a `Turn`. A slice, a mask or an array of indexes gives fewer `Turns`.
    """

    rules: Rules
    game: Ints
    """An id for each turn's game, which tells the bot's games apart."""
    seed: Ints
    """Each game's seed for the bot's own choices."""
    seat: Ints
    round: Ints
    roll: Ints
    board: Ints
    held: Ints
    prizes: Ints
    """Each casino's cards, highest first, padded with 0 to one card, or five in "classic"."""
    money: Ints
    cards_won: Ints
    unseen_counts: Ints
    """How many cards of each of `amounts` have not been dealt yet."""
    returned: Ints
    """The cards that went under the pile, in order, padded with 0."""
    neutral_roll: Ints
    neutral_held: Ints
    time_left: Floats

    @classmethod
    def gather(
        cls, turns: Sequence[Turn], games: Sequence[int] = (), seeds: Sequence[int] = ()
    ) -> Self:
        """Gathers one or more turns under the same rules. Games and seeds default to 0."""
        rules, kinds = turns[0].rules, kinds_of(turns[0].rules)
        casinos = [cards for turn in turns for cards in turn.prizes]
        unseen = _padded([turn.unseen for turn in turns])
        of_unseen = kinds.of(unseen)
        if (kinds.amounts.take(of_unseen, mode="clip") != unseen).any():
            raise ValueError("a turn has an unseen card that is not in its rules' deck")
        return cls(
            rules,
            game=np.array(games or [0] * len(turns), np.int64),
            seed=np.array(seeds or [0] * len(turns), np.int64),
            prizes=_padded(casinos, most_prizes(rules)).reshape(len(turns), CASINOS, -1),
            unseen_counts=kinds.copies(of_unseen),
            returned=_padded([turn.returned for turn in turns]),
            **{name: np.array([getattr(turn, name) for turn in turns]) for name in _AS_IN_TURN},
        )

    @property
    def amounts(self) -> Ints:
        """The different amounts in the deck, lowest first."""
        return kinds_of(self.rules).amounts[1:].copy()

    @cached_property
    def legal(self) -> Bools:
        """Whether a move is legal, as `legal[i, face - 1, count - 1, int(stop)]`."""
        rules, hand = self.rules, DICE + self.rules.neutral_per_seat
        all_alike, shown, count, stop = np.ogrid[:2, : hand + 1, 1 : hand + 1, :2]
        may_stop = (rules.name == STANDARD) & (count < shown + 1 - all_alike)
        by_roll = (count == shown if rules.classic else count <= shown) & ((stop == 0) | may_stop)
        rows = self.roll + (hand + 1) * (self.roll == self.roll.sum(axis=1, keepdims=True))
        legal: Bools = by_roll.reshape(-1, hand, 2).take(rows, axis=0)
        return legal

    def __len__(self) -> int:
        return len(self.seat)

    def __iter__(self) -> Iterator[Turn]:
        return map(self._turn, range(len(self)))

    @overload
    def __getitem__(self, which: slice | Ints | Bools | list[int]) -> Self: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, which: SupportsIndex) -> Turn: ...
    def __getitem__(self, which: slice | Ints | Bools | list[int] | SupportsIndex) -> Self | Turn:
        if isinstance(which, slice | list | np.ndarray):
            return type(self)(self.rules, *[getattr(self, name)[which] for name in ARRAYS])
        return self._turn(which)

    def _turn(self, row: SupportsIndex) -> Turn:
        prizes, returned = self.prizes[row], self.returned[row]
        flat = {name: getattr(self, name)[row] for name in _AS_IN_TURN} | {
            "board": self.board[row].ravel(),
            "prizes": prizes[prizes > 0],
            "prize_counts": (prizes > 0).sum(axis=1),
            "unseen": self.amounts.repeat(self.unseen_counts[row]),
            "returned": returned[returned > 0],
        }
        return Turn(self.rules, SimpleNamespace(**{k: v.tolist() for k, v in flat.items()}))


ARRAYS = tuple(field.name for field in fields(Turns))[1:]
_AS_IN_TURN = (
    *("seat", "round", "roll", "board", "held", "money", "cards_won"),
    *("neutral_roll", "neutral_held", "time_left"),
)


def turns_of(states: States, slots: Ints) -> Turns:
    """The turns of the seats to move. `game` and `seed` are 0, and `time_left` is FULL_TIME."""
    piles, zeros = states.piles, np.zeros(len(slots), np.int64)
    return Turns(
        states.rules,
        game=zeros,
        seed=zeros,
        seat=states.seat[slots],
        round=states.round[slots],
        roll=by_face(states.rolls[slots]),
        board=states.board.take(slots, axis=0),
        held=states.held.take(slots, axis=0),
        prizes=states.prizes.take(slots, axis=0),
        money=states.money.take(slots, axis=0),
        cards_won=states.cards_won.take(slots, axis=0),
        unseen_counts=piles.unseen.take(slots, axis=0),
        returned=(
            piles.kinds.amounts.take(piles.returned(slots))
            if states.rules.classic
            else np.zeros((len(slots), 0), np.int64)
        ),
        neutral_roll=by_face(states.neutral_rolls[slots]),
        neutral_held=states.neutral_held.take(slots, axis=0),
        time_left=np.full(len(slots), FULL_TIME),
    )


def widened(turns: Turns) -> Turns:
    """A copy for a user's code, with 64-bit integers so that arithmetic does not overflow."""
    arrays = [getattr(turns, name) for name in ARRAYS]
    return Turns(turns.rules, *[each.astype(np.result_type(each, np.int64)) for each in arrays])


def _padded(rows: Sequence[tuple[int, ...]], width: int = 0) -> Ints:
    width = width or max(map(len, rows))
    return np.array([row + (0,) * (width - len(row)) for row in rows], np.int64)

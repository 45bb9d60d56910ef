"""Many positions as arrays, each with its seats counted from the one that moves."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from croupier import Rules
from croupier.arrays.slots import Bools
from croupier.arrays.turns import Turns
from croupier.rules import CASINOS, MAX_CARDS, STANDARD
from croupier_solver.chance import Floats, Ints
from croupier_solver.evaluator import casino


@lru_cache(maxsize=4)
def average_card(rules: Rules) -> float:
    return sum(rules.deck) / len(rules.deck)


class Positions(NamedTuple):
    """Seat 0 is the *mover*: before a throw the seat to throw, after a move the seat that moved."""

    rules: Rules
    seat: Ints
    """The mover's real seat."""
    codes: Ints
    """`[position][casino - 1]`: the dice on each casino, as a code of the module `casino`."""
    cards: Ints
    """`[position][casino - 1][place]`: one for each colour, highest first, and then a zero."""
    own: Ints
    """`[position][seat]`: the dice held, less the neutral ones."""
    neutral: Ints
    money: Ints
    cards_won: Ints
    starter: Ints
    rounds_left: Ints
    """How many rounds follow the current one, limited by the cards that are left."""
    next_card: Floats
    """The mean of the cards that have not been dealt."""

    @classmethod
    def of(cls, turns: Turns) -> Self:
        """The turns' positions as they were before the throw."""
        rules, round, neutral = turns.rules, turns.round, turns.neutral_held.astype(np.intp)
        cards = np.zeros((len(turns), CASINOS, rules.colours + 1), np.intp)
        prizes = turns.prizes[..., : rules.colours]
        cards[..., : prizes.shape[2]] = prizes
        unseen, total = turns.unseen_counts.sum(axis=1), turns.unseen_counts @ turns.amounts
        pile = unseen + np.count_nonzero(turns.returned, axis=1)
        return cls(
            rules,
            np.zeros_like(round),
            turns.board @ casino.digits(rules.colours),
            cards,
            turns.held - neutral,
            neutral,
            turns.money,
            turns.cards_won,
            (round - 1) % rules.seats,
            np.minimum(rules.rounds - round, -(-pile // CASINOS)),
            np.where(unseen, total / np.maximum(unseen, 1), average_card(rules)),
        ).turned(turns.seat)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns: Any = list(zip(*parts, strict=True))[1:]
        return cls(parts[0].rules, *map(np.concatenate, columns))

    @property
    def held(self) -> Ints:
        return self.own + self.neutral

    @property
    def dice_left(self) -> Ints:
        """How many dice all the seats together have yet to place in this round."""
        left: Ints = np.einsum("ps->p", self.held)
        return left

    def take(self, rows: Ints | Bools) -> Self:
        columns: Any = self[1:]
        rows = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return type(self)(self.rules, *[column.take(rows, axis=0) for column in columns])

    def sliced(self, rows: slice) -> Self:
        columns: Any = self[1:]
        return type(self)(self.rules, *[column[rows] for column in columns])

    def turned(self, steps: Ints) -> Self:
        """The same positions, with the seat `steps` after the mover as the new mover."""
        seats, digits = self.rules.seats, casino.digits(self.rules.seats + 1)
        neutral, by_seat = np.divmod(self.codes, digits[seats])
        later, earlier = np.divmod(by_seat, digits[steps, None])
        return self._replace(
            seat=(self.seat + steps) % seats,
            codes=neutral * digits[seats] + earlier * digits[seats - steps, None] + later,
            own=turned(self.own, steps),
            neutral=turned(self.neutral, steps),
            money=turned(self.money, steps),
            cards_won=turned(self.cards_won, steps),
            starter=(self.starter - steps) % seats,
        )

    def spent(self, own: Ints, neutral: Ints, stop: Bools | bool = False) -> Self:
        """The positions with the hands as a move of these dice leaves them, and the same board."""
        rules, owns, neutrals = self.rules, self.own.copy(), self.neutral.copy()
        owns[:, 0] -= own
        neutrals[:, 0] -= neutral
        if not rules.classic:
            leaving = owns[:, 0] * (stop | (rules.name != STANDARD))
            owns[:, 0] -= leaving
            if rules.shared_pool:
                owns[:, 1] = leaving * (self.starter != 1)
        return self._replace(own=owns, neutral=neutrals)

    def added(self, own: Ints, neutral: Ints) -> Ints:
        """What a move of so many dice adds to its casino's code."""
        added: Ints = own + neutral * casino.digits(self.rules.seats + 1)[-1]
        return added

    def after(self, casinos: Ints, own: Ints, neutral: Ints, stop: Bools | bool = False) -> Self:
        """The positions after one move in each. `casinos` are the faces less 1."""
        codes = self.codes.copy()
        codes[np.arange(len(codes)), casinos] += self.added(own, neutral)
        return self.spent(own, neutral, stop)._replace(codes=codes)

    def steps_to_next(self) -> Ints:
        """After a move that leaves dice: how many seats after the mover the next to throw is."""
        first = int(self.rules.classic)
        steps: Ints = (np.roll(self.held, -first, axis=1) > 0).argmax(axis=1) + first
        return steps % self.rules.seats

    def win_shares(self) -> tuple[Floats, Ints]:
        """If the game ended on this board: each seat's share of the win, and its money."""
        rules = self.rules
        paid = casino.paid(rules, self.codes, self.cards)
        money = self.money + np.einsum("pcs->ps", paid)
        if rules.classic:
            ties = self.cards_won + np.einsum("pcs->ps", np.sign(paid))
        else:
            ties = np.einsum("pcs->ps", casino.dice(rules.colours).take(self.codes, axis=0))
        scores = (money * MAX_CARDS + ties).T.copy()
        won = scores == scores.max(axis=0)
        return (won / won.sum(axis=0)).T, money


def turned(by_seat: NDArray[Any], steps: Ints) -> NDArray[Any]:
    """Rotates the last axis of `[position]...[seat]`, so that seat `steps[position]` is first."""
    seats = by_seat.shape[-1]
    order = (steps[:, None] + np.arange(seats)) % seats
    return np.take_along_axis(by_seat, order.reshape(-1, *[1] * (by_seat.ndim - 2), seats), -1)

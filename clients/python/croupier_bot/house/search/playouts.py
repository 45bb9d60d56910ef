"""The search for "classic" and "single-throw": many playouts of the round, side by side.

`rollout` does the same on the forward model, one playout at a time.
"""

from random import Random

import numpy as np

from croupier import Move, Turn
from croupier.rules import CASINOS, DICE
from croupier_bot.house.search.casinos import casinos
from croupier_bot.house.search.outlook import average_card, outlook
from croupier_solver.chance import Floats, Ints

_MOST_PLAYOUTS = 512  # for each legal move
_MOST_DICE = 36_000  # limits the dice placed by all of a move's playouts, and so the work

# A throw is packed into one number, four bits for each face's count.
_SHIFTS = 4 * np.arange(CASINOS)[:, None]


def best_by_playouts(turn: Turn, rng: Random) -> Move:
    """The move whose playouts leave the best chance of winning the game."""
    copies = min(_MOST_PLAYOUTS, _MOST_DICE // (len(turn.legal) * sum(turn.held)))
    takings = RoundPlayouts(turn, turn.legal, copies).finish(rng)
    return turn.legal[int(outlook(turn, takings).mean(axis=1).argmax())]


class RoundPlayouts:
    """`copies` boards after each of `moves`. The last axis of every array runs over the boards.

    Copy n meets the same dice after every move, so that luck cancels when moves are compared.
    """

    def __init__(self, turn: Turn, moves: tuple[Move, ...], copies: int) -> None:
        self._casinos, self._rules, self._seat = casinos(turn.rules), turn.rules, turn.seat
        self._starter = (turn.round - 1) % turn.rules.seats
        self._copies = copies
        self._boards = np.arange(len(moves) * copies)
        self._copy = self._boards % copies
        self._cards = np.zeros((max(map(len, turn.prizes)), CASINOS, 1), np.float32)
        for casino, cards in enumerate(turn.prizes):
            self._cards[: len(cards), casino, 0] = cards
        self._codes = self._each_board(np.array(turn.board) @ self._casinos.digits)
        self._neutral = self._each_board(np.array(turn.neutral_held))
        self._own = self._each_board(np.array(turn.held)) - self._neutral
        faces, counts, _ = np.repeat(np.array(moves).T, copies, axis=1)
        neutral = np.array(turn.neutral_roll)[faces - 1]
        self._place(faces - 1, counts - neutral, neutral)

    def finish(self, rng: Random) -> Floats:
        """Play the round out, and give what it pays as `[move][copy][seat]`."""
        while self._pass_turn():
            self._move(rng)
        takings = np.zeros((self._boards.size, self._rules.seats))
        for takers, cards in zip(self._casinos.takers, self._cards, strict=False):
            taker = takers.take(self._codes)
            for seat in range(self._rules.seats):
                takings[:, seat] += ((taker == seat) * cards).sum(axis=0)
        return takings.reshape(-1, self._copies, self._rules.seats)

    def _each_board(self, values: Ints) -> Ints:
        return np.repeat(values[:, None], self._boards.size, axis=1)

    def _pass_turn(self) -> bool:
        """Passes the turn on, even to a seat without dice. Returns whether any dice are left."""
        seat, self._seat = self._seat, (self._seat + 1) % self._rules.seats
        if self._rules.shared_pool:
            self._own[self._seat] = 0 if self._seat == self._starter else self._own[seat]
            self._own[seat] = 0
        return bool(self._own.any() or self._neutral.any())

    def _move(self, rng: Random) -> None:
        """Throw, and place all the dice of the face that raises the seat's prospects most."""
        rules, lookup, seat = self._rules, self._casinos, self._seat
        own = shown = self._throw(self._own[seat], rng)
        neutral = np.zeros_like(own)
        rivals_hold = self._own.sum(axis=0) - self._own[seat]
        before = self._codes + -(-rivals_hold // (rules.seats - 1)) * lookup.codes
        after = before + own * lookup.digits[seat]
        if rules.neutral_dice:
            neutral = self._throw(self._neutral[seat], rng)
            shown, after = own + neutral, after + neutral * lookup.digits[-1]
        # Placing a die has a cost in "classic". With a shared pool it denies a rival that die.
        price = average_card(rules) * (-0.1 if rules.shared_pool else 1 / (rules.seats - 1))
        scores = shown.astype(np.float32) * np.float32(-price)
        for prospects, cards in zip(lookup.prospects[seat], self._cards, strict=False):
            scores += (prospects.take(after) - prospects.take(before)) * cards
        chosen = np.where(shown > 0, scores, -np.inf).argmax(axis=0)
        self._place(chosen, own[chosen, self._boards], neutral[chosen, self._boards])

    def _throw(self, held: Ints, rng: Random) -> Ints:
        """How many of each board's dice show each face, as `[face - 1][board]`."""
        lots = np.frombuffer(rng.randbytes(2 * DICE * self._copies), "<u2").astype(np.intp)
        packed = np.zeros((DICE + 1, self._copies), np.intp)
        np.cumsum(1 << 4 * (lots.reshape(DICE, -1) * CASINOS >> 16), axis=0, out=packed[1:])
        counts: Ints = packed[held, self._copy] >> _SHIFTS & 15
        return counts

    def _place(self, casino: Ints, own: Ints, neutral: Ints) -> None:
        digits = self._casinos.digits
        self._codes[casino, self._boards] += own * digits[self._seat] + neutral * digits[-1]
        self._own[self._seat] -= own
        self._neutral[self._seat] -= neutral

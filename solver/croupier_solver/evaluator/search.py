"""Values moves with the network, and throws by exact means over the dice."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from croupier import Rules
from croupier.arrays.slots import Bools
from croupier.rules import CASINOS, CLASSIC, DICE, SINGLE_THROW, STANDARD
from croupier_solver.chance import Floats, Ints
from croupier_solver.evaluator import network
from croupier_solver.evaluator.casino import Singles
from croupier_solver.evaluator.network import CHANCE, LEAD, Weights
from croupier_solver.evaluator.positions import Positions, average_card, turned
from croupier_solver.evaluator.throws import rank_chances

LEAD_BONUS = 0.002  # the merit of a one-card lead, so that money counts in a decided game
_MOST_VALUED = {STANDARD: 4, CLASSIC: 5, SINGLE_THROW: DICE}
"""The most own dice in a move that are valued. Larger moves are rare, and count as this many."""
_EXACT_DICE = 2  # the game's last dice to search exactly; 3 would nearly double luck's cost
_ROWS = 192  # positions in one block, sized to fit the CPU's cache


def merit(values: Singles) -> Singles:
    """The score that the mover maximises: its chance of winning, plus a little for its lead."""
    return values[..., CHANCE, 0] + np.float32(LEAD_BONUS) * values[..., LEAD, 0]


class Options(NamedTuple):
    """Every move that a throw might allow, but for stops, which seldom gain anything."""

    values: Singles
    """`[position][rank]`, from the worst move to the best."""
    moves: Ints
    """`[position][rank]`: indices into a position's part of `ranks`."""
    ranks: Ints
    """`[position][own shown][neutral shown][face - 1]`: the rank of that face's best move."""
    chances: Floats
    """`[position][rank]`: how often that move is the best that the throw allows."""

    def expected(self) -> Floats:
        """The exact mean of the best move's value, over all throws."""
        means = self.chances[:, None] @ self.values.reshape(*self.chances.shape, -1)
        return means.reshape(-1, *self.values.shape[2:])

    def best(self, own: Ints, neutral: Ints) -> tuple[Singles, tuple[Ints, Ints, Ints]]:
        """For one throw in each position: the best value, and its move for `Positions.after`."""
        rows = np.arange(len(own))
        rank = self.ranks[rows[:, None], own, neutral, np.arange(CASINOS)].max(axis=1)
        owns, neutrals, casinos = np.unravel_index(self.moves[rows, rank], self.ranks.shape[1:])
        return self.values[rows, rank], (casinos, owns, neutrals)


class Evaluator:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def options(self, before: Positions) -> Options:
        """Ranks every move that the next throw might allow, for positions before a throw."""
        own, neutral = before.own[:, 0], before.neutral[:, 0]
        owns, neutrals = np.ogrid[: own.max() + 1, : neutral.max() + 1]
        possible = (owns <= own[:, None, None]) & (neutrals <= neutral[:, None, None])
        possible[:, 0, 0] = False
        most = _MOST_VALUED[before.rules.name]
        valued = possible & (owns <= most)
        values = np.zeros((*possible.shape, CASINOS, 2, before.rules.seats), np.float32)
        rows, *dice = np.nonzero(valued)
        values[valued] = self.on_each_face(before.take(rows), *dice)
        values[:, most + 1 :] = values[:, most : most + 1]
        allowed = possible if before.rules.classic else valued
        merits = np.where(allowed[..., None], merit(values), -np.inf)

        rows = np.arange(len(own))[:, None]
        moves = merits.reshape(len(own), -1).argsort(axis=1)
        values = values.reshape(*moves.shape, *values.shape[-2:])[rows, moves]
        ranks = np.empty_like(moves)
        ranks[rows, moves] = np.arange(moves.shape[1])
        ranks = ranks.reshape(merits.shape)
        if not before.rules.classic:  # any number of the dice that show a face may be placed
            np.maximum.accumulate(ranks, axis=1, out=ranks)

        chances = np.empty(moves.shape)
        for hand in set(zip(own.tolist(), neutral.tolist(), strict=True)):
            alike = (own == hand[0]) & (neutral == hand[1])
            chances[alike] = rank_chances(ranks[alike], *hand)
        return Options(values, moves, ranks, chances)

    def values(self, after: Positions) -> Singles:
        """`[position][CHANCE or LEAD][seat]`: the values of positions after a move."""
        casinos, setting = network.read_casinos(after, after.codes), network.read_setting(after)
        board = network.casino_layers(self.weights, casinos, setting)[1].sum(1, keepdims=True)
        paid = casinos.paid.sum(1, keepdims=True)
        values = _values(network.board_layers(self.weights, board, paid, setting))[:, 0]
        if (ending := is_ending(after)).any():
            values[ending] = self._exact(after.take(ending))
        return values

    def next_throw(self, after: Positions) -> Floats:
        """As `values`, but one throw deeper. The round must have dice left."""
        steps = after.steps_to_next()
        return turned(self.options(after.turned(steps)).expected(), -steps)

    def _exact(self, after: Positions) -> Singles:
        values, left = (
            np.empty((len(after.seat), 2, after.rules.seats), np.float32),
            after.dice_left,
        )
        if (left == 0).any():
            shares, money = after.take(left == 0).win_shares()
            leads = network.centred(money / average_card(after.rules))
            values[left == 0] = np.stack([shares, leads], axis=1)
        if left.any():
            values[left > 0] = self.next_throw(after.take(left > 0))
        return values

    def on_each_face(self, before: Positions, own: Ints, neutral: Ints) -> Singles:
        """`[position][face - 1]`: the value of placing `own` and `neutral` dice on that casino."""
        spent, added = before.spent(own, neutral), before.added(own, neutral)
        values = np.empty((len(own), CASINOS, 2, before.rules.seats), np.float32)
        if (ending := is_ending(spent)).any():
            after = spent.take(np.flatnonzero(ending).repeat(CASINOS))
            after.codes[:] += np.kron(added[ending, None], np.eye(CASINOS, dtype=np.intp))
            values[ending] = self._exact(after).reshape(-1, *values.shape[1:])
        if not ending.all():
            values[~ending] = self._estimates(spent.take(~ending), added[~ending])
        return values

    def _estimates(self, spent: Positions, added: Ints) -> Singles:
        setting, changed, parts = network.read_setting(spent), spent.codes + added[:, None], []
        for start in range(0, len(added), _ROWS):
            rows = slice(start, start + _ROWS)
            some, their_setting = spent.sliced(rows), network.Setting(*(a[rows] for a in setting))
            old, new = (network.read_casinos(some, codes) for codes in (some.codes, changed[rows]))
            board = (network.casino_layers(self.weights, c, their_setting)[1] for c in (old, new))
            sums = _each_replaced(*board), _each_replaced(old.paid, new.paid)
            parts.append(_values(network.board_layers(self.weights, *sums, their_setting)))
        return np.concatenate(parts)


@lru_cache(maxsize=2)
def evaluator(rules: Rules) -> Evaluator:
    """The evaluator for these rules, with the weights that ship with Croupier."""
    return Evaluator(Weights.load(rules))


def _each_replaced(old: Singles, new: Singles) -> Singles:
    """`[position][c]`: the sum of `old` over the casinos, with casino c taken from `new`."""
    new -= old
    new += np.einsum("pcx->px", old)[:, None]
    return new


def _values(result: network.Pass) -> Singles:
    return np.stack([network.softmax(result.logits), result.leads], axis=2)


def is_ending(after: Positions) -> Bools:
    """Whether so few dice are left in the game that the rest is searched exactly. The last dice
    change the chances in sharp steps, which the network would blur.
    """
    ending: Bools = (after.rounds_left == 0) & (after.dice_left <= _EXACT_DICE)
    return ending

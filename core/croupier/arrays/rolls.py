"""Throws, and the moves that they allow.

NumPy is slow along short axes, so a roll is one integer here, with a byte for each face's count.
Rolls can then be added. The dice of a throw, in order, are one integer too: three bits hold each
one's face, and 0 stands for no die.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from croupier.arrays.slots import Bools, Ints
from croupier.rules import CASINOS, DICE, STANDARD, Rules
from croupier.throws import FACES

ROLL = np.dtype("<i8")
FACE_BITS = 3
NEUTRAL_SHIFT = FACE_BITS * DICE
"""The bit at which a packed throw's neutral dice start, after the seat's own eight."""

_FOUR_DICE = 4 * FACE_BITS
_FIRST = (1 << FACE_BITS * np.arange(DICE + 1)) - 1
_ONE_DIE = np.array([0, *(1 << 8 * casino for casino in range(CASINOS)), 0], ROLL)
_ROLL_OF_FOUR = sum(np.ix_(_ONE_DIE, _ONE_DIE, _ONE_DIE, _ONE_DIE), np.zeros(1, ROLL)).ravel()
_ANY_FOUR = np.array(list(product(FACES, repeat=4))) @ (1 << FACE_BITS * np.arange(4))
_EACH_FACE = int(_ONE_DIE.sum())


class Moves(NamedTuple):
    """One move for each game, as in `Move`."""

    face: Ints
    count: Ints  # type: ignore[assignment]  # hides tuple.count
    stop: Bools


def by_face(rolls: Ints) -> Ints:
    """A view of packed rolls as counts, indexed as `[game, face - 1]`."""
    return rolls.astype(ROLL, copy=False).view(np.int8).reshape(-1, ROLL.itemsize)[:, :CASINOS]


def rolls_of(counts: ArrayLike) -> Ints:
    """The reverse of `by_face`."""
    rolls: Ints = np.asarray(counts, ROLL) @ _ONE_DIE[1:-1]
    return rolls


def first_dice(dice: Ints, count: Ints | int) -> Ints:
    """The rolls of the first `count` dice, which is 8 at most."""
    kept = dice & _FIRST[count]
    rolls: Ints = _ROLL_OF_FOUR[kept & (1 << _FOUR_DICE) - 1] + _ROLL_OF_FOUR[kept >> _FOUR_DICE]
    return rolls


def random_dice(rules: Rules, size: int, rng: np.random.Generator) -> Ints:
    """`size` sets of random dice, each with enough dice for any throw."""
    fours = _ANY_FOUR[rng.integers(len(_ANY_FOUR), size=(2 + rules.neutral_dice, size))]
    dice: Ints = fours[0] | fours[1] << _FOUR_DICE
    return dice | fours[2] << NEUTRAL_SHIFT if rules.neutral_dice else dice


def shown(rolls: Ints, faces: Ints) -> Ints:
    """How many dice of each roll show the corresponding face in `faces`."""
    return rolls >> 8 * (faces - 1) & 0xFF


def thrown(rolls: Ints) -> Ints:
    """How many dice each roll has."""
    return _running_totals(rolls) >> 8 * (CASINOS - 1) & 0xFF


def are_legal(rules: Rules, rolls: Ints, moves: Moves) -> Bools:
    """Whether each move is legal for its roll. Faces and counts may be any 64-bit integers."""
    face, count, stop = moves
    most = shown(rolls, face)
    legal = (face >= 1) & (face <= CASINOS) & (count >= 1)
    legal &= count == most if rules.classic else count <= most
    return legal & (~stop | (count < thrown(rolls)) if rules.name == STANDARD else ~stop)


def forfeit_moves(rules: Rules, rolls: Ints) -> Moves:
    """The array form of `forfeit_move`."""
    face = (by_face(rolls) > 0).argmax(axis=1) + 1
    count = shown(rolls, face)
    return Moves(face, count, (count < thrown(rolls)) & (rules.name == STANDARD))


def random_moves(rules: Rules, rolls: Ints, rng: np.random.Generator) -> Moves:
    """A move for each roll, chosen uniformly from its legal moves."""
    lots, stop = rng.random(len(rolls)), np.zeros(len(rolls), np.bool_)
    if rules.classic:  # a move for each face
        one_each = rolls + 0x7F * _EACH_FACE >> 7 & _EACH_FACE
        face, _ = _nth_die(one_each, (lots * thrown(one_each)).astype(np.int64))
        return Moves(face, shown(rolls, face), stop)
    dice = thrown(rolls)
    if rules.name != STANDARD:  # a move for each die
        return Moves(*_nth_die(rolls, (lots * dice).astype(np.int64)), stop)
    # Each die gives two moves, with and without a stop, but placing all the dice allows no stop.
    all_alike = shown(rolls, _nth_die(rolls, 0)[0]) == dice
    number = (lots * (2 * dice - all_alike)).astype(np.int64)
    return Moves(*_nth_die(rolls, number >> 1), (number & 1).astype(np.bool_))


def _running_totals(rolls: Ints) -> Ints:
    """Cumulative counts: each face's byte holds how many dice show that face or a lower one."""
    return rolls * _EACH_FACE


def _nth_die(rolls: Ints, number: Ints | int) -> tuple[Ints, Ints]:
    """The face of die `number` in sorted order, and its rank from 1 among that face's dice."""
    totals = _running_totals(rolls)
    passed = (number + 0x80) * _EACH_FACE - totals >> 7 & _EACH_FACE  # 1 where total <= number
    face = thrown(passed) + 1
    return face, number + 1 - shown(totals - rolls, face)

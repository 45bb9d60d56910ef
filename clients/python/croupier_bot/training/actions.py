"""Moves as action numbers. Trained policies depend on this numbering, so it cannot change."""

from operator import index
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from croupier import IllegalMoveError, Move, Rules, Turn
from croupier.arrays.policies import as_moves
from croupier.arrays.rolls import Moves, rolls_of, shown
from croupier.arrays.slots import Ints
from croupier.arrays.turns import Turns
from croupier.moves import refusal
from croupier.rules import CASINOS, CLASSIC, DICE, SINGLE_THROW, STANDARD

_ACTIONS_PER_FACE = {STANDARD: 2 * DICE, SINGLE_THROW: DICE, CLASSIC: 1}


def action_count(rules: Rules) -> int:
    return CASINOS * _ACTIONS_PER_FACE[rules.name]


def number(rules: Rules, move: Move | Moves) -> Any:
    face, count, stop = move
    within_face = 0 if rules.classic else count - 1 + DICE * stop
    return (face - 1) * _ACTIONS_PER_FACE[rules.name] + within_face


def moves_of(rules: Rules, rolls: Ints, actions: ArrayLike) -> Moves:
    """The reverse of `number`. An action that the mask forbids gives a move that is not legal."""
    numbers = np.asarray(actions)
    if numbers.shape != rolls.shape or numbers.dtype.kind not in "iu":
        raise TypeError(
            f"actions must be integers of shape {rolls.shape}, "
            f"not {numbers.dtype} of shape {numbers.shape}"
        )
    casino, within_face = np.divmod(numbers.astype(np.int64), _ACTIONS_PER_FACE[rules.name])
    count = shown(rolls, casino + 1) if rules.classic else within_face % DICE + 1
    return Moves(casino + 1, count, within_face >= DICE)


def action_masks(turns: Turns) -> NDArray[np.int8]:
    if turns.rules.classic:
        return (turns.roll > 0).astype(np.int8)
    by_stop = turns.legal.swapaxes(2, 3)[:, :, : _ACTIONS_PER_FACE[turns.rules.name] // DICE]
    return by_stop.astype(np.int8, order="C").reshape(-1, action_count(turns.rules))


@overload
def action_of(turn: Turn, move: Move) -> int: ...
@overload
def action_of(turn: Turns, move: ArrayLike) -> Ints: ...
def action_of(turn: Turn | Turns, move: Any) -> Any:
    """The action number of a legal move. For `Turns`, an action for each row of moves."""
    if isinstance(turn, Turns):
        return number(turn.rules, as_moves(move, len(turn)))
    if move not in turn.legal:
        raise refusal(move, turn.roll, turn.rules.name)
    return number(turn.rules, move)


@overload
def move_of(turn: Turn, action: SupportsIndex) -> Move: ...
@overload
def move_of(turn: Turns, action: ArrayLike) -> Ints: ...
def move_of(turn: Turn | Turns, action: Any) -> Move | Ints:
    """The move that an action stands for. An action the mask forbids raises `IllegalMoveError`.

    For `Turns`, returns a row for each action, and does not check that the moves are legal.
    """
    if isinstance(turn, Turns):
        return np.column_stack(moves_of(turn.rules, rolls_of(turn.roll), action))
    moves = {number(turn.rules, move): move for move in turn.legal}
    if (wanted := index(action)) not in moves:
        raise IllegalMoveError(f"action {wanted} is illegal: the mask allows {sorted(moves)}")
    return moves[wanted]

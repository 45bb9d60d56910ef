"""Asking a user's function for the moves of many turns."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from croupier.arrays.rolls import Moves, are_legal, by_face
from croupier.arrays.slots import Ints
from croupier.arrays.states import States
from croupier.arrays.turns import Turns, turns_of, widened
from croupier.moves import refusal

Policy = Callable[[Turns], ArrayLike]
"""A function that chooses moves, such as a bot's `act_many`."""


def as_moves(answer: ArrayLike, count: int) -> Moves:
    """Reads rows of face, count and perhaps stop. The moves need not be legal."""
    if isinstance(answer, tuple) and answer and isinstance(answer[0], np.ndarray):
        raise TypeError("return a row for each turn, as np.column_stack((face, count, stop)) gives")
    rows = np.asarray(answer)
    if rows.shape not in ((count, 2), (count, 3)) or rows.dtype.kind not in "iu":
        raise TypeError(
            f"return a move for each turn: integers of shape ({count}, 3), "
            f"not {rows.dtype} of shape {rows.shape}"
        )
    if rows.min() < -(1 << 31) or rows.max() >= 1 << 31:
        raise ValueError("a number in a move is far too large")
    columns = rows.T.astype(np.int64, order="C")
    return Moves(columns[0], columns[1], np.count_nonzero(columns[2:], axis=0) > 0)


def ask(policy: Policy, states: States, slots: Ints, games: Ints) -> Moves:
    """Gets the policy's moves. For the first illegal one, raises what `State.apply` would."""
    turns, rolls = widened(turns_of(states, slots)), states.rolls[slots]
    turns.game = games.copy()
    moves = as_moves(policy(turns), len(slots))
    if not (legal := are_legal(states.rules, rolls, moves)).all():
        row = legal.argmin()
        move = tuple(column[row].item() for column in moves)
        raise refusal(move, tuple(by_face(rolls)[row].tolist()), states.rules.name)
    return moves

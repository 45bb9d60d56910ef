"""Moves as action numbers. Trained policies depend on this numbering, so it cannot change."""

from operator import index
from typing import SupportsIndex

from croupier import IllegalMoveError, Move, Rules, Turn
from croupier.moves import refusal
from croupier.rules import CASINOS, CLASSIC, DICE, SINGLE_THROW, STANDARD

_ACTIONS_PER_FACE = {STANDARD: 2 * DICE, SINGLE_THROW: DICE, CLASSIC: 1}


def action_count(rules: Rules) -> int:
    return CASINOS * _ACTIONS_PER_FACE[rules.name]


def number(rules: Rules, move: Move) -> int:
    face, count, stop = move
    within_face = 0 if rules.classic else count - 1 + DICE * stop
    return (face - 1) * _ACTIONS_PER_FACE[rules.name] + within_face


def action_of(turn: Turn, move: Move) -> int:
    """The action that makes a legal move."""
    if move not in turn.legal:
        raise refusal(move, turn.roll, turn.rules.name)
    return number(turn.rules, move)


def move_of(turn: Turn, action: SupportsIndex) -> Move:
    """The move that an action makes. One that the mask forbids is an `IllegalMoveError`."""
    moves = {number(turn.rules, move): move for move in turn.legal}
    if (wanted := index(action)) not in moves:
        raise IllegalMoveError(f"action {wanted} is illegal: the mask allows {sorted(moves)}")
    return moves[wanted]

"""Moves, and which of them a throw allows."""

from functools import cache
from typing import NamedTuple

from croupier.errors import IllegalMoveError, InvalidMoveError
from croupier.rules import CLASSIC, RULE_SETS, STANDARD
from croupier.throws import FACES, Roll


class Move(NamedTuple):
    """Place `count` dice that show `face` on that casino, then end the turn if `stop`."""

    face: int
    count: int  # type: ignore[assignment]  # hides tuple.count
    stop: bool = False


_move = cache(Move)


class _LegalMoves(dict[Roll, tuple[Move, ...]]):
    """One rule set's legal moves by roll, sorted. The roll alone decides them."""

    def __init__(self, rule_set: str) -> None:
        self._rule_set = rule_set

    def __missing__(self, roll: Roll) -> tuple[Move, ...]:
        if len(roll) != len(FACES) or min(roll) < 0:
            raise ValueError(f"a roll is six counts, one for each face, not {roll}")
        moves = []
        for face, shown in zip(FACES, roll, strict=True):
            fewest = shown if self._rule_set == CLASSIC else 1
            for count in range(max(fewest, 1), shown + 1):
                moves.append(_move(face, count, False))
                if self._rule_set == STANDARD and count < sum(roll):
                    moves.append(_move(face, count, True))
        self[roll] = tuple(moves)
        return self[roll]


LEGAL_MOVES = {rule_set: _LegalMoves(rule_set) for rule_set in RULE_SETS}


def refusal(move: object, roll: Roll | None, rule_set: str) -> ValueError:
    """The error for a move that is not among the legal ones, naming the reason."""
    if not (isinstance(move, tuple) and len(move) == 3 and all(isinstance(x, int) for x in move)):
        return InvalidMoveError(f"{move!r} is not a Move(face, count, stop)")
    face, count, stop = move
    if face not in FACES or count < 1 or stop not in (False, True):
        return InvalidMoveError(
            f"{Move(*move)} is not a move: face is 1 to 6, count 1 or more, and stop true or false"
        )
    if roll is None:
        reason = "no throw is waiting for a move"
    elif count > roll[face - 1]:
        reason = f"the throw {list(roll)} has {roll[face - 1]} of face {face}"
    elif rule_set == CLASSIC and count < roll[face - 1]:
        reason = f"all {roll[face - 1]} dice of face {face} must be placed"
    elif rule_set == STANDARD:
        reason = "stop is legal only when dice would remain"
    else:
        reason = f'stop is always false in "{rule_set}"'
    return IllegalMoveError(f"{Move(*move)} is illegal: {reason}")


def forfeit_move(legal: tuple[Move, ...]) -> Move:
    """The move of a seat that forfeited: all dice of the lowest face, and stop if it may."""
    return max(move for move in legal if move.face == legal[0].face)

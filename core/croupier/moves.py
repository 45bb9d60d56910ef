"""Moves, and which of them a throw allows."""

from functools import cache, partial
from typing import NamedTuple

from croupier.errors import IllegalMoveError, InvalidMoveError
from croupier.memo import Memo
from croupier.rules import CLASSIC, RULE_SETS, STANDARD
from croupier.throws import FACES, Roll, distribution


class Move(NamedTuple):
    """Place `count` dice that show `face` on that casino, then end the turn if `stop`."""

    face: int
    count: int  # type: ignore[assignment]  # hides tuple.count
    stop: bool = False


Legal = tuple[Move, ...]


def _legal_moves(rule_set: str, roll: Roll) -> Legal:
    """The legal moves, sorted. They depend only on the rule set and the roll."""
    if len(roll) != len(FACES) or min(roll) < 0:
        raise ValueError(f"a roll is six counts, one for each face, not {roll}")
    moves: Legal = ()
    for face, shown in zip(FACES, roll, strict=True):
        if shown:
            moves += _moves_on(face, shown, rule_set, shown == sum(roll))
    return moves


@cache
def _moves_on(face: int, shown: int, rule_set: str, all_alike: bool) -> Legal:
    moves = []
    for count in range(shown if rule_set == CLASSIC else 1, shown + 1):
        moves.append(Move(face, count, False))
        if rule_set == STANDARD and not (all_alike and count == shown):
            moves.append(Move(face, count, True))
    return tuple(moves)


def _thrown(rule_set: str, counts: bytes) -> tuple[Roll, Legal]:
    """Unpacks a roll from its bytes on the wire, and pairs it with its legal moves."""
    return tuple(counts), LEGAL_MOVES[rule_set][tuple(counts)]


def _choices(rule_set: str, dice: int) -> tuple[list[tuple[Roll, Legal]], list[float]]:
    """As `distribution`, with each roll's legal moves beside it."""
    rolls, thresholds = distribution(dice)
    return [(roll, LEGAL_MOVES[rule_set][roll]) for roll in rolls], thresholds


LEGAL_MOVES = {rule_set: Memo(partial(_legal_moves, rule_set)) for rule_set in RULE_SETS}
THROWN = {rule_set: Memo(partial(_thrown, rule_set)) for rule_set in RULE_SETS}
CHOICES = {rule_set: Memo(partial(_choices, rule_set)) for rule_set in RULE_SETS}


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


def forfeit_move(legal: Legal) -> Move:
    """The move of a seat that forfeited: all dice of the lowest face, and stop if it may."""
    return max(move for move in legal if move.face == legal[0].face)

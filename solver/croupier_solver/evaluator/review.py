"""A recorded game in terms of winning chances: what each throw brought, and each move cost."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from croupier import Move, Turn
from croupier.arrays.slots import Bools, Floats
from croupier.record import forced_moves
from croupier.replay import positions
from croupier.v1.match_pb2 import GameRecord
from croupier_solver.evaluator.advice import Adviser
from croupier_solver.evaluator.luck import throws, without
from croupier_solver.evaluator.network import CHANCE
from croupier_solver.evaluator.replay import Replay

COSTLY = 0.02
LUCKY = 0.05
"""A move that loses COSTLY in winning chance, or a throw that shifts it by LUCKY, is notable."""


class Choice(NamedTuple):
    number: int
    """Which of the game's moves this is, from 1."""
    turn: Turn
    played: Move
    best: Move
    loss: float
    doubt: float
    """The gap between `loss` and the network's estimate of that loss without search."""


class Moment(NamedTuple):
    """Each seat's chance of winning at the three points of one move."""

    before: list[float]
    """Before the throw."""
    thrown: list[float]
    """After the throw, if the best move follows."""
    after: list[float]
    """After the move that was made. The next Moment's `before` is the same."""
    better: Move | None
    """Set if the move was `COSTLY`, both by these chances and by the deeper search."""


def decisions(record: GameRecord, seat: int) -> Iterator[tuple[int, Turn, Move]]:
    """The seat's real choices, as (move number, turn, move). Skips a move that had no alternative,
    or that the referee made after a forfeit.
    """
    moves = zip(positions(record), forced_moves(record), strict=True)
    for number, ((turn, move), forced) in enumerate(moves, 1):
        if turn.seat == seat and len(turn.legal) > 1 and not forced:
            yield number, turn, move


def choices(record: GameRecord, seat: int) -> Iterator[Choice]:
    seats, adviser, out = len(record.seats), Adviser(), None
    for number, turn, played in decisions(record, seat):
        gone = [(fault.seat - seat) % seats for fault in record.faults if fault.move < number]
        if gone != out:
            adviser, out = Adviser(partial(_own_chance, np.isin(range(seats), gone))), gone
        searched, glanced = adviser.searched(turn), adviser.glanced(turn)
        made = turn.legal.index(played)
        # Stops are not candidates: one that seems best is usually the network's error.
        rivals = [made, *(at for at, move in enumerate(turn.legal) if not move.stop)]
        best = rivals[int(searched[rivals].argmax())]
        loss, rough = (float(each[rivals].max() - each[made]) for each in (searched, glanced))
        yield Choice(number, turn, played, turn.legal[best], loss, abs(rough - loss))


def moments(record: GameRecord, advice: bool = True) -> list[Moment]:
    """A Moment for each move of the game. Without `advice` none has a better move, which saves
    nine tenths of the time."""
    seats, (chances, luck) = range(len(record.seats)), throws(Replay.of([record]))
    result = [(seat in record.winners) / max(len(record.winners), 1) for seat in seats]
    before, thrown = chances.tolist(), (chances + luck).clip(0, 1).tolist()
    found = [
        Moment(*each, None) for each in zip(before, thrown, [*before[1:], result], strict=True)
    ]
    for seat in seats if advice else ():
        for choice in choices(record, seat):
            moment = found[choice.number - 1]
            if min(choice.loss, moment.thrown[seat] - moment.after[seat]) >= COSTLY:
                found[choice.number - 1] = moment._replace(better=choice.best)
    return found


def _own_chance(out: Bools, values: Floats) -> Floats:
    return without(values[:, CHANCE], out)[:, 0]

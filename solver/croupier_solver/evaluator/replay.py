"""Recorded games as arrays, with a row for each move."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from croupier.arrays.dealt import DealtGames
from croupier.arrays.rolls import Moves
from croupier.arrays.slots import Bools
from croupier.arrays.turns import Turns, turns_of
from croupier.dice import Deal
from croupier.replay import positions
from croupier.rules import CASINOS
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import rules_from_proto
from croupier_solver.chance import Ints
from croupier_solver.evaluator.positions import Positions

_FEW_GAMES = 16  # Fewer games than this are quicker to replay one by one than on arrays.


class Replay(NamedTuple):
    """The rows are in order of game, and then of move."""

    game: Ints
    before: Positions
    own: Ints
    """The throw, as `[row][face - 1]`, less its neutral dice."""
    neutral: Ints
    moves: Moves
    out: Bools
    """`[row][real seat]`: whether the seat had forfeited before the throw. A seat that faults at a
    move has seen that move's throw, so it is out only from the next row."""

    @classmethod
    def of(cls, records: Sequence[GameRecord]) -> Self:
        """The games must have the same rules."""

        def joined(field: str) -> Ints:
            return np.concatenate([np.array(getattr(each, field), np.intp) for each in records])

        lengths = np.array([len(record.movers) for record in records])
        game, firsts = np.repeat(np.arange(len(records)), lengths), lengths.cumsum() - lengths
        rolls, neutral = (
            joined(field).reshape(-1, CASINOS) for field in ("rolls", "neutral_rolls")
        )
        neutral = neutral if neutral.size else np.zeros_like(rolls)
        moves = Moves(joined("faces"), joined("counts"), joined("stops") > 0)
        out = np.zeros((len(game), len(records[0].seats)), np.bool_)
        for record, first, length in zip(records, firsts, lengths, strict=True):
            for fault in record.faults:
                out[first + fault.move + 1 : first + length, fault.seat] = True
        return cls(game, _positions(records, firsts, moves), rolls - neutral, neutral, moves, out)

    def after(self) -> Positions:
        """The position after each row's move."""
        face, count, stop = self.moves
        neutral = self.neutral[np.arange(len(face)), face - 1]
        return self.before.after(face - 1, count - neutral, neutral, stop)


def _positions(records: Sequence[GameRecord], firsts: Ints, moves: Moves) -> Positions:
    if len(records) < _FEW_GAMES:
        return Positions.of(Turns.gather([turn for each in records for turn, _ in positions(each)]))
    games = DealtGames(rules_from_proto(records[0].rules))
    slots, rows = games.start([Deal(record.key) for record in records]), firsts
    steps, order = [], []
    while len(slots):
        steps.append(Positions.of(turns_of(games.states, slots)))
        order.append(rows)
        games.play(slots, Moves(moves.face[rows], moves.count[rows], moves.stop[rows]))
        going = ~games.over[slots]
        slots, rows = slots[going], rows[going] + 1
    return Positions.joined(steps).take(np.concatenate(order).argsort())

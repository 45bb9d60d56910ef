"""How much the dice gave each seat.

A throw's luck is the seats' chances after the best move that it allows, less the exact mean of that
over all the throws that could have come. Luck depends on nothing after the throw, not even the move
that was made. So its mean is zero whatever the bots do, and however wrong the chances are.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from croupier import Rules
from croupier.arrays.slots import Bools, Floats, Ints
from croupier.v1.match_pb2 import GameRecord
from croupier_solver.evaluator.last_turn import Solving
from croupier_solver.evaluator.network import CHANCE, LEAD
from croupier_solver.evaluator.positions import turned
from croupier_solver.evaluator.replay import Replay
from croupier_solver.evaluator.search import evaluator

_GAMES = 256  # replayed at once
_THROWS = 2048  # valued at once

# Keyed by `rules.classic`: (money wasted per move, the exponent that `_sureness` gives for it).
# Fitted to win rates in games of `master`, of `expert`, and of `blocker` against `greedy`.
_SURENESS = {
    False: ((0.005, 0.015, 0.05, 0.1), (1.05, 0.76, 0.56, 0.45)),
    True: ((0.012, 0.04, 0.1), (1.03, 0.85, 0.75)),
}
_USUAL_WASTE, _USUAL_MOVES = 0.01, 3  # the prior waste per move, and its weight in moves


class Throws(NamedTuple):
    """Winning chances and luck for each throw of a `Replay`, both as `[row][real seat]`."""

    chances: Floats
    """Each seat's chance of winning before the throw."""
    luck: Floats


def game_luck(records: Sequence[GameRecord]) -> Floats:
    """Each seat's luck in wins, as `[game][seat]`, for one or more games with the same rules."""
    luck = np.zeros((len(records), len(records[0].seats)))
    for first in range(0, len(records), _GAMES):
        replay = Replay.of(records[first : first + _GAMES])
        np.add.at(luck, first + replay.game, throws(replay).luck)
    return luck


def throws(replay: Replay) -> Throws:
    judge, after = Solving(evaluator(replay.before.rules).weights), replay.after()
    chances, luck = np.empty((2, *replay.out.shape))
    waste = np.zeros(len(luck))
    for first in range(0, len(luck), _THROWS):
        rows = slice(first, first + _THROWS)
        before, dice = replay.before.sliced(rows), (replay.own[rows], replay.neutral[rows])
        options, out = judge.options(before), turned(replay.out[rows], before.seat)
        # The referee plays for a seat that forfeited, so that seat's throws and moves do not count.
        playing = ~out[:, :1]
        best, move = options.best(*dice)
        elsewhere = (before.after(*move).codes != after.codes[rows]).any(axis=1)
        other = np.flatnonzero(playing[:, 0] & (elsewhere | replay.moves.stop[rows]))
        if other.size:
            made = judge.values(after.take(first + other))
            waste[first + other] = best[other, LEAD, 0] - made[:, LEAD, 0]
        powers = _sureness(before.rules, replay.game, waste)[rows, None, None].astype(np.float32)
        options.values[:, :, CHANCE] = without(options.values[:, :, CHANCE] ** powers, out[:, None])
        mean, thrown = options.expected()[:, CHANCE], options.best(*dice)[0][:, CHANCE]
        chances[rows] = turned(mean, -before.seat)
        luck[rows] = turned((thrown - mean) * playing, -before.seat)
    return Throws(chances, luck)


def _sureness(rules: Rules, game: Ints, waste: Floats) -> Floats:
    """The power to which each row's chances are raised, as a lead is less safe in careless play.

    The power depends on the money wasted per move earlier in the game, in average cards.
    """
    earlier, first = waste.cumsum() - waste, np.searchsorted(game, game)
    moves = np.arange(len(game)) - first
    a_move = (earlier - earlier[first] + _USUAL_WASTE * _USUAL_MOVES) / (moves + _USUAL_MOVES)
    sureness: Floats = np.interp(a_move, *_SURENESS[rules.classic])
    return sureness


def without(chances: Floats, out: Bools) -> Floats:
    """Renormalises the chances so that `out` seats cannot win. If all are out, all get 0."""
    left = (chances + np.float32(1e-9)) * ~out
    shares: Floats = left / np.maximum(np.einsum("...s->...", left)[..., None], 1e-12)
    return shares

"""Plays the evaluator against itself, to make positions and target values for training."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier import Rules
from croupier.arrays.rolls import Moves, by_face, random_moves
from croupier.arrays.states import States
from croupier.arrays.turns import turns_of
from croupier_solver.chance import Ints
from croupier_solver.evaluator.casino import Singles
from croupier_solver.evaluator.network import CHANCE, LEAD
from croupier_solver.evaluator.positions import Positions, turned
from croupier_solver.evaluator.search import Evaluator, is_ending

_EXPLORING = 0.08  # the share of moves that are random, so that bad moves get true values too
_TRACE = 0.7  # how much of the next position's error is passed back: the lambda of TD(lambda)


class Lessons(NamedTuple):
    after: Positions
    targets: Singles
    error: float
    """The squared error in a seat's chance between one move and the next, summed over a game."""


class _Step(NamedTuple):
    slots: Ints
    after: Positions
    expected: Singles
    value: Singles
    """The best move's value. This and `expected` are indexed by real seat."""
    best: NDArray[np.bool_]
    """Whether the best move was made, and not a random one."""


def whole_games(judge: Evaluator, rules: Rules, games: int, rng: np.random.Generator) -> Lessons:
    return _lessons(judge, _started(rules, games, rng), rng)


def last_rounds(judge: Evaluator, seen: Positions, games: int, rng: np.random.Generator) -> Lessons:
    """Plays extra last rounds, where the network errs most, with money sampled from `seen`."""
    some = seen.take(rng.choice(np.flatnonzero(seen.rounds_left == 0), games))
    states = _started(replace(seen.rules, rounds=1), games, rng)
    states.money[:] = turned(some.money, some.starter)
    states.cards_won[:] = turned(some.cards_won, some.starter)
    return _lessons(judge, states, rng)


def _started(rules: Rules, games: int, rng: np.random.Generator) -> States:
    states = States(rules, games)
    states.start_random(np.arange(games), rng)
    return states


def _lessons(evaluator: Evaluator, states: States, rng: np.random.Generator) -> Lessons:
    """Plays the games out. Targets are exact means over the next throw, so free of its luck."""
    rules, games, steps = states.rules, len(states.over), _play(evaluator, states, rng)
    exact, traced = np.zeros((2, games, 2, rules.seats), np.float32)
    afters, targets, error = [], [], 0.0
    for slots, after, expected, value, best in reversed(steps):
        target, paid = traced[slots], after.dice_left == 0
        target[paid, LEAD] = value[paid, LEAD]
        going = ~is_ending(after)
        error += float(((exact[slots] - value)[best & going, CHANCE] ** 2).sum())
        exact[slots] = expected
        traced[slots] = expected + _TRACE * (target - value) * (best & going)[:, None, None]
        afters.append(after.take(going))
        targets.append(turned(target, after.seat)[going])
    return Lessons(Positions.joined(afters), np.concatenate(targets), error / games / rules.seats)


def _play(evaluator: Evaluator, states: States, rng: np.random.Generator) -> list[_Step]:
    rules, slots, steps = states.rules, np.arange(len(states.over)), []
    while len(slots := slots[~states.over[slots]]):
        states.throw_random(slots, rng)
        before, rolls = Positions.of(turns_of(states, slots)), states.rolls[slots]
        options, neutral_rolls = evaluator.options(before), by_face(states.neutral_rolls[slots])
        value, (casinos, own, neutral) = options.best(by_face(rolls) - neutral_rolls, neutral_rolls)
        best, other = rng.random(len(slots)) >= _EXPLORING, random_moves(rules, rolls, rng)
        casinos = np.where(best, casinos, other.face - 1)
        moves = Moves(casinos + 1, np.where(best, own + neutral, other.count), other.stop & ~best)
        neutral = neutral_rolls[np.arange(len(slots)), casinos]
        after = before.after(casinos, moves.count - neutral, neutral, moves.stop)
        states.apply(slots, moves)
        expected, value = (turned(each, -before.seat) for each in (options.expected(), value))
        steps.append(_Step(slots, after, expected, value, best))
    return steps

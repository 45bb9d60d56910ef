"""Playing on from a turn, many times side by side."""

from collections.abc import Sequence
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from croupier.arrays.policies import Policy, as_moves, ask
from croupier.arrays.rolls import random_dice, random_moves
from croupier.arrays.slots import Floats, Ints
from croupier.arrays.states import States
from croupier.moves import Move, refusal
from croupier.rules import DICE
from croupier.text import not_one_of
from croupier.turn import Turn

_ENDS = ("game", "round")


class Playouts(NamedTuple):
    """The results of the playouts. Both arrays are indexed as `[move, playout, seat]`."""

    money: Ints
    win_share: Floats
    """1 for a win, a fraction for a shared win. A game cut short is scored as it stands."""


def playouts(
    turn: Turn,
    count: int,
    rng: Random | np.random.Generator | int | None = None,
    *,
    moves: Sequence[Move] | None = None,
    policy: Policy | None = None,
    until: Literal["game", "round"] = "game",
) -> Playouts:
    """Make each of `moves`, by default `turn.legal`, and play on `count` times after it.

    `policy` moves for every seat, as `act_many` does; without it play is random. Playout n meets
    the same cards and dice after every move, so that much of the luck cancels between them.
    """
    moves = turn.legal if moves is None else moves
    if until not in _ENDS:
        raise ValueError(f"until: {not_one_of(str(until), _ENDS)}")
    if count < 1 or not moves:
        raise ValueError("there must be at least one move, and one playout of each")
    for move in moves:
        if move not in turn.legal:
            raise refusal(move, turn.roll, turn.rules.name)
    chance = np.random.default_rng(rng.getrandbits(64) if isinstance(rng, Random) else rng)
    rules, every = turn.rules, np.arange(len(moves) * count)
    states = States.from_turn(turn, count, chance).take(every % count)
    if until == "round":
        states.last_round = turn.round
    throw = _SharedDice(states, count, chance).throw
    slots, made = every, as_moves(np.repeat(np.array(moves), count, axis=0), len(every))
    while True:
        states.apply(slots, made)
        if not len(slots := slots[~states.over[slots]]):
            break
        throw(slots)
        if policy is None:
            made = random_moves(rules, states.rolls[slots], chance)
        else:
            made = ask(policy, states, slots, games=slots)
    money, won = states.outcome(every)
    shape = len(moves), count, rules.seats
    return Playouts(money.reshape(shape), (won / won.sum(axis=1, keepdims=True)).reshape(shape))


class _SharedDice:
    """Gives playout n the same dice after every candidate move, as a deal does for its games."""

    def __init__(self, states: States, count: int, rng: np.random.Generator) -> None:
        rules, size = states.rules, len(states.round)
        self._states, self._first_round = states, int(states.round[0])
        rounds, hand = states.last_round - self._first_round + 1, DICE + rules.neutral_per_seat
        self._throwers = rules.seats + bool(rules.neutral_spare)
        self._hands = rounds * self._throwers
        self._dice = random_dice(rules, count * self._hands * hand, rng)
        self._next = np.tile(np.arange(0, len(self._dice), hand), size // count)

    def throw(self, slots: Ints) -> None:
        states = self._states
        if states.rules.neutral_spare and len(due := slots[states.spare_due[slots]]):
            states.throw_spare(due, self._draw(due, states.rules.seats))
        states.throw(slots, self._draw(slots, states.seat[slots]))

    def _draw(self, slots: Ints, throwers: Ints | int) -> Ints:
        rounds = self._states.round[slots] - self._first_round
        hands = slots * self._hands + rounds * self._throwers + throwers
        places = self._next[hands]
        self._next[hands] = places + 1
        return self._dice[places]

"""Whoever plays the seats that the agent does not have: house bots, functions, or a mix."""

from collections.abc import Mapping, Sequence
from math import inf
from numbers import Real

import numpy as np

from croupier import Rules
from croupier.arrays.policies import Policy, as_moves
from croupier.arrays.slots import Ints
from croupier.arrays.turns import Turns

Opponent = str | Policy
"""A house bot's name, or a function such as a bot's `act_many`."""
Mix = Opponent | Sequence[Opponent] | Mapping[Opponent, float]
"""One opponent, several that are equally likely, or several with their weights."""


class Opponents:
    """A policy for all the other seats of `size` games. Game number n is in slot n % `size`."""

    def __init__(self, mix: Mix, rules: Rules, size: int) -> None:
        opponents, weights = _weighted(mix)
        self._chances = np.array(weights, float) / sum(weights)
        self._policies = [_policy(each, rules, size) for each in opponents]
        self._seeds = np.zeros((size, rules.seats), np.int64)
        self._seeded = any(isinstance(each, str) for each in opponents)
        self.seated = np.zeros((size, rules.seats), np.int64)
        """`[slot, seat]`: the index in the mix of the seat's opponent. Unused for the agent."""

    @property
    def mixed(self) -> bool:
        return len(self._policies) > 1

    def start(self, slots: Ints, rng: np.random.Generator) -> None:
        """Draws an opponent for each seat of these new games, and the house bots' seeds."""
        shape = len(slots), self.seated.shape[1]
        if self.mixed:
            self.seated[slots] = rng.choice(len(self._policies), shape, p=self._chances)
        if self._seeded:
            self._seeds[slots] = rng.integers(1 << 32, size=shape)

    def __call__(self, turns: Turns) -> Ints:
        places = turns.game % len(self.seated), turns.seat
        turns.seed, seated = self._seeds[places], self.seated[places]
        moves = np.empty((len(turns), 3), np.int64)
        for number in np.unique(seated):
            rows = seated == number
            its = turns[rows] if self.mixed else turns
            moves[rows] = np.column_stack(as_moves(self._policies[number](its), len(its)))
        return moves


def _weighted(mix: Mix) -> tuple[list[Opponent], list[float]]:
    if isinstance(mix, Mapping):
        opponents, weights = list(mix), list(mix.values())
    else:
        opponents = list(mix) if isinstance(mix, Sequence) and not isinstance(mix, str) else [mix]
        weights = [1.0] * len(opponents)
    if not all(isinstance(each, Real) and 0 <= each < inf for each in weights):
        raise ValueError(f"opponent: a weight is a number of 0 or more, unlike one of {weights}")
    if not sum(weights):
        raise ValueError("opponent: a mix needs at least one opponent with a weight above 0")
    return opponents, weights


def _policy(opponent: Opponent, rules: Rules, size: int) -> Policy:
    if isinstance(opponent, str):
        # This is imported late because a competition's sandbox has no house bots.
        from croupier_bot.training.house import house_policy

        return house_policy(opponent, rules, size)
    if isinstance(opponent, type) or not callable(opponent):
        raise TypeError(
            f"opponent: give a house bot's name, or a function such as act_many, not {opponent!r}"
        )
    return opponent

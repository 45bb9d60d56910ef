"""The house bots as policies in this process, with the moves that they make in a tournament."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from uuid import uuid4

import numpy as np

from croupier import Rules
from croupier.arrays.policies import Policy
from croupier.arrays.rolls import random_moves, rolls_of
from croupier.arrays.slots import Ints
from croupier.arrays.turns import Turns
from croupier.cache import cache_folder
from croupier.clock import Clock
from croupier.rules import DICE
from croupier.text import keyword, not_one_of
from croupier_bot.bot import Bot, new_bot
from croupier_bot.house.array_policy import choose_many
from croupier_bot.house.expert import Expert
from croupier_bot.house.master import Master
from croupier_bot.house.policy import selfish, spiteful
from croupier_bot.house.rollout import Rollout
from croupier_solver.chance import Floats
from croupier_solver.round import Solver
from croupier_solver.strategy import placements


class _BotForEachGame:
    """Gives every seat of every game a bot object of its own, as the SDK does."""

    def __init__(self, bot_class: type[Bot], rules: Rules, size: int) -> None:
        bot_class.setup(rules, Clock())
        self._class, self._size = bot_class, size
        self._bots: dict[tuple[int, int], tuple[tuple[int, int], Bot]] = {}

    def __call__(self, turns: Turns) -> Ints:
        moves = []
        for turn, game, seed in zip(turns, turns.game.tolist(), turns.seed.tolist(), strict=True):
            place = game % self._size, turn.seat
            if place not in self._bots or self._bots[place][0] != (game, seed):
                self._bots[place] = (game, seed), new_bot(self._class, seed)
            moves.append(self._bots[place][1].act(turn))
        return np.array(moves)


class _SolverWithMemory(Solver):
    """Caches opening payoffs on disk, since every training run meets the same layouts of prizes.

    Only layouts of the usual deck's amounts are cached. That deck's 3,253 layouts take 34 MB.
    """

    def opening_payoffs(self, prizes: tuple[int, ...]) -> Floats:
        if not set(prizes) <= set(Rules().deck):
            return super().opening_payoffs(prizes)
        file = cache_folder() / "openings" / "-".join(map(str, prizes))
        with suppress(OSError):
            if len(known := np.fromfile(file)) == len(placements(DICE).full):
                return known
        payoffs = super().opening_payoffs(prizes)
        with suppress(OSError):  # without a cache, training is only slower
            file.parent.mkdir(parents=True, exist_ok=True)
            payoffs.tofile(draft := file.with_name(uuid4().hex))
            draft.replace(file)
        return payoffs


class _Expert(Expert):
    @classmethod
    def solver(cls, rules: Rules) -> Solver:
        return super().solver(rules) if rules.pass_leftovers else _solver_with_memory()


_solver_with_memory = cache(_SolverWithMemory)

HOUSE_POLICIES: dict[str, Callable[[Rules, int], Policy]] = {
    "random": lambda rules, size: _at_random,
    "greedy": lambda rules, size: partial(choose_many, selfish(rules)),
    "blocker": lambda rules, size: partial(choose_many, spiteful(rules)),
    "rollout": partial(_BotForEachGame, Rollout),
    "expert": partial(_BotForEachGame, _Expert),
    "master": partial(_BotForEachGame, Master),
}


def house_policy(name: str, rules: Rules, size: int) -> Policy:
    if keyword(name) not in HOUSE_POLICIES:
        raise ValueError(f"opponent: {not_one_of(name, HOUSE_POLICIES)}")
    return HOUSE_POLICIES[keyword(name)](rules, size)


def _at_random(turns: Turns) -> Ints:
    """Every legal move is equally likely.

    The generator is seeded from the games' seeds and progress, so no two calls share a seed.
    """
    progress = turns.seed, turns.round, turns.board.sum(axis=(1, 2))
    rng = np.random.default_rng(int.from_bytes(sha256(np.stack(progress).tobytes()).digest()))
    return np.column_stack(random_moves(turns.rules, rolls_of(turns.roll), rng))

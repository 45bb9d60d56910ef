"""Plays any legal move, for a whole batch at once."""

import numpy as np

from croupier.arrays.rolls import random_moves, rolls_of
from croupier_bot import Bot, run


class RandomBatch(Bot):
    def __init__(self):
        self.generator = np.random.default_rng(self.seed)

    def act_many(self, turns):
        return np.column_stack(random_moves(turns.rules, rolls_of(turns.roll), self.generator))


run(RandomBatch)

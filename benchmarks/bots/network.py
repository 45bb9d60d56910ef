"""An untrained policy of three layers. Its argument says whether it has `act` or `act_many`."""

import sys
from itertools import pairwise

import numpy as np

from croupier_bot import Bot, run
from croupier_bot.training import move_of, observe

rng = np.random.default_rng(1)
LAYERS = [rng.standard_normal(shape, np.float32) for shape in pairwise((45, 128, 128, 96))]


def choose(self, turns):
    seen = observe(turns)
    values = seen["observation"]
    for weights in LAYERS[:-1]:
        values = np.maximum(values @ weights, 0)
    logits = np.where(seen["action_mask"], values @ LAYERS[-1], -np.inf)
    return move_of(turns, logits.argmax(axis=-1))


run(type("Network", (Bot,), {sys.argv[1]: choose}))

"""Computes for SECONDS a move (0.3 by default), after SETUP seconds of computing at its start."""

import sys
import time

from croupier_bot import Bot, run

SECONDS, SETUP = map(float, [*sys.argv[1:], *["0.3", "0"][len(sys.argv) - 1 :]])


def compute(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


class Thinker(Bot):
    @classmethod
    def setup(cls, rules, clock):
        compute(SETUP)

    def act(self, turn):
        compute(SECONDS)
        return turn.legal[0]


run(Thinker)

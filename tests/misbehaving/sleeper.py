"""Sleeps for 2 s a move. Given N, only in games whose seed divides by N."""

import sys
import time

from croupier_bot import Bot, run

EVERY = int(sys.argv[1]) if sys.argv[1:] else 1


class Sleeper(Bot):
    def act(self, turn):
        if self.seed % EVERY == 0:
            time.sleep(2)
        return turn.legal[0]


run(Sleeper)

"""Exits in mid-game. Given N, only in games whose seed divides by N."""

import os
import sys

from croupier_bot import Bot, run

EVERY = int(sys.argv[1]) if sys.argv[1:] else 1


class Crash(Bot):
    def act(self, turn):
        if self.seed % EVERY == 0:
            print("about to crash")
            os._exit(3)
        return turn.legal[0]


run(Crash)

"""Raises in act. Given N, only in games whose seed divides by N."""

import sys

from croupier_bot import Bot, run

EVERY = int(sys.argv[1]) if sys.argv[1:] else 1


class Raises(Bot):
    def act(self, turn):
        if self.seed % EVERY == 0:
            raise ValueError("no idea what to do")
        return turn.legal[0]


run(Raises)

"""Fills 1.2 GB of memory. Given N, only in games whose seed divides by N."""

import sys
import time

from croupier_bot import Bot, run

EVERY = int(sys.argv[1]) if sys.argv[1:] else 1


class Hog(Bot):
    def act(self, turn):
        if self.seed % EVERY == 0:
            self.hoard = [b"x" * 20_000_000 for _ in range(60)]
            time.sleep(5)
        return turn.legal[0]


run(Hog)

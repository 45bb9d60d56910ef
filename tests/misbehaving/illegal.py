"""Places more dice than there are. Given N, only in games whose seed divides by N."""

import sys

from croupier_bot import Bot, run

EVERY = int(sys.argv[1]) if sys.argv[1:] else 1


class Illegal(Bot):
    def act(self, turn):
        if self.seed % EVERY == 0:
            return 1, 99
        return turn.legal[0]


run(Illegal)

"""Says Hello, and never finishes its set-up."""

import time

from croupier_bot import Bot, run


class NeverReady(Bot):
    @classmethod
    def setup(cls, rules, clock):
        time.sleep(3600)

    def act(self, turn):
        return turn.legal[0]


run(NeverReady)

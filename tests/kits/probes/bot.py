"""The Python kit's probe. The others do the same, and tests/kits/test_probes.py says what."""

import os
import sys
import time

from croupier_bot import Bot, run

PAUSE = int(os.environ.get("PROBE_PAUSE_MS", "0")) / 1000


def spin(milliseconds):
    until = time.monotonic() + milliseconds / 1000
    while time.monotonic() < until:
        pass


def digest(seed, rules, turn):
    numbers = [seed, len(rules.name), rules.seats, rules.rounds, *rules.deck]
    numbers += [rules.pass_leftovers, rules.neutral_dice, turn.seat, turn.round, *turn.roll]
    for dice, cards in zip(turn.board, turn.prizes, strict=True):
        numbers += [*dice, *cards, 0]
    numbers += [*turn.held, *turn.money, *turn.cards_won, *turn.unseen, *turn.returned]
    total = 0
    for number in [*numbers, *turn.neutral_roll, *turn.neutral_held]:
        total = (31 * total + number) % 1_000_003
    return total


class Probe(Bot):
    turns = 0

    @classmethod
    def setup(cls, rules, clock):
        time.sleep(50 * PAUSE)
        cls.rules = rules
        print("set up", round(1000 * clock.move), file=sys.stderr)

    def __init__(self):
        spin(self.params.get("lag", 0))
        print("new", self.seed, file=sys.stderr)

    def act(self, turn):
        time.sleep(PAUSE)
        while (spend := self.params.get("spend")) and self.elapsed() < spend * turn.time_left:
            pass
        if self.params.get("noting"):
            self.note("replaced")
            times = round(1000 * turn.time_left), round(1000 * self.elapsed())
            self.note(f"{times[0]} {times[1]} {self.params['text']}")
        self.turns += 1
        if self.turns == 3 and self.seed % 4 == 0 and not PAUSE:
            raise ValueError("third turn")
        return turn.legal[digest(self.seed, self.rules, turn) % len(turn.legal)]

    def end(self, result):
        spin(self.params.get("lag", 0))
        ending = result.money[0], len(result.winners), int(bool(result.fault))
        print("end", self.seed, *ending, file=sys.stderr)


if __name__ == "__main__":
    run(Probe)

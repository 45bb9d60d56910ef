"""Plays a number of games, counted over all its processes, and from then on fails in one way."""

import os
import sys
from pathlib import Path

from croupier_bot import Bot, run

HOW, GAMES, COUNT = sys.argv[1], int(sys.argv[2]), Path(f"{sys.argv[3]}.games")


def dead():
    return COUNT.exists() and COUNT.stat().st_size > GAMES


class Mortal(Bot):
    def __init__(self):
        with COUNT.open("a") as file:
            file.write("x")

    def act(self, turn):
        if not dead():
            return max(turn.legal, key=lambda move: move.count)
        if HOW == "raises":
            raise ValueError("a secret of its author's")
        while HOW == "hangs":
            pass
        hoard = []
        while HOW == "fills its memory":
            hoard.append(b"x" * 10_000_000)
        os._exit(1)


if HOW == "stops starting" and dead():
    sys.exit(1)
run(Mortal)

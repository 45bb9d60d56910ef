"""The peer: kaggle-environments' connectx between two in-process random agents.

    python benchmarks/peer.py SECONDS

Runs in the environment that `make bench` sets up for it. Its last line is decisions a second.
"""

import sys
import time

from kaggle_environments import make


def decisions_a_second(seconds: float) -> float:
    game, decisions, began = make("connectx"), 0, time.perf_counter()
    while time.perf_counter() < began + seconds:
        decisions += len(game.run(["random", "random"])) - 1  # the first step is the empty board
    return decisions / (time.perf_counter() - began)


if __name__ == "__main__":
    print(decisions_a_second(float(sys.argv[1])))

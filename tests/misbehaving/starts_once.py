"""Starts the first time, when it makes the folder that it is given, and never again."""

import sys
from pathlib import Path

from croupier_bot import Bot, run


class StartsOnce(Bot):
    def act(self, turn):
        return turn.legal[0]


Path(sys.argv[1]).mkdir()
run(StartsOnce)

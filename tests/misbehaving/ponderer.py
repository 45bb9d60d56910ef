"""Answers at once, and has a child process compute all the time."""

import subprocess
import sys
import time

from croupier_bot import Bot, run


class Ponderer(Bot):
    def act(self, turn):
        time.sleep(0.2)
        return turn.legal[0]


subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True)
run(Ponderer)

"""Plays, leaves a child in a session of its own, ignores signals, and never exits."""

import signal
import subprocess
import sys
import time

from croupier_bot import Bot, run

ORPHAN = "import os, time; os.fork() or time.sleep(3600)"


class Lingerer(Bot):
    def act(self, turn):
        return turn.legal[0]


for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
subprocess.run([sys.executable, "-c", ORPHAN, *sys.argv[1:]], start_new_session=True)
try:
    run(Lingerer)
finally:
    time.sleep(3600)

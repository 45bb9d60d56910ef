"""Uses next to no CPU time itself, and has a child process compute all the time."""

import subprocess
import sys
import time

import psutil

from croupier_bot import Bot, run


class Ponderer(Bot):
    def act(self, turn):
        # It waits for the child's work and not for the clock, as a busy machine may starve it.
        enough = sum(child.cpu_times()[:2]) + 0.1
        while sum(child.cpu_times()[:2]) < enough:
            time.sleep(0.1)
        return turn.legal[0]


command = [sys.executable, "-c", "while True: pass"]
child = psutil.Process(subprocess.Popen(command, start_new_session=True).pid)
run(Ponderer)

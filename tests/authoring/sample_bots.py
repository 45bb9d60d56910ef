"""Small bots for the authors' commands, written out where a test wants them."""

import shlex
from textwrap import indent

_SOURCE = """
import os, sys, time
from croupier_bot import Bot, Move, run

class Sample(Bot):
    def act(self, turn):
{act}

    def end(self, result):
        {end}

run(Sample)
"""
LAST = "return turn.legal[-1]"
FIRST = "return turn.legal[0]"
FAILS_IN_ROUND_2 = f"""
if turn.round == 2 and turn.seat == 0:
    print("about to fail")
    raise KeyError("[bold]oops\\x1b[2J")
{LAST}"""


def write_bot(folder, name, act, end="pass"):
    """Returns the command."""
    path = folder / f"{name}.py"
    path.write_text(_SOURCE.format(act=indent(act, " " * 8), end=end))
    return f"python {shlex.quote(str(path))}"

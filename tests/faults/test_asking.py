import subprocess
import sys

from helpers import MISBEHAVING

# As `replay --bot BOT | head` does when the pipe closes: the error's traceback keeps the generator.
ABANDONED = f"""
from croupier import Rules
from croupier.dice import Deal
from croupier.game import Game
from croupier_server.program import Program
from croupier_server.referee.ask import Consultant
from croupier_server.terms import Terms

def answers():
    game = Game(Rules(), Deal(b""))
    bot = Program("bot", "", ("python", "{MISBEHAVING}/exception.py"))
    with Consultant(bot, Terms(), game.deal, debug=True) as asked:
        yield asked.ask(game.state)

next(kept := answers())
"""


def test_a_program_that_abandons_a_consulted_bot_still_ends_and_cleans_up(tmp_path_factory):
    folder = tmp_path_factory.mktemp("t")
    done = subprocess.run(
        [sys.executable, "-c", ABANDONED],
        env={"TMPDIR": str(folder)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0 and "no idea what to do" in done.stderr
    assert "Exception ignored" not in done.stderr and not list(folder.iterdir())

"""How much of the cores' time goes on thinking in a sandboxed class, and what concurrency gains.

    python benchmarks/thinking.py class [--games-per-bot N]
    python benchmarks/thinking.py waiting [--against OTHER_CROUPIER]

The class is 60 bots at four seats that compute for 2 ms a move. It needs a Docker engine and
`croupier images build python`. The waiting bot sleeps for 200 ms a move, as if for a GPU.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path

from common import CROUPIER, judge, print_machine, scratch, standings, timed
from croupier_server.machine import cores

THINK = 0.002
THINKER = f"""\
import time
from croupier_bot import Bot, run

class Thinker(Bot):
    def act(self, turn):
        began = time.thread_time()
        while time.thread_time() - began < {THINK}:
            pass
        if self.rng.random() < self.params["slips"]:
            return self.rng.choice(turn.legal)

        def worth(move):
            dice = list(turn.board[move.face - 1])
            own = dice.pop(turn.seat)
            takes_the_lead = own <= max(dice) < own + move.count
            return max(turn.prizes[move.face - 1], default=0) * takes_the_lead / move.count

        return max(turn.legal, key=worth)

run(Thinker)
"""
WAITER = """\
import time
from croupier_bot import Bot, run

class Waiter(Bot):
    def act(self, turn):
        time.sleep(0.2)
        return self.rng.choice(turn.legal)

run(Waiter)
"""
WAITING = """\
deals = {deals}
clock = {{ move = 1 }}
bots = [{{ name = "a", command = "python bot.py"{more} }}, {{ name = "b", house = "greedy" }}]
"""


def thinking_share(games_per_bot: int) -> float:
    """Of all the cores, from the command's start to its end."""
    head = f'rules = "classic"\nseats = 4\nformat = "balanced"\ngames_per_bot = {games_per_bot}\n'
    entries = (
        f'[[bots]]\nname = "t{n:02}"\npath = "bot"\nparams = {{ slips = {n / 150} }}\n'
        for n in range(60)
    )
    with scratch() as folder:
        (folder / "bot").mkdir()
        (folder / "bot/bot.py").write_text(THINKER)
        (folder / "bot/bot.toml").write_text(
            'name = "b"\nlanguage = "python"\nrun = "python bot.py"'
        )
        (folder / "class.toml").write_text(f'sandbox = "docker"\n{head}{"".join(entries)}')
        seconds, table = timed(folder, "run", "class.toml"), standings(folder)
    moves, faults = table["decisions"], sum(row["faults"] for row in table["standings"])
    share = float(moves * THINK / seconds / cores())
    print(f"{table['games']:,} games in {seconds:.0f} s, {faults} faults: {share:.0%} thinking")
    return share


def games_a_minute(command: str, deals: int, concurrency: int | None) -> float:
    with scratch() as folder:
        more = f", concurrency = {concurrency}" if concurrency else ""
        Path(folder, "bot.py").write_text(WAITER)
        Path(folder, "t.toml").write_text(WAITING.format(deals=deals, more=more))
        began = time.monotonic()
        subprocess.run([command, "run", "t.toml"], cwd=folder, capture_output=True, check=True)
        seconds = time.monotonic() - began
        shown = subprocess.check_output([command, "standings", "--format", "json"], cwd=folder)
    table = json.loads(shown)
    assert not any(row["faults"] for row in table["standings"])
    print(f"Concurrency {concurrency or 'unset'}: {table['games']:,} games in {seconds:.0f} s")
    return float(table["games"] * 60 / seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure play with bots that think or wait.")
    parser.add_argument("case", choices=["class", "waiting"])
    parser.add_argument("--games-per-bot", type=int, default=80)
    parser.add_argument("--against", type=os.path.abspath, default=CROUPIER)
    options = parser.parse_args()
    print_machine()
    if options.case == "class":
        target = 0.5 if options.games_per_bot < 400 else 0.75
        judge({f"{target:.0%} thinking": thinking_share(options.games_per_bot) >= target})
    else:
        plain, together = (
            games_a_minute(options.against, 30, None),
            games_a_minute(CROUPIER, 600, 32),
        )
        print(f"{together:,.0f} games a minute against {plain:,.0f}: {together / plain:.0f} times")
        judge({"8 times as many games": together >= 8 * plain})


if __name__ == "__main__":
    main()

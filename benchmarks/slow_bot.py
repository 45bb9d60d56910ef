"""Whether one slow bot holds up the rest, in a tournament with one worker and on a ladder.

    python benchmarks/slow_bot.py [--no-ladder]

The bot sleeps for 0.45 s a move. It plays on the default clock, which times it out, and on
one that allows the sleep. The ladder needs a Docker engine and `croupier images build python`.
"""

import argparse
import io
import json
import re
import sys
import time
import zipfile
from itertools import pairwise
from pathlib import Path

from common import judge, print_machine, print_table, running, scratch, write_tournament
from croupier_tournaments.store import Store
from leaderboard import ask, ladder, wait_until

SLEEPER = """\
import time
from croupier_bot import Bot, run

class Sleeper(Bot):
    def act(self, turn):
        time.sleep(0.45)
        return turn.legal[0]

run(Sleeper)
"""
MANIFEST = 'name = "bot"\nlanguage = "python"\nrun = "python bot.py"\n'
COMPETITION = """\
name = "Cup"
deadline = 2999-01-01T00:00:00Z
invite_code = "benchmark"
clock = {{ move = {move} }}
ladder = {{ house_bots = ["random", "greedy"], games_per_bot = 1000000 }}
"""
OTHERS = {"a": "random", "b": "greedy", "c": "greedy"}
CLOCKS = {"default": 0.1, "sleep allowed": 0.5}
DEALS = 2000
WATCH_SECONDS = 30  # after the other tables have finished


def progress(db: Path) -> tuple[int, int, bool]:
    """The deals stored at tables without the sleeper, at all tables, and whether it is out."""
    if not Store.exists(db):
        return 0, 0, False
    with Store.open(db, create=True) as store:
        if not store.tournaments():
            return 0, 0, False
        matches = store.matches(tournament := store.tournament())
        others = sum(match.deals for match in matches if "sleeper" not in match.names)
        out = any(entry.out for entry in store.entries(tournament))
        return others, sum(match.deals for match in matches), out


def tournament(move: float | None) -> tuple[float, float]:
    """The seconds for the other tables, and the longest with no deal stored. Without `move`, the
    sleeper is not entered."""
    with scratch() as folder:
        settings = {"deals": DEALS, "clock.move": move or 0.1}
        file = folder / write_tournament(folder, OTHERS, **settings)
        if move:
            (folder / "sleeper.py").write_text(SLEEPER)
            entry = '\n[[bots]]\nname = "sleeper"\ncommand = "python sleeper.py"'
            file.write_text(file.read_text() + entry)
        times, stored, others_done = [time.monotonic()], 0, None
        with running(folder, "run", file.name, "--workers", "1") as command:
            while not others_done or (move and time.monotonic() < others_done + WATCH_SECONDS):
                ended = command.poll() is not None
                others, deals, out = progress(folder / "croupier.db")
                if deals > stored:
                    stored, times = deals, [*times, time.monotonic()]
                if others == 3 * DEALS:
                    others_done = others_done or time.monotonic()
                    if out:
                        break
                elif ended:
                    sys.exit((folder / "stderr.txt").read_text())
                time.sleep(0.25)
        assert others_done
        return others_done - times[0], max(b - a for a, b in pairwise([*times, time.monotonic()]))


def upload(site: str, team: str, sleeps: bool) -> None:
    """Returns once the upload has been accepted."""
    fields, form = f"name={team}&invite_code=benchmark", "application/x-www-form-urlencoded"
    page = ask(site, "/sign-up", fields.encode(), Content_Type=form).decode()
    bearer = "Bearer " + re.findall(r'id="secret">(\w+)', page)[0]
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("bot.toml", MANIFEST)
        archive.writestr("bot.py", SLEEPER if sleeps else SLEEPER.replace("0.45", "0"))
    id = json.loads(ask(site, "/api/uploads", data.getvalue(), Authorization=bearer))["id"]

    def outcome() -> dict[str, object]:
        return dict(json.loads(ask(site, f"/api/uploads/{id}", Authorization=bearer)))

    wait_until(lambda: outcome()["status"] != "queued")
    if outcome()["status"] != "accepted":
        sys.exit(f"The upload of {team} was refused: {outcome()}")


def first_games() -> float:
    """The seconds from a new upload's acceptance to its first games, beside the sleeper."""
    with scratch() as folder:
        (folder / "cup.toml").write_text(COMPETITION.format(move=CLOCKS["sleep allowed"]))
        where = "--listen", "127.0.0.1:0", "--workers", "1"
        with running(folder, "host", "cup.toml", *where) as command:
            line = next(line for line in command.stdout or () if " is at " in line)
            site = line.split("//")[1].strip()
            for team in "sleeper", "newcomer":
                upload(site, team, sleeps=team == "sleeper")
                accepted = time.monotonic()
                wait_until(lambda: has_games(site, team))  # noqa: B023
            return time.monotonic() - accepted


def has_games(site: str, team: str) -> bool:
    return any(row["name"] == team and row["games"] for row in ladder(site)["standings"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure play beside a slow bot.")
    parser.add_argument("--no-ladder", action="store_true")
    options = parser.parse_args()
    print_machine()
    cases = {"not entered": tournament(None)} | {n: tournament(m) for n, m in CLOCKS.items()}
    print_table(
        f"Three house bots, {DEALS:,} deals a table",
        ["The sleeper", "Their tables (s)", "Longest with nothing stored (s)"],
        [[name, f"{seconds:.1f}", f"{gap:.1f}"] for name, (seconds, gap) in cases.items()],
    )
    times, gaps = zip(*cases.values(), strict=True)
    targets = {
        "deals stored every 15 s": max(gaps) <= 15,
        "the other tables within twice their time": max(times) <= 2 * times[0],
    }
    if not options.no_ladder:
        print(f"\nOn the ladder, a new upload had games after {(seconds := first_games()):.0f} s.")
        targets["a new upload's games within a minute"] = seconds <= 60
    judge(targets)


if __name__ == "__main__":
    main()

"""The leaderboard of a full competition under load, while its ladder plays.

    python benchmarks/leaderboard.py [--teams N] [--readers N] [--seconds S]

Needs a Docker engine and `croupier images build python`. Each team signs up and uploads the Python
kit, and the ladder is then filled to a million games. Each reader fetches the whole page again as
soon as it has it, which is far more than a browser's look every 3 s.
"""

import argparse
import gzip
import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from common import judge, percentile, print_machine, print_table, running, scratch
from croupier_tournaments.competition.ladder import STAGE
from croupier_tournaments.store import Store
from filling import fill

COMPETITION = """\
name = "Cup"
deadline = 2999-01-01T00:00:00Z
invite_code = "benchmark"
ladder = {{ house_bots = [], games_per_bot = {games} }}
"""
PATIENCE = 1200  # seconds


@contextmanager
def hosted(folder: Path, games_per_bot: int) -> Iterator[str]:
    (folder / "cup.toml").write_text(COMPETITION.format(games=games_per_bot))
    with running(folder, "host", "cup.toml", "--listen", "127.0.0.1:0") as command:
        yield (
            next(line for line in command.stdout or () if " is at " in line).split("//")[1].strip()
        )


def ask(site: str, path: str, body: bytes | None = None, **headers: str) -> bytes:
    with closing(HTTPConnection(site, timeout=60)) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, named)
        if (response := connection.getresponse()).status >= 300:
            sys.exit(f"{path}: {response.status} {response.read()!r}")
        return response.read()


def ladder(site: str) -> Any:
    return json.loads(ask(site, "/ladder/standings.json"))


def wait_until(condition: Callable[[], bool]) -> None:
    end = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > end:
            sys.exit("The competition has stalled.")
        time.sleep(1)


def enter(site: str, teams: int) -> None:
    kit, form = ask(site, "/kits/python.zip"), "application/x-www-form-urlencoded"
    for number in range(teams):
        fields = f"name=team-{number}&invite_code=benchmark".encode()
        page = ask(site, "/sign-up", fields, Content_Type=form).decode()
        [secret] = re.findall(r'id="secret">(\w+)', page)
        ask(site, "/api/uploads", kit, Authorization=f"Bearer {secret}")
    wait_until(lambda: len(ladder(site)["standings"]) == teams)


def read(site: str, teams: int, seconds: float) -> list[float]:
    latencies, end = [], time.perf_counter() + seconds
    with closing(HTTPConnection(site, timeout=60)) as connection:
        while (began := time.perf_counter()) < end:
            connection.request("GET", "/", headers={"Accept-Encoding": "gzip"})
            page = gzip.decompress(connection.getresponse().read())
            latencies.append(time.perf_counter() - began)
            if page.count(b'class="interval"') != teams:
                sys.exit("A page did not show every team.")
    return latencies


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the leaderboard under load.")
    parser.add_argument("--teams", type=int, default=60)
    parser.add_argument("--readers", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    print_machine()
    with scratch() as folder:
        with hosted(folder, games_per_bot=1) as site:
            enter(site, options.teams)
        with Store.open(folder / "croupier.db") as store:
            fill(store, store.tournament("Cup ladder"), STAGE)
        with hosted(folder, 1_000_000) as site, ThreadPoolExecutor(options.readers) as readers:
            stored = ladder(site)["games"]
            wait_until(lambda: ladder(site)["games"] > stored)
            before = ladder(site)["games"]
            terms = site, options.teams, options.seconds
            reading = [readers.submit(read, *terms) for _ in range(options.readers)]
            latencies = [latency for each in reading for latency in each.result()]
            after = ladder(site)
    played, faults = after["games"] - before, sum(row["faults"] for row in after["standings"])
    figures = {
        "Games stored": f"{before:,}",
        "Played meanwhile": f"{played:,}",
        "Faults": faults,
        "Pages a second": f"{len(latencies) / options.seconds:,.0f}",
        **{f"p{p}": f"{1e3 * percentile(latencies, p):.0f} ms" for p in (50, 95, 99)},
    }
    print_table(f"{options.readers} readers", list(figures), [list(figures.values())])
    judge({"p95 under 200 ms": percentile(latencies, 95) < 0.2, "a ladder that plays": played > 0})


if __name__ == "__main__":
    main()

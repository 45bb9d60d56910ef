"""The pages of a full competition under load, while its ladder plays.

    python benchmarks/leaderboard.py [--teams N] [--readers N] [--seconds S]

Needs a Docker engine and `croupier images build python`. Each team signs up and uploads the Python
kit, and the ladder is then filled to a million games. First each reader fetches the leaderboard
again as soon as it has it. Then every team browses: each 3 s, as often as an open page refreshes,
it asks for the next of all public and team pages, about a random bot or game.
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
from random import Random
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
LOOK_SECONDS = 3
PAGES = [
    *("/", "/ladder/head-to-head", "/ladder/replays", "/ladder/dice", "/ladder/standings.json"),
    *("/ladder/bots/{bot}", "/ladder/games/{game}", "/ladder/games?bot={bot}&page=500"),
    "/ladder/games?bot={bot}&opponent={other}&result=loss&page=5",
    "/ladder/games?bot={bot}&version=all&fault=any",
    *("/final/", "/final/podium", "/rules", "/enter", "/turn", "/announcements", "/sign-in"),
    *("/team", "{upload}"),
]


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


def enter(site: str, teams: int) -> dict[str, str]:
    """Returns each team's cookie, by the address of its upload."""
    kit, cookies = ask(site, "/kits/python.zip"), {}
    for number in range(teams):
        with closing(HTTPConnection(site, timeout=60)) as connection:
            form = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request(
                "POST", "/sign-up", f"name=team-{number}&invite_code=benchmark", form
            )
            response = connection.getresponse()
            [secret] = re.findall(r'id="secret">(\w+)', response.read().decode())
        upload = json.loads(ask(site, "/api/uploads", kit, Authorization=f"Bearer {secret}"))
        cookies[f"/uploads/{upload['id']}"] = response.headers["Set-Cookie"].partition(";")[0]
    wait_until(lambda: len(ladder(site)["standings"]) == teams)
    return cookies


def browse(site: str, cookies: dict[str, str], seconds: float) -> dict[str, list[float]]:
    """The latencies of each page."""
    bots = re.findall(r"/ladder/bots/(\w+)", ask(site, "/").decode())
    games = re.findall(r"/ladder/games/([\w-]+)", ask(site, "/ladder/replays").decode())
    latencies: dict[str, list[float]] = {page: [] for page in PAGES}
    first, cookie = next(iter(cookies.items()))
    for page in PAGES:  # once, for the host to compile its templates
        path = page.format(bot=bots[0], other=bots[1], game=games[0], upload=first)
        ask(site, path, Cookie=cookie)
    start = time.monotonic()

    def visit(number: int, upload: str) -> None:
        rng = Random(number)
        for turn in range(int(seconds / LOOK_SECONDS)):
            due = start + (turn + number / len(cookies)) * LOOK_SECONDS
            time.sleep(max(0, due - time.monotonic()))
            page, (bot, other) = PAGES[(number + turn) % len(PAGES)], rng.sample(bots, 2)
            path = page.format(bot=bot, other=other, game=rng.choice(games), upload=upload)
            began = time.perf_counter()
            ask(site, path, Cookie=cookies[upload], Accept_Encoding="gzip")
            latencies[page].append(time.perf_counter() - began)

    with ThreadPoolExecutor(len(cookies)) as teams:
        list(teams.map(visit, range(len(cookies)), cookies))
    return latencies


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
    parser = argparse.ArgumentParser(description="Measure a competition's pages under load.")
    parser.add_argument("--teams", type=int, default=60)
    parser.add_argument("--readers", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    print_machine()
    with scratch() as folder:
        with hosted(folder, games_per_bot=1) as site:
            cookies = enter(site, options.teams)
        with Store.open(folder / "croupier.db") as store:
            fill(store, store.tournament("Cup ladder"), STAGE)
        with hosted(folder, 1_000_000) as site, ThreadPoolExecutor(options.readers) as readers:
            stored = ladder(site)["games"]
            wait_until(lambda: ladder(site)["games"] > stored)
            before = ladder(site)["games"]
            terms = site, options.teams, options.seconds / 3
            reading = [readers.submit(read, *terms) for _ in range(options.readers)]
            latencies = [latency for each in reading for latency in each.result()]
            between = ladder(site)["games"]
            pages = browse(site, cookies, options.seconds)
            after = ladder(site)
    played, faults = between - before, sum(row["faults"] for row in after["standings"])
    figures = {
        "Games stored": f"{before:,}",
        "Played meanwhile": f"{played:,}",
        "Faults": faults,
        "Pages a second": f"{len(latencies) / terms[2]:,.0f}",
        **{f"p{p}": f"{1e3 * percentile(latencies, p):.0f} ms" for p in (50, 95, 99)},
    }
    print_table(f"{options.readers} readers", list(figures), [list(figures.values())])
    rows = [
        [f"`{page}`", len(times), *(f"{1e3 * percentile(times, p):.0f} ms" for p in (50, 95))]
        for page, times in pages.items()
    ]
    title = f"{options.teams} teams browsing, while {after['games'] - between:,} games were played"
    print_table(title, ["Page", "Requests", "p50", "p95"], rows)
    every = {"the leaderboard under load": latencies} | pages
    targets = {f"p95 under 200 ms for {page}": percentile(t, 95) < 0.2 for page, t in every.items()}
    judge(targets | {"a ladder that plays": before < between < after["games"]})


if __name__ == "__main__":
    main()

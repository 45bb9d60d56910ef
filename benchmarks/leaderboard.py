"""The pages of a full competition under load, while its ladder plays.

    python benchmarks/leaderboard.py [--teams N] [--seasons N] [--games N] [--keep FOLDER]

Needs a Docker engine and `croupier images build python`. Each team plays the Python kit, and the
seasons are filled with copies of games. First each reader fetches the leaderboard again as soon as
it has it. Then some teams browse: each 3 s, as often as an open page refreshes, each asks for the
next of all public and team pages, about a random bot, game and past season. `--browsing` lists how
many do so at once, for one measurement each.

With --keep, the filled database stays in that folder, and a later run of the same size uses it.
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
from itertools import pairwise
from math import ceil
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from common import judge, percentile, print_machine, print_table, running, scratch
from croupier_app.web.links import slug
from croupier_tournaments.competition.accounts.actors import Actor, Role
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.config.validation import load
from croupier_tournaments.store import Store
from old_club import make_club

PATIENCE = 1200  # seconds
LOOK_SECONDS = 3
PAGES = [
    *("/", "/ladder/head-to-head", "/ladder/replays", "/ladder/dice", "/ladder/standings.json"),
    *("/ladder/bots/{bot}", "/ladder/games/{game}", "/ladder/games?bot={bot}&page=500"),
    "/ladder/games?bot={bot}&opponent={other}&result=loss&page=5",
    "/ladder/games?bot={bot}&version=all&fault=any",
    *("/final/", "/final/podium", "/rules", "/enter", "/turn", "/announcements", "/sign-in"),
    *("/ladder/history", "/seasons/", "/play"),
    *("/team", "/uploads/{upload}", "/teams/{team}/challenges", "/grade"),
]
PAST_PAGES = [
    *(f"/seasons/{{season}}/ladder/{page}" for page in ("", "history", "bots/{bot}")),
    *(f"/seasons/{{season}}/final/{page}" for page in ("", "podium", "dice", "head-to-head")),
    *(f"/seasons/{{season}}/final/{page}" for page in ("replays", "standings.json", "bots/{bot}")),
    *("/seasons/{season}/final/games/{old_game}", "/seasons/{season}/final/games?bot={bot}"),
]


class Visitor(NamedTuple):
    """A team that has signed in, with its id and that of its playing upload."""

    cookie: str
    team: int
    upload: int


def filled(folder: Path, teams: int, seasons: int, games: int) -> None:
    """Makes the competition, unless the folder has one of that size."""
    mark, size = folder / "filled.txt", f"--teams {teams} --seasons {seasons} --games {games}"
    if mark.exists() and mark.read_text() == size:
        return
    if folder.exists() and any(folder.iterdir()):
        sys.exit(f"{folder} holds no filled competition of this size. Give an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    began = time.perf_counter()
    make_club(folder, teams, seasons, games)
    mark.write_text(size)
    print(f"Filling took {time.perf_counter() - began:.0f} s", flush=True)


def sign_in(folder: Path) -> list[Visitor]:
    file = load(CompetitionFile, folder / "cup.toml")
    with (
        Store.open(folder / "croupier.db") as store,
        Competition.open(store, file, folder, print) as cup,
    ):
        return [
            Visitor(f"croupier={session.token}", team.id, upload.id)
            for team in cup.teams.all()
            for session in [cup.sessions.begin(Actor(Role.STUDENT, team))]
            for upload in cup.uploads.chosen(team)
        ]


@contextmanager
def hosted(folder: Path) -> Iterator[str]:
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


def stored_games(folder: Path) -> int:
    """On the ladder. They are counted in the database, since the site's standings may be older."""
    with Store.open(folder / "croupier.db") as store:
        return store.stored_games(store.tournament("Cup ladder"))


def wait_until(condition: Callable[[], bool]) -> None:
    end = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > end:
            sys.exit("The competition has stalled.")
        time.sleep(1)


def browse(
    site: str, visitors: list[Visitor], teams: int, seasons: int, seconds: float
) -> dict[str, list[float]]:
    """The latencies of each page."""

    def listed(kind: str, path: str) -> list[str]:
        return re.findall(rf"/{kind}/([\w-]+)", ask(site, path).decode())

    def address(page: str, visitor: Visitor, rng: Random, season: int = 0) -> str:
        (bot, other), season = rng.sample(bots, 2), season or rng.randrange(1, max(2, seasons))
        old_game = rng.choice(old_games[season]) if old_games else ""
        chosen = {"bot": bot, "other": other, "game": rng.choice(games), "old_game": old_game}
        return page.format(season=season, **chosen, **visitor._asdict())

    pages = PAGES + PAST_PAGES * (seasons > 1)
    bots, games = (
        [slug(f"team-{n}") for n in range(teams)],
        listed("games", "/ladder/replays"),
    )
    old_games = {n: listed("games", f"/seasons/{n}/final/replays") for n in range(1, seasons)}
    latencies: dict[str, list[float]] = {page: [] for page in pages}
    for page in pages:  # Each page is fetched once beforehand, in every season that has it.
        for season in range(1, seasons) if page in PAST_PAGES else [0]:
            ask(site, address(page, visitors[0], Random(0), season), Cookie=visitors[0].cookie)
    start = time.monotonic()
    turns = max(int(seconds / LOOK_SECONDS), ceil(2 * len(pages) / len(visitors)))

    def visit(number: int, visitor: Visitor) -> None:
        rng = Random(number)
        for turn in range(turns):
            due = start + (turn + number / len(visitors)) * LOOK_SECONDS
            time.sleep(max(0, due - time.monotonic()))
            path = address(
                page := pages[(number + turn * len(visitors)) % len(pages)], visitor, rng
            )
            began = time.perf_counter()
            ask(site, path, Cookie=visitor.cookie, Accept_Encoding="gzip")
            latencies[page].append(time.perf_counter() - began)

    with ThreadPoolExecutor(len(visitors)) as threads:
        list(threads.map(visit, range(len(visitors)), visitors))
    return latencies


def read(site: str, teams: int, seconds: float) -> list[float]:
    latencies, end = [], time.perf_counter() + seconds
    with closing(HTTPConnection(site, timeout=60)) as connection:
        while (began := time.perf_counter()) < end:
            connection.request("GET", "/", headers={"Accept-Encoding": "gzip"})
            page = gzip.decompress(connection.getresponse().read())
            latencies.append(time.perf_counter() - began)
            if page.count(b'class="interval"') < teams:
                sys.exit("A page did not show every team.")
    return latencies


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a competition's pages under load.")
    parser.add_argument("--teams", type=int, default=60)
    parser.add_argument("--seasons", type=int, default=1)
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--readers", type=int, default=50)
    parser.add_argument("--browsing", type=int, nargs="+", default=[60], metavar="TEAMS")
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    print_machine()
    with scratch() as temporary:
        folder = (options.keep or temporary / "club").absolute()
        filled(folder, options.teams, options.seasons, options.games)
        visitors = sign_in(folder)
        with hosted(folder) as site, ThreadPoolExecutor(options.readers) as readers:
            first = stored_games(folder)
            wait_until(lambda: stored_games(folder) > first)
            shown, counts = ladder(site)["games"], [stored_games(folder)]
            terms = site, options.teams, options.seconds / 3
            reading = [readers.submit(read, *terms) for _ in range(options.readers)]
            latencies = [latency for each in reading for latency in each.result()]
            counts.append(stored_games(folder))
            size, loads = (options.teams, options.seasons, options.seconds), {}
            for some in options.browsing:
                loads[some] = browse(site, visitors[:some], *size)
                counts.append(stored_games(folder))
            after = ladder(site)
    played = [later - earlier for earlier, later in pairwise(counts)]
    faults = sum(row["faults"] for row in after["standings"])
    figures = {
        "Games on the ladder": f"{shown:,}",
        "Played meanwhile": f"{played[0]:,}",
        "Faults": faults,
        "Pages a second": f"{len(latencies) / terms[2]:,.0f}",
        **{f"p{p}": f"{1e3 * percentile(latencies, p):.0f} ms" for p in (50, 95, 99)},
    }
    print_table(f"{options.readers} readers", list(figures), [list(figures.values())])
    every = {"the leaderboard under load": latencies}
    for (some, pages), games in zip(loads.items(), played[1:], strict=True):
        pages["all pages"] = [each for times in pages.values() for each in times]
        rows = [
            [f"`{page}`", len(times), *(f"{1e3 * percentile(times, p):.0f} ms" for p in (50, 95))]
            for page, times in pages.items()
        ]
        print_table(f"{some} teams browsing", ["Page", "Requests", "p50", "p95"], rows)
        print(f"\n{games:,} games were played meanwhile.")
        every |= {f"{page} with {some} teams": times for page, times in pages.items()}
    targets = {f"p95 under 200 ms for {page}": percentile(t, 95) < 0.2 for page, t in every.items()}
    targets["a ladder that plays under each load"] = all(played)
    judge(targets | {"standings that show the new games": after["games"] > shown})


if __name__ == "__main__":
    main()

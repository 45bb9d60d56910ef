"""Writes a tournament's pages as a site that needs no server."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from croupier.errors import InputError, option
from croupier.record import game_id
from croupier.v1.match_pb2 import GameRecord
from croupier_app.web.links import Links
from croupier_app.web.rendering import STATIC, policy
from croupier_app.web.results import ResultPages
from croupier_tournaments.results.public import PublicResults
from croupier_tournaments.submissions.unpack.outputs import REPORT_MARK

_ASSETS = ("site.css", "pages.css", "viewer.css", "board.js", "viewer.js", "icon.svg")


def write_report(published: PublicResults, folder: Path, replays: int) -> Path:
    """Returns the path of index.html. Replaces an earlier report's files, and touches no others."""
    try:
        earlier = _earlier_files(folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / REPORT_MARK).touch()
        with TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
            written = []
            for name, content in _files(published, replays):
                if name not in earlier and os.path.lexists(folder / name):
                    raise InputError(f"{folder / name} is not from a report: move it away")
                (new := Path(scratch, name)).parent.mkdir(exist_ok=True)
                new.write_bytes(content)
                written.append(name)
            (folder / REPORT_MARK).write_text("\n".join(sorted(earlier.union(written))))
            for name in written:
                (folder / name).parent.mkdir(exist_ok=True)
                shutil.move(Path(scratch, name), folder / name)
        for name in earlier.difference(written):
            (folder / name).unlink()
        (folder / REPORT_MARK).write_text("\n".join(written))
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    return folder.resolve() / "index.html"


def _earlier_files(folder: Path) -> set[str]:
    if (folder / REPORT_MARK).is_file():
        listed = (folder / REPORT_MARK).read_text(errors="replace").split("\n")
        inside = (path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))
        return set(listed).intersection(inside)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} exists and is not a report: give {option('out')} a new or empty folder"
        )
    return set()


def _files(published: PublicResults, replays: int) -> Iterator[tuple[str, bytes]]:
    links = Links("", suffix=".html")
    top, below = (_pages(published, Links(root, suffix=".html")) for root in ("", "../"))
    games = published.sample(replays)
    by_bot: defaultdict[str, list[GameRecord]] = defaultdict(list)
    for record in games:
        yield links.game(game_id(record)), below.game(record, advice=True)
        for name in record.seats:
            by_bot[name].append(record)
    for name in published.rows:
        yield links.bot(name), below.bot(name, by_bot[name])
    for asset in _ASSETS:
        yield links.static(asset), (STATIC / asset).read_bytes()
    yield "standings.csv", top.standings_csv()
    yield "standings.json", top.standings_json()
    yield links.page("head-to-head"), top.head_to_head()
    yield links.page("replays"), top.replays(games)
    yield links.page("dice"), top.dice()
    yield links.page("rules"), top.rules()
    yield links.page("index"), top.standings()


def _pages(published: PublicResults, links: Links) -> ResultPages:
    # Browsers differ on whether 'self' covers other files on disk, so the policy allows file: too.
    # That is harmless if the report is put on the web, where a page cannot load file: URLs.
    surroundings = {"links": links, "policy": policy("'self' file:"), "live": None}
    return ResultPages(published, surroundings | {"heading": published.tournament.name})

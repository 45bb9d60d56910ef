"""Recognises Croupier's own files where they lie among a bot's, whatever they have been called."""

import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

REPORT_MARK = ".croupier-report"
"""The file in a report's folder that lists what the report wrote."""

_DATABASE = re.compile(r"(.+\.(?:db|sqlite3?))(?:-wal|-shm|-journal|\.\w+\.lock)?", re.IGNORECASE)
_TEXTS = (".toml", ".json", ".jsonl", ".csv")
_RESULTS = re.compile(rb'\{\s*"(game|tournament)": ?"|rank,name,')
_ENTRY = re.compile(rb"^\[\[bots\]\]", re.MULTILINE | re.IGNORECASE)


def is_database(path: Path) -> bool:
    """Whether `path` is a Croupier database, which holds the dice's secret, or its side file."""
    if not (found := _DATABASE.fullmatch(path.name)):
        return False
    if not (file := path.absolute().with_name(found[1])).is_file():
        return False
    # Immutable mode leaves no side files behind, but is safe only if the database is not in use.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    query = "SELECT 1 FROM sqlite_master WHERE name = 'croupier_version'"
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True)) as db,
    ):
        return bool(db.execute(query).fetchone())
    return False


def is_croupiers(path: Path, folder: Path) -> bool:
    """Whether `path` is one of Croupier's own files, and so no part of the bot in `folder`.

    Reports and databases count anywhere. Tournament files, exports and saved standings count only
    directly in `folder`, since deeper ones may have been put there for the bot to read.
    """
    with suppress(OSError):
        if path.is_dir():
            return (path / REPORT_MARK).exists()
        if path.suffix.lower() in _TEXTS and path.is_file() and path.parent.samefile(folder):
            with path.open("rb") as file:
                start = file.read(1 << 16)
            return bool(_RESULTS.match(start) or _ENTRY.search(start))
    return is_database(path)

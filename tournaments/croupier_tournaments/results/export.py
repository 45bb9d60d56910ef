"""Games as JSON Lines. The store holds whole deals only, so an export is safe to publish."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import webencodings

from croupier.errors import InputError
from croupier.record import to_json
from croupier.v1.match_pb2 import GameRecord
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.matches import StoredMatch

MAX_LINE = 1 << 20  # characters


def export_line(tournament: Tournament, match: StoredMatch, record: GameRecord) -> dict[str, Any]:
    versions = {name: entry.version for entry in match.lineup for name in entry.names}
    line = to_json(record) | {
        "versions": [versions.get(name) for name in record.seats],
        "stage": match.stage,
        "commitment": tournament.commitment,
    }
    if not match.counts:
        line["counted"] = False
    if match.set_aside:
        line["set_aside"] = match.id
    if tournament.revealed:
        line["secret"] = tournament.secret.hex()
    return line


def export(store: Store, tournament: Tournament, uncounted: bool = False) -> Iterator[str]:
    """Yields ASCII lines with newlines, in an order that does not depend on the order of play."""
    for match in store.matches(tournament):
        if match.counts or uncounted:
            for game in store.games_of(match):
                line = export_line(tournament, match, game.record)
                yield json.dumps(line, separators=(",", ":")) + "\n"


def dropped_games(store: Store, tournament: Tournament, uncounted: bool = False) -> int:
    """How many more lines the export would have if no games had been dropped from the store."""
    wanted = (match for match in store.matches(tournament) if match.counts or uncounted)
    return sum(match.dropped.deals for match in wanted if match.dropped) * tournament.rules.seats


def read_export(file: BinaryIO, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each game with its line number."""
    for number, line in enumerate(_lines(file), 1):
        if len(line) > MAX_LINE:
            raise InputError(f"{name}: line {number} is over the limit of {MAX_LINE:,} characters")
        if line := line.strip():
            try:
                game = json.loads(line)
            except (ValueError, RecursionError):
                game = None
            if not isinstance(game, dict):
                raise InputError(
                    f"{name}: line {number} is not a JSON object, as each line of an export is"
                )
            yield number, game


def _lines(file: BinaryIO) -> Iterator[str]:
    """Yields each line. A line over the limit is yielded unfinished, and ends the reading."""
    rest = ""
    for text in webencodings.iter_decode(iter(lambda: file.read(1 << 16), b""), "utf-8")[0]:
        *whole, rest = re.split(r"\r?\n|\r(?=.)", rest + text)
        yield from whole
        if len(rest) > MAX_LINE:
            break
    yield rest

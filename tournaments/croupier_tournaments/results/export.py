"""Games as JSON Lines. The store holds whole deals only, so an export is safe to publish."""

import codecs
import io
import json
from collections.abc import Iterator
from itertools import count
from typing import Any

from croupier.errors import InputError
from croupier.record import to_json
from croupier.v1.match_pb2 import GameRecord
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.matches import StoredMatch

MAX_LINE = 1 << 20  # characters


def export_line(tournament: Tournament, match: StoredMatch, record: GameRecord) -> dict[str, Any]:
    versions = {entry.name: entry.version for entry in match.lineup}
    line = to_json(record) | {
        "versions": [versions.get(name) for name in record.seats],
        "stage": match.stage,
        "commitment": tournament.commitment,
    }
    if not match.counts:
        line["counted"] = False
    if tournament.revealed:
        line["secret"] = tournament.secret.hex()
    return line


def export(store: Store, tournament: Tournament, uncounted: bool = False) -> Iterator[str]:
    """Lines of ASCII, each with its newline, in an order that does not depend on that of play."""
    for match in store.matches(tournament):
        if match.counts or uncounted:
            for game in store.games_of(match):
                line = export_line(tournament, match, game.record)
                yield json.dumps(line, separators=(",", ":")) + "\n"


def read_export(file: io.BufferedReader, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each game with its line number."""
    wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # as PowerShell's > is
    text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", errors="replace")
    for number in count(1):
        if not (line := text.readline(MAX_LINE + 1)):
            return
        if len(line) > MAX_LINE:
            raise InputError(f"{name}: line {number} is over the limit of {MAX_LINE:,} characters")
        if line := line.strip().lstrip("\ufeff"):
            try:
                game = json.loads(line)
            except (ValueError, RecursionError):
                game = None
            if not isinstance(game, dict):
                raise InputError(
                    f"{name}: line {number} is not a JSON object, as each line of an export is"
                )
            yield number, game

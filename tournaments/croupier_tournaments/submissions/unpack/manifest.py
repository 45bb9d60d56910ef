"""bot.toml: what a bot is called, and how to build and run it."""

import json
import re
from contextlib import suppress
from itertools import dropwhile
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from croupier.errors import InputError, errors_in
from croupier.text import clean_name
from croupier.toml import parse_toml
from croupier_tournaments.config.bot import Params, Protocol
from croupier_tournaments.config.game import GameSection
from croupier_tournaments.config.validation import Command, Name, Settings, validated

MANIFEST = "bot.toml"
MAX_MANIFEST = 16 << 10

_HEADER = re.compile(rb"\s*\[")
_GAME_HEADER = re.compile(rb"""\s*\[\s*["']?game["']?\s*[].]""", re.IGNORECASE)
_GAME_KEY = re.compile(rb"""\s*["']?game["']?\s*[=.]""", re.IGNORECASE)

_ALIASES = {
    "python3": "python",
    "py": "python",
    "javascript": "typescript",
    "js": "typescript",
    "ts": "typescript",
    "node": "typescript",
    "nodejs": "typescript",
    "node.js": "typescript",
    "golang": "go",
    "c++": "cpp",
    "c": "cpp",
}


def clean_language(written: str) -> str:
    """The language as its image is named. It need not be one that has a kit."""
    language = written.strip().lower()
    language = _ALIASES.get(language, language)
    if len(language) > 32 or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", language):
        raise InputError(f'must be a word such as "python" or "rust", not "{written[:100]}"')
    return language


class Manifest(Settings):
    name: Name
    language: Annotated[str, AfterValidator(clean_language)]
    run: Command
    build: Command | None = None
    protocol: Protocol = "grpc"
    params: Params = Field(default={})
    tune: dict[str, Any] = Field(default={})
    """The [tune] table is not validated here, since only `croupier tune` reads it."""
    game: GameSection | None = None


def parse_manifest(data: bytes) -> Manifest:
    with errors_in(MANIFEST):
        if len(data) > MAX_MANIFEST:
            raise InputError(f"is larger than the limit of {MAX_MANIFEST >> 10} KiB")
        table = parse_toml(data)
    if table.get("build") in ("", []):
        del table["build"]
    return validated(Manifest, table, MANIFEST)


def without_game(data: bytes) -> bytes:
    """The bytes of a bot.toml without its [game] table, as if the table had never been added.

    The comments just above the table, and the empty lines above those, are removed too. If the
    removal would change any other key, the file is returned as it is.
    """
    kept: list[bytes] = []
    above: list[bytes] = []  # the comments and empty lines since the last header or key
    at_top, in_game = True, False
    for line in data.splitlines(keepends=True):
        if line.strip()[:1] in (b"", b"#"):
            above.append(line)
            continue
        was_in_game = in_game
        if _HEADER.match(line):
            at_top, in_game = False, bool(_GAME_HEADER.match(line))
        if not (in_game or (at_top and _GAME_KEY.match(line))):
            kept += [*above, line]
        elif not was_in_game:
            apart = dropwhile(bytes.strip, reversed(above))
            kept += reversed(list(dropwhile(bytes.isspace, apart)))
        above = []
    if (rest := b"".join(kept + above)) != data:
        with suppress(InputError):
            if parse_toml(rest) == {k: v for k, v in parse_toml(data).items() if k != "game"}:
                return rest
    return data


def lone_file_manifest(name: str) -> bytes:
    quoted = json.dumps(clean_name(name), ensure_ascii=False)
    return f'name = {quoted}\nlanguage = "python"\nrun = ["python", "bot.py"]\n'.encode()

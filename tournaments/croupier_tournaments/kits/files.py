"""Starter kits: a self-contained bot in each language, for an author to change."""

import json
import re
from pathlib import Path

from croupier.errors import InputError
from croupier.text import clean_name, not_one_of
from croupier_server.terms import Terms
from croupier_tournaments.config.game import game_table

# The files of each kit. Listing them keeps out whatever a build or an editor left in a checkout.
_SOURCES = {
    "python": "bot.py",
    "typescript": """
        package.json package-lock.json tsconfig.json src/bot.ts src/conformance.ts
        src/croupier/[a-z]*.ts examples/search.ts
    """,
    "go": """
        go.mod go.sum generate.sh bot.go croupier/[a-z]*.go conformance/main.go examples/search.go
    """,
    "rust": "Cargo.toml build.rs src/[a-z]*.rs examples/[a-z]*.rs",
    "java": "pom.xml src/main/java/**/[A-Z]*.java conformance/Conformance.java examples/Mine.java",
    "cpp": """
        CMakeLists.txt .clang-format bot.cc croupier/[a-z]*.cc croupier/[a-z]*.h
        conformance/main.cc examples/search.cc
    """,
    "perl": "bot.pl",
}
_IN_EVERY_KIT = ("bot.toml", "README.md", ".gitignore")
_SCHEMAS = ("proto/croupier/v1/game.proto", "proto/croupier/v1/play.proto")
_WITHOUT_STUBS = ("python", "perl")

LANGUAGES = tuple(_SOURCES)


def kit_files(language: str, name: str, game: Terms | None = None) -> dict[str, bytes]:
    """The files of a kit for a bot called `name`, keyed by relative POSIX path.

    No file needs to be executable. If `game` is given, bot.toml names its rules and clock.
    """
    if language.lower() not in LANGUAGES:
        raise InputError(f"language: {not_one_of(language, LANGUAGES)}")
    language = language.lower()
    root = _data_root()
    kit = root / "clients" / ("python/kit" if language == "python" else language)
    files = {
        path.relative_to(kit).as_posix(): path.read_bytes()
        for pattern in (*_IN_EVERY_KIT, *_SOURCES[language].split())
        for path in sorted(kit.glob(pattern))
    }
    if language not in _WITHOUT_STUBS:
        files |= {schema: (root / schema).read_bytes() for schema in _SCHEMAS}
    files["bot.toml"] = _renamed(files["bot.toml"], clean_name(name))
    if game:
        files["bot.toml"] += game_table(game.rules, game.clock).encode()
    return files


def write_kit(language: str, folder: Path, game: Terms | None = None) -> None:
    """Write the kit into a new or empty folder, and name the bot after the folder."""
    try:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file: choose a new or empty folder")
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty: choose a new or empty folder")
        for path, content in kit_files(language, _bot_name(folder), game).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot write {error.filename or folder}: {error.strerror}") from None


def _bot_name(folder: Path) -> str:
    try:
        return clean_name(folder.resolve().name)
    except InputError as error:
        raise InputError(f"the bot is named after its folder, and {error}") from None


def _data_root() -> Path:
    """The folder with clients/ and proto/: kit_data in a built package, else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return built if (built := package / "kit_data").is_dir() else package.parents[1]


def _renamed(manifest: bytes, name: str) -> bytes:
    # Without control characters or \u escapes, a JSON string is also a TOML string.
    line = f"name = {json.dumps(name, ensure_ascii=False)}".encode()
    return re.sub(rb"(?m)^name = .*", lambda _: line, manifest, count=1)

"""Separates a bot's own code from the starter kit's, and finds the code that two bots share."""

import hashlib
import json
import logging
import os
import re
import subprocess
import sys
from collections.abc import Collection, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from croupier.text import printable_bytes
from croupier_tournaments.kits.files import LANGUAGES, kit_files

MAX_SOURCE = 1 << 19
"""The most bytes of a bot's own source that are fingerprinted. The smallest files go first."""
_SECONDS = 120
_SOURCE = re.compile(r"\.(py|pl|pm|rb|lua|ts|[mc]?js|go|rs|java|kt|c|cc|cpp|cxx|h|hh|hpp)$")
_NOT_THE_BOT = re.compile(r"(^|/)(bot\.toml|\.[^/]*|[^/]*\.(md|lock)|package-lock\.json|go\.sum)$")
_HOUSE_IMPORT = re.compile(rb"^from ((?:croupier_bot\.house|croupier_solver)\.[\w.]+) import", re.M)

log = logging.getLogger(__name__)

Files = Mapping[str, bytes]


class Lines(NamedTuple):
    file: str
    first: int
    last: int


def own_files(files: Files) -> dict[str, bytes]:
    kits = {data for language in LANGUAGES for data in _kit(language).values()}
    return {
        name: data
        for name, data in files.items()
        if data.strip() and data not in kits and not _NOT_THE_BOT.search(name)
    }


def digests(files: Files) -> dict[str, str]:
    """The files' names, by the SHA-256 of their content."""
    return {hashlib.sha256(data).hexdigest(): name for name, data in files.items()}


def fingerprints(files: Files, language: str) -> dict[int, Lines] | None:
    """Hashes of pieces of the code, each with its lines. Changing names, comments or layout does
    not change the hashes. None if reading the code fails or takes too long."""
    kit = _kit(language) if language in LANGUAGES else {}
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.tokens"],
            input=json.dumps([_sources(files), _sources(kit)]).encode(),
            env=os.environ | {"PYTHONHASHSEED": "0"},
            capture_output=True,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return None
    if done.returncode:
        log.warning("copydetect failed: %s", printable_bytes(done.stderr)[-300:])
        return None  # one odd upload must not stop the search
    return {hash: Lines(*where) for hash, *where in json.loads(done.stdout)}


def passages(
    one: Mapping[int, Lines], other: Mapping[int, Lines], shared: Collection[int]
) -> list[tuple[Lines, Lines]]:
    """Stretches of lines that match in the two bots, the longest first."""
    found: list[tuple[Lines, Lines]] = []
    for pair in sorted((one[hash], other[hash]) for hash in shared):
        for at in range(len(found) - 1, max(len(found) - 5, -1), -1):  # past a few stray matches
            if all(map(_adjoins, found[at], pair)):
                found[at] = _joined(found[at][0], pair[0]), _joined(found[at][1], pair[1])
                break
        else:
            found.append(pair)
    return sorted(found, key=lambda pair: pair[0].first - pair[0].last)


def house_files(bot: str) -> dict[str, bytes]:
    """The source of a house bot's module, and of the house and solver modules that it imports."""
    files: dict[str, bytes] = {}
    modules = [f"croupier_bot.house.{bot}"]
    while modules:
        package, *rest = modules.pop().split(".")
        spec, name = find_spec(package), str(PurePosixPath(package, *rest)) + ".py"
        path = Path(str(spec and spec.origin)).parents[1] / name
        if name not in files and path.is_file():
            files[name] = path.read_bytes()
            modules += map(bytes.decode, _HOUSE_IMPORT.findall(files[name]))
    return files


@cache
def _kit(language: str) -> dict[str, bytes]:
    return kit_files(language, "my-bot")


def _sources(files: Files) -> dict[str, str]:
    sources, room = {}, MAX_SOURCE
    for name, data in sorted(files.items(), key=lambda file: len(file[1])):
        if _SOURCE.search(name) and (room := room - len(data)) >= 0:
            sources[name] = data.decode(errors="replace")
    return sources


def _adjoins(before: Lines, after: Lines) -> bool:
    return before.file == after.file and before.first - 3 <= after.first <= before.last + 3


def _joined(before: Lines, after: Lines) -> Lines:
    return Lines(before.file, min(before.first, after.first), max(before.last, after.last))

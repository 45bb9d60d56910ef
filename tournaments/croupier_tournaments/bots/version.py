"""Versions: what must change for a bot's stored games to stop counting as its own.

Results are stored under these hashes, so what a released Croupier hashed is hashed alike for ever,
and anything newer is added only where a bot has it. Frozen files go by `Content.digest`.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from croupier.errors import InputError, SettingError
from croupier_server.program import Program
from croupier_tournaments.bots.imports import imported_files
from croupier_tournaments.bots.source import is_file, located
from croupier_tournaments.config.bot import BotSection, params_json
from croupier_tournaments.submissions.unpack.content import VERSION_DIGITS
from croupier_tournaments.submissions.unpack.litter import is_litter
from croupier_tournaments.submissions.unpack.members import MAX_FILES


def with_params(program: Program, params: Mapping[str, Any]) -> Program:
    """The same build with these parameters in place of its own of the same names.

    If that changes any, the version becomes that of its files, a plus sign and a hash of them all.
    """
    try:
        text = params_json(json.loads(program.params) | dict(params))
    except InputError as error:
        raise SettingError("params", str(error)) from None
    if text == program.params:
        return program
    version = f"{program.version.partition('+')[0]}+{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return replace(program, version=version, params=text)


def command_program(entry: BotSection, folder: Path) -> Program:
    """Its version follows the command, the files that it names or imports, and `entry.files`."""
    command = entry.command or ()
    named, patterns = set(_named_files(command, folder)), []
    for written in entry.files:
        if (path := located(folder, written)).exists():
            named.add(os.path.relpath(path, folder))
        elif written.startswith("!") or any(mark in written for mark in "*?["):
            patterns.append(written.replace("\\", "/").removeprefix("./").rstrip("/"))
        else:
            raise SettingError("files", f"there is no {path}")
    hashed = [path for file in sorted(named) for path in _files_under(folder / file)]
    known = {path.resolve() for path in hashed}
    found = {*imported_files(command, folder), *_matching(patterns, folder)}
    more = sorted({os.path.relpath(path, folder) for path in found if path.resolve() not in known})

    digest = hashlib.sha256(json.dumps([list(command), entry.protocol]).encode())
    if more:
        digest.update(json.dumps(more).encode())
    for path in [*hashed, *(folder / file for file in more)]:
        with suppress(PermissionError), path.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    version, files = digest.hexdigest()[:VERSION_DIGITS], tuple(sorted([*named, *more]))
    return Program(entry.name, version, command, folder, entry.protocol, files=files)


def _named_files(command: Sequence[str], folder: Path) -> Iterator[str]:
    for before, word in zip(["", *command], command, strict=False):
        if before == "-m" and (top := word.partition(".")[0]).isidentifier():
            yield from (file for file in (top, f"{top}.py") if (folder / file).exists())
        for file in (word, word.partition("=")[2]):
            if is_file(folder / file):
                yield file


def _files_under(path: Path) -> list[Path]:
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [each for each in found if each.is_file() and "__pycache__" not in each.parts]


def _matching(patterns: list[str], folder: Path) -> list[Path]:
    """A * also crosses folders. Litter, hidden files and virtual environments never match."""
    unwanted = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    if not wanted:
        return []

    def matches(path: Path, among: list[str]) -> bool:
        return any(fnmatchcase(path.relative_to(folder).as_posix(), each) for each in among)

    def counts(path: Path) -> bool:
        aside = path.name.startswith(".") or is_litter(path.name) or is_file(path / "pyvenv.cfg")
        return not (aside or matches(path, unwanted))

    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if counts(Path(parent, name))]
        paths = (Path(parent, name) for name in files)
        found += [path for path in paths if matches(path, wanted) and counts(path)]
        if len(found) > MAX_FILES:
            problem = f'more than the limit of {MAX_FILES:,} match: leave some out, as "!FOLDER"'
            raise SettingError("files", problem)
    return list(filter(is_file, found))

"""Computes bots' versions. Stored games count for a bot only while its version is unchanged.

Results are stored under these hashes, so the same files must hash alike in every release. A bot
that comes as a folder or an archive takes its version from `Content.digest` instead.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from croupier.errors import InputError, SettingError
from croupier_server.program import Program
from croupier_tournaments.bots.data import DataSearch, files_under, is_hidden_or_litter
from croupier_tournaments.bots.imports import imported_files, python_tree
from croupier_tournaments.bots.source import is_file, located
from croupier_tournaments.config.bot import BotSection, params_json
from croupier_tournaments.submissions.unpack.content import VERSION_DIGITS
from croupier_tournaments.submissions.unpack.litter import ALWAYS_BUILT
from croupier_tournaments.submissions.unpack.manifest import MANIFEST, MAX_MANIFEST, without_game
from croupier_tournaments.submissions.unpack.members import MAX_FILES
from croupier_tournaments.submissions.unpack.outputs import is_croupiers, is_database


def with_params(program: Program, params: Mapping[str, Any]) -> Program:
    """The same program, with `params` overriding its own parameters of the same names.

    If any value changes, the version becomes FILES+HASH: the version of the program's files, and a
    hash of all its parameters.
    """
    try:
        text = params_json(json.loads(program.params) | dict(params))
    except InputError as error:
        raise SettingError("params", str(error)) from None
    if text == program.params:
        return program
    version = f"{program.version.partition('+')[0]}+{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return replace(program, version=version, params=text)


class CommandFiles:
    """What a command bot is made of: the files that its command names, the modules that they
    import, the data that any of those mention, and the entry's `files`."""

    def __init__(self, entry: BotSection, folder: Path) -> None:
        self._entry, self._folder = entry, folder
        self._hash, self._parse = cache(_file_hash), cache(python_tree)
        self._command = command = entry.command or ()
        self._named = set(_named_files(command, folder))
        listed: set[str] = set()
        patterns = []
        for written in entry.files:
            if (path := located(folder, written)).exists():
                listed.add(os.path.relpath(path, folder))
            elif written.startswith("!") or any(mark in written for mark in "*?["):
                patterns.append(written.replace("\\", "/").removeprefix("./").rstrip("/"))
            else:
                raise SettingError("files", f"there is no {path}")
        self._listed = listed
        self._unwanted = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
        self._code = imported_files(command, folder, self._parse)
        self._matched = self._matching([each for each in patterns if not each.startswith("!")])

    def program(self) -> Program:
        folder, entry = self._folder, self._entry
        named = {name for name in self._named if self._may_be_data(folder / name)}
        programs = [folder / name for name in named if is_file(folder / name)]
        search = DataSearch(folder, self._may_be_data, self._parse)
        found = search.run(self._command, programs, self._code)
        matched = self._matched
        if not (named or found or entry.files) and is_file(folder / MANIFEST):
            # A command such as `cargo run` names no file, so its whole folder counts.
            matched = self._matching(["*"], ALWAYS_BUILT)
        found.update(path for path in matched if not self._is_output(path))
        named |= self._listed
        hashed = [
            path
            for name in sorted(named)
            for path in _files_under(folder / name)
            if path == folder / name or not self._is_output(path)
        ]
        version, more = self._version(hashed, found)
        files = tuple(sorted([*named, *more]))
        return Program(entry.name, version, self._command, folder, entry.protocol, files=files)

    def early_version(self) -> str:
        """The version as computed up to database revision 0006, which ignores data files."""
        names = sorted(self._named | self._listed)
        hashed = [path for name in names for path in _files_under(self._folder / name)]
        found = {*self._code, *self._matched}
        return self._version(hashed, found)[0]

    def _version(self, hashed: list[Path], found: set[Path]) -> tuple[str, list[str]]:
        """Returns the version, and the names of the `found` files that are not among `hashed`."""
        folder, known = self._folder, {path.resolve() for path in hashed}
        more = sorted(
            {os.path.relpath(each, folder) for each in found if each.resolve() not in known}
        )
        digest = hashlib.sha256(json.dumps([list(self._command), self._entry.protocol]).encode())
        if more:
            digest.update(json.dumps(more).encode())
        for path in [*hashed, *(folder / name for name in more)]:
            digest.update(self._hash(path))
        return digest.hexdigest()[:VERSION_DIGITS], more

    def _matching(self, patterns: list[str], left_out: Sequence[str] = ()) -> list[Path]:
        """The matching files, less litter, hidden files and venvs. A * also matches a slash."""
        unwanted = [*self._unwanted, *left_out]

        def counts(path: Path) -> bool:
            return not (is_hidden_or_litter(path) or self._matches(path, unwanted))

        every = files_under(self._folder, counts) if patterns else ()
        found = list(
            islice((path for path in every if self._matches(path, patterns)), MAX_FILES + 1)
        )
        if len(found) > MAX_FILES:
            problem = f'more than the limit of {MAX_FILES:,} match: leave some out, as "!FOLDER"'
            raise SettingError("files", problem)
        return found

    def _matches(self, path: Path, patterns: list[str]) -> bool:
        name = os.path.relpath(path, self._folder)
        return any(fnmatchcase(name, pattern) for pattern in patterns)

    def _with_folders(self, path: Path) -> list[Path]:
        """The path, and each of its parent folders below the command's folder."""
        name = Path(os.path.relpath(path, self._folder))
        return [
            self._folder / each for each in (name, *name.parents) if each.name not in ("", "..")
        ]

    def _may_be_data(self, path: Path) -> bool:
        places = self._with_folders(path)
        return not (_is_log(path) or any(self._matches(each, self._unwanted) for each in places))

    def _is_output(self, path: Path) -> bool:
        places = self._with_folders(path)
        return _is_log(path) or any(is_croupiers(each, self._folder) for each in places)


def _is_log(path: Path) -> bool:
    return path.suffix.lower() in (".log", ".tmp")


def _file_hash(path: Path) -> bytes:
    """A database is never read: closing the file would release this process's locks on it."""
    with suppress(PermissionError):
        if path.name == MANIFEST and path.stat().st_size <= MAX_MANIFEST:
            return hashlib.sha256(without_game(path.read_bytes())).digest()
        if not is_database(path):
            with path.open("rb") as content:
                return hashlib.file_digest(content, "sha256").digest()
    return b""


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

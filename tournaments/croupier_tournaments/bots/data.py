"""Finds a command bot's data files: files that it uses, but neither runs nor imports."""

import glob
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from croupier_tournaments.bots.imports import Parse, imported_files
from croupier_tournaments.bots.mentions import names_in, python_mentions, words_in
from croupier_tournaments.bots.source import is_file
from croupier_tournaments.submissions.unpack.litter import ALWAYS_BUILT, is_litter
from croupier_tournaments.submissions.unpack.members import MAX_PATH
from croupier_tournaments.submissions.unpack.outputs import is_croupiers, is_database

_MAX_PROGRAM = 64 << 20
_MAX_SETTINGS = 1 << 20
"""A data file that is larger than this is not searched for the names of other files."""


def is_hidden_or_litter(path: Path) -> bool:
    return path.name.startswith(".") or is_litter(path.name) or is_file(path / "pyvenv.cfg")


def files_under(folder: Path, counts: Callable[[Path], bool]) -> Iterator[Path]:
    """Yields the files that `counts` accepts, and enters only the folders that it accepts."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if counts(Path(parent, name))]
        yield from filter(counts, filter(is_file, (Path(parent, name) for name in files)))


class DataSearch:
    """Finds the paths that a bot's files mention, recursively, keeping those that are `wanted`."""

    def __init__(self, folder: Path, wanted: Callable[[Path], bool], parse: Parse) -> None:
        self._folder, self._wanted, self._parse = folder, wanted, parse
        self._found: set[Path] = set()
        self._taken: set[tuple[str, Path]] = set()

    def run(self, command: Sequence[str], named: Collection[Path], code: set[Path]) -> set[Path]:
        """The bot's code and data, from the files `named` in its command and its Python `code`."""
        pending = {*named, *code}
        for word in words_in(command):
            pending.update(self._take(word, self._folder, named))
        searched: set[Path] = set()
        while new := pending - searched:
            if scripts := [str(file.absolute()) for file in sorted(new - code)]:
                code = code | imported_files(scripts, self._folder, self._parse)
            pending = {path for file in new - code for path in self._in_other(file, file in named)}
            if not code <= searched:
                pending.update(self._in_python(sorted(code)))
            searched |= new | code
        return self._found | code

    def _in_python(self, files: list[Path]) -> Iterator[Path]:
        modules = [self._parse(_content(file, _MAX_PROGRAM)) for file in files]
        for index, text in set(python_mentions(modules)):
            home = files[index].parent
            # Drop a computed prefix: it is probably one of the folders that are tried below.
            text = re.sub(r"^(\*/)+", "", text)
            above = [home / ".."] if "." in text[1:] and "*" not in text else []
            for start in {self._folder, home, *above}:
                yield from self._take(text, start, files)
                if re.fullmatch(r"\.\w+", text):  # as in with_suffix(".json")
                    yield from self._take(f"*{text}", start, files)

    def _in_other(self, file: Path, is_program: bool) -> Iterator[Path]:
        """Searches a file that is not Python for the names of other files.

        A compiled program outside the bot's folder is taken to be an interpreter, and is skipped.
        """
        content = _content(file, _MAX_PROGRAM if is_program else _MAX_SETTINGS)
        if b"\0" not in content or (is_program and _holds(self._folder, file)):
            for start in {self._folder, file.parent}:
                with suppress(OSError):
                    for name in names_in(content, [each.name for each in start.iterdir()]):
                        yield from self._take(glob.escape(name), start, [file])

    def _take(self, text: str, start: Path, code: Collection[Path]) -> Iterator[Path]:
        """Records the files that a path or pattern matches. Yields those that it names exactly."""
        if (text, start) in self._taken:
            return
        self._taken.add((text, start))
        for path in _expanded(text, start):
            if is_file(path) and "*" not in text:
                if self._wanted(path) and not (is_litter(path.name) or is_database(path)):
                    self._found.add(path)
                    yield path
            elif is_file(path):
                self._found.update(filter(self._counts, [path]))
            elif self._counts(path) and not any(_holds(path, own) for own in (self._folder, *code)):
                self._found.update(files_under(path, self._counts))

    def _counts(self, path: Path) -> bool:
        aside = is_hidden_or_litter(path) or path.name in ALWAYS_BUILT
        return not aside and self._wanted(path) and not is_croupiers(path, self._folder)


def _expanded(text: str, start: Path) -> list[Path]:
    """The files and folders that a path or pattern matches.

    A path that starts with / or ~ counts only if it is a file with an extension, because paths such
    as /usr/lib and /proc/self/status are not a bot's data.
    """
    parts = [part for part in text.split("/") if part not in ("", ".", "..")]
    if not parts or len(text) > MAX_PATH:
        return []
    has_extension = re.search(r"\.\w+$", text)
    if elsewhere := text.startswith(("/", "~")):
        if not has_extension or "*" in "".join(parts[:-1]):
            return []
    elif any(part.startswith(".") for part in parts):
        return []
    elif "*" in text and not (has_extension or re.search(r"\w/", text)):
        return []  # A pattern such as f"{count}s" is too vague to be a path.
    with suppress(ValueError):  # The text has a character that no file name can have.
        pattern = os.path.expanduser(text)  # noqa: PTH111  (Path's raises for an unknown user)
        matches = glob.glob(pattern, root_dir=start)  # noqa: PTH207
        paths = [Path(os.path.normpath(start / match)) for match in matches]
        return list(filter(is_file, paths)) if elsewhere else paths
    return []


def _holds(folder: Path, path: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _content(file: Path, limit: int) -> bytes:
    with suppress(OSError):
        return file.read_bytes() if file.stat().st_size <= limit else b""
    return b""

"""A bot's frozen files, and the hash that names them."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Self

from croupier.errors import InputError
from croupier.text import decode
from croupier_tournaments.submissions.unpack.archives import DAMAGE, check_unpacked
from croupier_tournaments.submissions.unpack.manifest import (
    MANIFEST,
    Manifest,
    parse_manifest,
    without_game,
)
from croupier_tournaments.submissions.unpack.members import MAX_SIZE, check_files, split_path

VERSION_DIGITS = 12
"""A version is this many digits of a digest. Caches use more digits, to rule out collisions."""
_PLAYER_DIGITS = 32

_SOURCE_SUFFIXES = """
    .py .sh .bash .pl .pm .rb .lua .ts .js .mjs .cjs .go .rs .java .kt .c .cc .cpp .cxx .h .hh .hpp
    .proto .toml .lock .mod .sum .cmake .mk .md
"""
_SOURCE_NAMES = """
    Makefile makefile CMakeLists.txt pom.xml package.json package-lock.json tsconfig.json
    .gitignore .clang-format
"""
_SOURCES = frozenset((_SOURCE_SUFFIXES + _SOURCE_NAMES).split())


def mended(name: str, data: bytes) -> bytes:
    """Source code or a script as UTF-8 with no BOM and Unix line ends. Data stays as it is."""
    file, text = PurePosixPath(name), data
    with suppress(InputError):  # source in a legacy encoding still has its line ends mended
        text = decode(data).encode()
    is_source = text.startswith(b"#!") or file.name in _SOURCES or file.suffix.lower() in _SOURCES
    return text.replace(b"\r\n", b"\n") if is_source and b"\0" not in text else data


@dataclass(frozen=True)
class Content:
    files: Mapping[str, bytes]
    """Each file's bytes, by relative POSIX path. Modification times and modes are not kept."""

    @cached_property
    def manifest(self) -> Manifest:
        return parse_manifest(self.files[MANIFEST])

    @cached_property
    def player(self) -> "Content":
        """The files that are built and run: these files, without the [game] table of bot.toml.

        That table only tells the author's commands which game to play. Leaving it out ensures that
        editing it cannot change how the bot plays.
        """
        manifest = self.files.get(MANIFEST, b"")
        rest = without_game(manifest)
        return self if rest == manifest else Content({**self.files, MANIFEST: rest})

    @cached_property
    def digest(self) -> str:
        """A hash of the exact files. The first half, and so the version, is that of `player`."""
        return player_of(self.player._hash) + self._hash[_PLAYER_DIGITS:]

    @cached_property
    def _hash(self) -> str:
        whole = hashlib.sha256()
        for name, data in sorted(self.files.items()):
            whole.update(b"%b\0%d\0" % (name.encode(), len(data)))
            whole.update(data)
        return whole.hexdigest()

    def write(self, folder: Path) -> None:
        for name, data in self.files.items():
            write_file(folder, name, data)

    def packed(self) -> bytes:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, data in sorted(self.files.items()):
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    @classmethod
    def unpacked(cls, data: bytes) -> Self:
        """Undoes `packed`. The database may be a stranger's, so the archive is checked."""
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = archive.infolist()
                check_files(len(members))
                check_unpacked(sum(member.file_size for member in members), MAX_SIZE)
                return cls({"/".join(split_path(m.filename)): archive.read(m) for m in members})
        except InputError:
            raise
        except DAMAGE as error:
            raise InputError(f"its stored files are damaged: {error}") from None


def player_of(digest: str | None) -> str:
    """The part of a digest that is the same for all contents that differ only in their [game]."""
    return (digest or "")[:_PLAYER_DIGITS]


def write_file(folder: Path, name: str, data: bytes) -> None:
    """Writes a file that anyone may read and run, because archives lose execute bits and a
    container runs as another user."""
    for parent in reversed(PurePosixPath(name).parents):
        if not (folder / parent).is_dir():
            (folder / parent).mkdir()
            (folder / parent).chmod(0o755)
    (folder / name).write_bytes(data)
    (folder / name).chmod(0o755)

"""A bot's frozen files, and the hash that names them."""

import codecs
import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Self

from croupier.errors import InputError
from croupier.text import decode
from croupier_tournaments.submissions.unpack.manifest import MANIFEST, Manifest, parse_manifest

VERSION_DIGITS = 12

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
    file = PurePosixPath(name)
    script = data.startswith((b"#!", codecs.BOM_UTF8 + b"#!"))
    if not (script or file.name in _SOURCES or file.suffix.lower() in _SOURCES):
        return data
    try:
        text = decode(data).encode()
    except InputError:  # in a legacy encoding, whose line ends can still be mended
        text = data.removeprefix(codecs.BOM_UTF8)
    return data if b"\0" in text else text.replace(b"\r\n", b"\n")


@dataclass(frozen=True)
class Content:
    files: Mapping[str, bytes]
    """By relative POSIX path. Times and modes are no part of it."""

    @cached_property
    def manifest(self) -> Manifest:
        return parse_manifest(self.files[MANIFEST])

    @cached_property
    def digest(self) -> str:
        whole = hashlib.sha256()
        for name, data in sorted(self.files.items()):
            whole.update(b"%b\0%d\0" % (name.encode(), len(data)))
            whole.update(data)
        return whole.hexdigest()

    @property
    def version(self) -> str:
        """For people. What strangers could make collide is keyed by the whole digest."""
        return self.digest[:VERSION_DIGITS]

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
        """Undoes `packed`. Not for anybody else's archives."""
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return cls({name: archive.read(name) for name in archive.namelist()})


def write_file(folder: Path, name: str, data: bytes) -> None:
    """Anyone may read and run it: archives lose run bits, and a container has its own user."""
    for parent in reversed(PurePosixPath(name).parents):
        if not (folder / parent).is_dir():
            (folder / parent).mkdir()
            (folder / parent).chmod(0o755)
    (folder / name).write_bytes(data)
    (folder / name).chmod(0o755)

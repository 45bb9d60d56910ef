"""Packs bots' files and images on the runner's machine, for workers that share no disk with it."""

import hashlib
import os
import platform
import tarfile
import tempfile
import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from croupier.cache import cache_folder
from croupier.errors import CroupierError
from croupier_server.launchers.docker.engine import engine, engine_errors
from croupier_server.program import Program
from croupier_tournaments.cluster.cargo import Cargo, FilesCargo, ImageCargo

PIECE_BYTES = 1 << 20


def scratch_file() -> IO[bytes]:
    """An unnamed file, so a kill leaves nothing behind. It avoids /tmp, which may be in memory."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryFile(dir=cache_folder())


class Depot:
    """Packs each bot's files and each image once, into one scratch file. A worker that joins late
    therefore gets the same bytes as the others, even if the bot was edited since. Methods block."""

    def __init__(self) -> None:
        self._file, self._lock = scratch_file(), threading.Lock()
        self._spans: dict[Hashable, range] = {}
        self._files: dict[Hashable, FilesCargo] = {}

    def files_of(self, program: Program) -> FilesCargo:
        if (key := (program.folder, program.files, program.version)) not in self._files:
            digest, span = hashlib.sha256(), self._packed(key, lambda: self._add_files(program))
            for piece in self._read(span):
                digest.update(piece)
            self._spans[files := FilesCargo(digest.hexdigest())] = span
            self._files[key] = files
        return self._files[key]

    def pieces(self, cargo: Cargo) -> Iterator[bytes]:
        """Yields the cargo's archive in pieces. An image is packed only when a machine lacks it."""
        if isinstance(cargo, ImageCargo):
            self._packed(cargo, lambda: self._add_image(cargo.id))
        yield from self._read(self._spans[cargo])

    def close(self) -> None:
        self._file.close()

    def _packed(self, key: Hashable, add: Callable[[], None]) -> range:
        with self._lock:
            if key not in self._spans:
                start = self._file.tell()
                try:
                    add()
                    self._file.flush()
                except BaseException:
                    self._file.truncate(self._file.seek(start))
                    raise
                self._spans[key] = range(start, self._file.tell())
            return self._spans[key]

    def _read(self, span: range) -> Iterator[bytes]:
        for at in span[::PIECE_BYTES]:
            yield os.pread(self._file.fileno(), min(PIECE_BYTES, span.stop - at), at)

    def _add_image(self, id: str) -> None:
        with engine_errors("save an image for the cluster"):
            self._file.writelines(engine().get_image(id))

    def _add_files(self, program: Program) -> None:
        """The archive mirrors the runner's folders, so that relative paths keep their meaning."""
        folder = program.folder
        assert folder
        try:
            with tarfile.open(fileobj=self._file, mode="w|") as tar:
                tar.add(folder.resolve(), _mirrored(folder), False, filter=_timeless)
                for path in (folder / file for file in program.files):
                    tar.add(path.resolve(), _mirrored(path), filter=_timeless)
        except OSError as error:
            raise CroupierError(f'cannot pack "{program.name}" for the cluster: {error}') from None


def image_of(program: Program) -> ImageCargo:
    assert program.image
    return ImageCargo(program.built_in or program.image, platform.machine())


def for_shipping(program: Program) -> Program:
    """Omits an interpreter outside the bot's folder. The worker's machine must have its own."""
    assert program.folder
    if program.image or program.command[0] not in program.files:
        return program
    first, *rest = program.command
    if (program.folder / first).resolve().is_relative_to(program.folder.resolve()):
        return program
    files = tuple(file for file in program.files if file != first)
    return replace(program, command=(str(program.folder / first), *rest), files=files)


def relocated(program: Program, root: Path) -> Program:
    """The program as it runs from its unpacked files."""
    assert program.folder

    def moved(word: str) -> str:
        for file in program.files:
            if Path(file).is_absolute() and file in (word, word.partition("=")[2]):
                return word.removesuffix(file) + str(root / _mirrored(Path(file)))
        return word

    command = tuple(map(moved, program.command))
    return replace(program, command=command, folder=root / _mirrored(program.folder))


def _mirrored(path: Path) -> str:
    return os.path.normpath(path.absolute()).lstrip("/") or "."


def _timeless(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    member.mtime = member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if "__pycache__" in member.name.split("/") else member

"""A bot's files, packed for a worker that shares no disk with the runner."""

import hashlib
import io
import os
import shutil
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from croupier_server.program import Program


class Bundle(NamedTuple):
    """A tar file that mirrors the runner's paths, so that relative ones keep their meaning."""

    hash: str
    data: bytes

    @classmethod
    def of(cls, program: Program) -> "Bundle":
        assert program.folder
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as tar:
            tar.add(program.folder.resolve(), _mirrored(program.folder), False, filter=_timeless)
            for file in program.files:
                path = program.folder / file
                tar.add(path.resolve(), _mirrored(path), filter=_timeless)
        return cls(hashlib.sha256(buffer.getvalue()).hexdigest(), buffer.getvalue())

    def unpack(self, shelf: Path) -> Path:
        """Once for each hash. Returns the folder that stands for the runner's root."""
        if not (root := shelf / self.hash).exists():
            shelf.mkdir(parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(dir=shelf))
            with tarfile.open(fileobj=io.BytesIO(self.data)) as tar:
                tar.extraction_filter = lambda member, _: member  # the runner made it
                tar.extractall(draft)
            try:
                draft.rename(root)
            except OSError:  # another thread was first
                shutil.rmtree(draft)
        return root


def for_shipping(program: Program) -> Program:
    """An interpreter that lies outside the bot's folder is the worker's to provide."""
    assert program.folder
    if program.image or program.command[0] not in program.files:
        return program
    first, *rest = program.command
    if (program.folder / first).resolve().is_relative_to(program.folder.resolve()):
        return program
    files = tuple(file for file in program.files if file != first)
    return replace(program, command=(str(program.folder / first), *rest), files=files)


def relocated(program: Program, root: Path) -> Program:
    """The program as it runs from an unpacked bundle."""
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

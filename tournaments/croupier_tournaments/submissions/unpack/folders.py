"""Lists a folder, without following its links."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from croupier.errors import InputError
from croupier_tournaments.submissions.unpack.members import (
    ListedFile,
    Parts,
    check_entries,
    check_length,
    shown,
    split_path,
)
from croupier_tournaments.submissions.unpack.outputs import is_database


def folder_members(folder: Path, skip: Callable[[Parts], bool]) -> Iterator[ListedFile]:
    folder = folder.resolve()
    pending: list[tuple[Path, Parts]] = [(folder, ())]
    count = 0
    while pending:
        parent, above = pending.pop()
        with os.scandir(parent) as entries:
            for entry in entries:
                check_entries(count := count + 1)
                file, path = Path(entry.path), above + split_path(entry.name)
                if any(skip(path[: end + 1]) for end in range(len(above), len(path))):
                    continue
                if entry.is_symlink():
                    yield ListedFile(path, link=_target(file, folder))
                elif entry.is_dir():
                    check_length(path)
                    pending.append((file, path))
                elif not is_database(file):
                    size = entry.stat().st_size
                    read = partial(_read, file, path, size)
                    yield ListedFile(path, size, read, special=not entry.is_file())


def _target(link: Path, folder: Path) -> str:
    target = link.readlink()
    return os.path.relpath(target, link.parent) if target.is_relative_to(folder) else str(target)


def _read(file: Path, path: Parts, size: int) -> bytes:
    with file.open("rb") as opened:
        data = opened.read(size + 1)
    if len(data) != size:
        raise InputError(f"{shown(path)} changed while it was being read")
    return data

"""Folders that are made once and kept between runs."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from croupier.cache import cache_folder

KEPT_DAYS = 30


def _shelf() -> Path:
    shelf = cache_folder() / "builds"
    shelf.mkdir(mode=0o700, parents=True, exist_ok=True)
    return shelf


def slot_for(*key: str) -> Path:
    """The cache folder for that key. It may not exist yet."""
    return _shelf() / hashlib.sha256(os.fsencode("\0".join(key))).hexdigest()[:32]


@contextmanager
def locked(slot: Path) -> Iterator[None]:
    """Excludes other threads and processes, and marks the slot as used now."""
    with FileLock(slot.with_suffix(".lock")):
        yield
        os.utime(slot)


def remove(folder: Path) -> None:
    """Removes the folder, even if a build has left read-only folders in it."""
    for parent, children, _ in os.walk(folder):
        for child in (Path(parent, name) for name in children):
            if not child.is_symlink():
                with suppress(OSError):
                    child.chmod(0o755)
    shutil.rmtree(folder, ignore_errors=True)


def evict_unused() -> None:
    oldest = time.time() - KEPT_DAYS * 86_400

    def unused(slot: Path) -> bool:
        return slot.is_dir() and slot.stat().st_mtime < oldest

    for slot in _shelf().iterdir():
        with suppress(OSError):  # This includes the timeout on a slot that is in use.
            if unused(slot):
                with FileLock(slot.with_suffix(".lock"), timeout=0):
                    if unused(slot):
                        (slot / "log").unlink(missing_ok=True)
                        remove(slot)

"""Folders that are made once and kept between runs."""

import fcntl
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

KEPT_DAYS = 30


def cache_folder() -> Path:
    if chosen := os.environ.get("CROUPIER_CACHE"):
        return Path(chosen).expanduser().resolve()
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(os.environ.get("XDG_CACHE_HOME") or usual).expanduser().resolve() / "croupier"


def _shelf() -> Path:
    shelf = cache_folder() / "builds"
    shelf.mkdir(mode=0o700, parents=True, exist_ok=True)
    return shelf


def slot_for(*key: str) -> Path:
    """A path that is the key's alone. It may not exist yet."""
    return _shelf() / hashlib.sha256(os.fsencode("\0".join(key))).hexdigest()[:32]


@contextmanager
def locked(slot: Path) -> Iterator[None]:
    """Excludes other threads and processes, and marks the slot as used now."""
    with slot.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.utime(lock.fileno())
        yield


def remove(folder: Path) -> None:
    """Also where a build has left read-only folders."""
    for parent, children, _ in os.walk(folder):
        for child in (Path(parent, name) for name in children):
            if not child.is_symlink():
                with suppress(OSError):
                    child.chmod(0o755)
    shutil.rmtree(folder, ignore_errors=True)


def evict_unused() -> None:
    """Empty lock files stay, as another process may be about to lock one."""
    oldest = time.time() - KEPT_DAYS * 86_400
    for slot in _shelf().iterdir():
        if slot.is_dir():
            with suppress(OSError), slot.with_suffix(".lock").open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.fstat(lock.fileno()).st_mtime < oldest:
                    (slot / "log").unlink(missing_ok=True)
                    remove(slot)

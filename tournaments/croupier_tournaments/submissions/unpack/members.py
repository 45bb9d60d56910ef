"""The entries of a folder or archive, and the limits on them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

from croupier.errors import InputError

MAX_ARCHIVE = 64 << 20
MAX_SIZE = 128 << 20
MAX_FILES = 5_000
"""MAX_FILES and MAX_SIZE count only kept files. MAX_ENTRIES and MAX_UNPACKED count litter too."""
MAX_ENTRIES = 50_000
MAX_UNPACKED = 512 << 20
MAX_EXPANSION = 100
EXPANSION_FROM = 32 << 20
"""MAX_EXPANSION applies only to an archive that unpacks to more than this many bytes."""
MAX_PATH = 512
MAX_DEPTH = 32

Parts = tuple[str, ...]


class ListedFile(NamedTuple):
    """A file or a link. Folders are implied."""

    path: Parts
    size: int = 0
    read: Callable[[], bytes] = bytes
    link: str | None = None
    """A link's target, relative to the folder that holds the link. None for a file."""
    special: bool = False
    """A device, pipe or socket."""


Listing = Callable[[Callable[[Parts], bool]], Iterable[ListedFile]]
"""Lists a folder or archive, skipping the paths for which the given function returns true."""


def shown(path: Parts) -> str:
    return f'"{"/".join(path)[:200]}"'


def is_absolute(path: str) -> bool:
    return bool(re.match(r"[/\\]|[A-Za-z]:[/\\]", path))


def split_path(written: str) -> Parts:
    """The parts of a member's name, the same whichever system wrote it."""
    try:
        written.encode()
    except UnicodeEncodeError:
        written = written.encode(errors="surrogateescape").decode("latin-1")
    words = re.split(r"[/\\]", unicodedata.normalize("NFC", written))
    path = tuple(word for word in words if word not in ("", "."))
    if is_absolute(written) or ".." in path:
        raise InputError(f"the path {shown((written,))} leaves the bot's folder")
    if "\0" in written:
        raise InputError(f"the path {shown(path)} holds a null character")
    return path


def check_length(path: Parts) -> None:
    if len(path) > MAX_DEPTH:
        raise InputError(f"{shown(path)} is more than {MAX_DEPTH} folders deep")
    if len("/".join(path).encode()) > MAX_PATH or any(len(part.encode()) > 255 for part in path):
        raise InputError(
            f"the path {shown(path)} is too long: the limit is {MAX_PATH} bytes, and 255 for a name"
        )


def check_files(count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"has more than the limit of {MAX_FILES:,} files")


def check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise InputError(f"has more than the limit of {MAX_ENTRIES:,} entries")

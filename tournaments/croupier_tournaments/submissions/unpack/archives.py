"""Lists an untrusted zip or tar archive. No name from the archive is used here to write a file."""

import gzip
import io
import posixpath
import stat
import struct
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from croupier.errors import InputError
from croupier_tournaments.submissions.unpack.members import (
    EXPANSION_FROM,
    MAX_ARCHIVE,
    MAX_DEPTH,
    MAX_EXPANSION,
    MAX_PATH,
    MAX_UNPACKED,
    ListedFile,
    Listing,
    Parts,
    check_entries,
    is_absolute,
    shown,
    split_path,
)

MAX_INDEX_SECONDS = 10.0
"""CPU time for listing a tar archive, whose headers can be made slow to parse."""
_MAX_TAR_HEADER = 16 << 10
_UTF8_FLAG, _ENCRYPTED_FLAG, _UNICODE_PATH = 0x800, 0x1, 0x7075
_OTHER_FORMATS = {
    b"Rar!": "RAR",
    b"7z\xbc\xaf": "7-Zip",
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "Zstandard",
}
# What the standard library raises on a damaged archive.
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    struct.error,
    EOFError,
    ValueError,
    IndexError,
    OverflowError,
    RuntimeError,
)


@contextmanager
def archive_listing(data: bytes) -> Iterator[Listing]:
    """The format is told from the content, as browsers and people rename archives."""
    if len(data) > MAX_ARCHIVE:
        raise InputError(f"is larger than the limit of {MAX_ARCHIVE >> 20} MiB for an archive")
    if data.startswith(b"PK"):
        with _damage_worded():
            members = list(_zip_members(data))
        yield partial(without, members)
    elif data.startswith(b"\x1f\x8b") or data[257:262] == b"ustar":
        with tempfile.TemporaryFile() as plain:
            with _damage_worded():
                _gunzip(data, plain)
                members = list(_tar_members(plain, len(data)))
            yield partial(without, members)
    else:
        kinds = [name for mark, name in _OTHER_FORMATS.items() if data.startswith(mark)]
        found = f"is a {kinds[0]} archive" if kinds else "is not an archive" if data else "is empty"
        raise InputError(f"{found}: give a folder, a .zip, a .tar.gz or a Python file")


@contextmanager
def _damage_worded() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"is damaged or cut short ({str(error)[:200]}): pack it again") from None


def without(members: list[ListedFile], skip: Callable[[Parts], bool]) -> Iterator[ListedFile]:
    for member in members:
        depth = min(len(member.path), MAX_DEPTH)
        if not any(skip(member.path[: end + 1]) for end in range(depth)):
            yield member


def check_unpacked(size: int, packed: int) -> None:
    if size > MAX_UNPACKED:
        raise InputError(f"unpacks to more than the limit of {MAX_UNPACKED >> 20} MiB")
    if size > max(EXPANSION_FROM, MAX_EXPANSION * packed):
        raise InputError(f"expands more than the limit of {MAX_EXPANSION} times")


def _path(name: str) -> Parts:
    if len(name) > 2 * MAX_PATH:
        raise InputError(f"the path {shown((name,))} is too long: the limit is {MAX_PATH} bytes")
    return split_path(name)


def _zip_members(data: bytes) -> Iterator[ListedFile]:
    # Counts the entries' signatures, because the count that the archive states may be false.
    check_entries(data.count(b"PK\1\2"))
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_unpacked(sum(info.file_size for info in archive.infolist()), len(data))
    if sum(info.compress_size for info in archive.infolist()) > len(data):
        raise zipfile.BadZipFile("its files overlap")
    for info in archive.infolist():
        name = _zip_name(info)
        path, mode = _path(name), info.external_attr >> 16
        if not path or name.endswith(("/", "\\")) or stat.S_ISDIR(mode):
            continue
        if info.flag_bits & _ENCRYPTED_FLAG:
            raise InputError("has a password: pack it again without one")
        # zipfile bounds what it inflates at a time for Deflate only.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{shown(path)} has an unusual compression method: use Deflate")
        read = partial(_read_zipped, archive, info)
        if stat.S_ISLNK(mode) and info.file_size <= MAX_PATH:
            yield ListedFile(path, link=read().decode(errors="replace"))
        else:
            yield ListedFile(path, info.file_size, read)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """An entry's name. Many tools write UTF-8 without setting the flag, or use an extra field."""
    extra = info.extra[:1024]
    while len(extra) >= 4:
        kind, length = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and length > 5:
            return extra[9 : 4 + length].decode()
        extra = extra[4 + length :]
    if not info.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return info.orig_filename.encode("cp437").decode()
    return info.orig_filename


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with _damage_worded(), archive.open(info) as file:
        return file.read(info.file_size + 1)


def _gunzip(data: bytes, into: IO[bytes]) -> None:
    packed = io.BytesIO(data)
    source = gzip.GzipFile(fileobj=packed) if data.startswith(b"\x1f\x8b") else packed
    while chunk := source.read(1 << 20):
        check_unpacked(into.tell() + len(chunk), len(data))
        into.write(chunk)
    into.seek(0)


class _Headers(io.RawIOBase):
    """Limits the size and time of tarfile's reads, since it believes any length in a header."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._deadline = time.thread_time() + MAX_INDEX_SECONDS

    def read(self, size: int = -1) -> bytes:
        if not 0 <= size <= _MAX_TAR_HEADER:
            raise InputError(f"has a header larger than the limit of {_MAX_TAR_HEADER >> 10} KiB")
        if time.thread_time() > self._deadline:
            raise InputError(f"takes longer than the limit of {MAX_INDEX_SECONDS:g} s to list")
        return self._file.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        if not 0 <= offset <= 2 * MAX_UNPACKED:
            raise tarfile.ReadError("a size is out of range")
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()


def tar_entries(file: IO[bytes]) -> Iterator[tuple[Parts, tarfile.TarInfo]]:
    """The entries of an uncompressed tar archive, less its folders."""
    with _damage_worded(), tarfile.TarFile(fileobj=_Headers(file), encoding="utf-8") as archive:
        for count, info in enumerate(iter(archive.next, None), 1):
            check_entries(count)
            path = _path(info.name)
            if info.size < 0 or info.issparse() or len(info.pax_headers) > 64:
                raise tarfile.ReadError(f"{shown(path)} is not a plain file")
            if path and not info.isdir():
                yield path, info


def _tar_members(file: IO[bytes], packed: int) -> Iterator[ListedFile]:
    for path, info in tar_entries(file):
        if info.issym():
            yield ListedFile(path, link=info.linkname)
        elif info.islnk():  # A hard link's target is named from the top of the archive.
            target = posixpath.relpath(f"/{info.linkname}", "/" + "/".join(path[:-1]))
            leaves = is_absolute(info.linkname) or ".." in info.linkname.split("/")
            yield ListedFile(path, link=f"/{info.linkname.lstrip('/')}" if leaves else target)
        else:
            check_unpacked(info.size, packed)
            yield ListedFile(
                path, info.size, partial(read_tarred, file, info), special=not info.isreg()
            )


def read_tarred(file: IO[bytes], info: tarfile.TarInfo) -> bytes:
    file.seek(info.offset_data)
    return file.read(info.size)

"""Finds the bot in a folder, an archive or a lone Python file."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from croupier.errors import InputError, errors_in
from croupier.text import MAX_NAME, printable, read_up_to
from croupier_tournaments.submissions.unpack.archives import archive_listing, without
from croupier_tournaments.submissions.unpack.content import Content, mended
from croupier_tournaments.submissions.unpack.folders import folder_members
from croupier_tournaments.submissions.unpack.links import without_links
from croupier_tournaments.submissions.unpack.litter import ALWAYS_BUILT, build_outputs, is_litter
from croupier_tournaments.submissions.unpack.manifest import (
    MANIFEST,
    MAX_MANIFEST,
    Manifest,
    lone_file_manifest,
    parse_manifest,
)
from croupier_tournaments.submissions.unpack.members import (
    MAX_ARCHIVE,
    MAX_SIZE,
    ListedFile,
    Listing,
    Parts,
    check_files,
    shown,
)
from croupier_tournaments.submissions.unpack.outputs import REPORT_MARK

MAX_WRAPPERS = 4
_ARCHIVE_SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")
_FOLDER_MARKS = ("pyvenv.cfg", REPORT_MARK)  # A folder with either file is no part of the bot.


class Upload(NamedTuple):
    """An archive or a Python file that is not on disk. Its name is never used as a path."""

    filename: str
    data: bytes


class HandIn(NamedTuple):
    """One student's files from a class's download."""

    filename: str
    members: list[ListedFile]
    origin: str
    """The download's full path, plus the file's name if the download does not name its student."""
    problem: str = ""
    """Set if it is unclear which of the student's files to take, and says why."""


BotFiles = Path | Upload | HandIn


def read_bot(source: BotFiles) -> Content:
    """Raises InputError, with a message that is worded to follow the name of the source."""
    try:
        if isinstance(source, HandIn):
            if source.problem:
                raise InputError(source.problem)
            if not (only := _only_bot(source.members)):
                return _content(partial(without, source.members), exact=True)
            source = only
        if isinstance(source, Path):
            if source.is_dir():
                return _content(partial(folder_members, source), exact=True)
            if is_manifest(source):
                return read_bot(source.parent)
            if source.exists() and not source.is_file():
                raise InputError("is not a file or a folder")
            source = Upload(source.name, read_up_to(source, MAX_ARCHIVE))
        if source.filename.lower().endswith(".py"):
            return _lone_file(source)
        with archive_listing(source.data) as listing:
            return _content(listing, exact=False)
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        where = "" if error.filename == str(source) else f"{error.filename}: "
        raise InputError(f"{where}{error.strerror}") from None


def own_name(source: BotFiles) -> str | None:
    """The name in the bot's manifest, or None if the bot cannot be read."""
    try:
        return read_bot(source).manifest.name
    except InputError:
        return None


def label_of(source: BotFiles) -> str:
    if isinstance(source, Path):
        filename = Path(os.path.normpath(source.absolute())).name
    else:
        filename = source.filename
    return " ".join(printable(filename[-200:]).split())


def origin_of(source: BotFiles) -> str:
    """The full path that the bot's files came from, or "" for an upload."""
    if isinstance(source, Path):
        return printable(os.path.realpath(source.parent if is_manifest(source) else source))
    return printable(source.origin) if isinstance(source, HandIn) else ""


def is_archive(filename: str) -> bool:
    return filename.lower().endswith(_ARCHIVE_SUFFIXES)


def is_manifest(path: Path) -> bool:
    return path.name.lower() == MANIFEST and path.is_file()


def manifest_running(script: Path) -> Manifest | None:
    """The bot.toml beside a script, if its run command names that script."""
    if not is_manifest(file := script.with_name(MANIFEST)):
        return None
    with errors_in(script.parent):
        manifest = parse_manifest(mended(MANIFEST, read_up_to(file, MAX_MANIFEST)))
    return manifest if Path(script.name) in map(Path, manifest.run) else None


def stem(filename: str) -> str:
    name = PurePosixPath(filename.replace("\\", "/")).name
    endings = (end for end in (*_ARCHIVE_SUFFIXES, ".py") if name.lower().endswith(end))
    return name[: len(name) - len(next(endings, ""))]


def _only_bot(members: list[ListedFile]) -> Upload | None:
    """If there is no bot.toml, the only archive among the files, or else the only Python file."""
    names = {member: member.path[-1].lower() for member in members}
    found = [member for member, name in names.items() if is_archive(name)]
    found = found or [member for member, name in names.items() if name.endswith(".py")]
    if MANIFEST in names.values() or not found:
        return None
    if len(found) > 1:
        several = ", ".join(shown(member.path) for member in found[:5])
        raise InputError(f"has no {MANIFEST}, and several files that may be the bot: {several}")
    if found[0].special or found[0].size > MAX_ARCHIVE:
        raise InputError(f"{shown(found[0].path)} is no file within {MAX_ARCHIVE >> 20} MiB")
    return Upload(found[0].path[-1], found[0].read())


def _lone_file(upload: Upload) -> Content:
    if len(upload.data) > MAX_ARCHIVE:
        raise InputError(f"is larger than the limit of {MAX_ARCHIVE >> 20} MiB")
    # The file is always called bot.py. One called random.py would hide the module of that name.
    manifest = lone_file_manifest(stem(upload.filename)[:MAX_NAME].strip() or "bot")
    return Content({MANIFEST: manifest, "bot.py": mended("bot.py", upload.data)})


def _content(listing: Listing, exact: bool) -> Content:
    """With `exact`, a bot.toml at the top is taken even if there are others in subfolders."""

    def beyond_search(path: Parts) -> bool:
        below_output = len(path) > 2 and path[-3] in ALWAYS_BUILT
        return len(path) > MAX_WRAPPERS + 2 or is_litter(path[-1]) or below_output

    near = {member.path: member for member in listing(beyond_search)}
    found = _manifest_among(near.values(), exact)
    root = found.path[:-1]
    left_out = {path[len(root) : -1] for path in near if path[-1] in _FOLDER_MARKS} - {()}
    if parse_manifest(_small(found)).build:
        left_out |= build_outputs(_small(near.get((*root, ".gitignore"))))

    def no_part(path: Parts) -> bool:
        outside = path[: len(root)] != root[: len(path)]
        return outside or is_litter(path[-1]) or path[len(root) :] in left_out

    inside = (
        member._replace(path=(MANIFEST,) if member.path == found.path else member.path[len(root) :])
        for member in listing(no_part)
        if len(member.path) > len(root)
    )
    files = {"/".join(member.path): member for member in _within_limits(without_links(inside))}
    return Content({name: mended(name, member.read()) for name, member in files.items()})


def _small(member: ListedFile | None) -> bytes:
    if member is None or member.special:
        return b""
    return mended(MANIFEST, member.read()) if member.size <= MAX_MANIFEST else b""


def _manifest_among(members: Iterable[ListedFile], exact: bool) -> ListedFile:
    members = sorted(members, key=lambda member: member.path)
    found = [
        member
        for member in members
        if member.path[-1].lower() == MANIFEST and len(member.path) <= MAX_WRAPPERS + 1
    ]
    if exact:
        found = [member for member in found if len(member.path) == 1] or found
    if not found:
        raise InputError(f"has no {MANIFEST}{_hint([member.path for member in members])}")
    if len(found) > 1:
        places = ", ".join(shown(member.path) for member in found[:5])
        raise InputError(f"is ambiguous: it has {len(found)} manifests ({places}). Keep one.")
    if found[0].link is not None or found[0].special:
        raise InputError(f"{shown(found[0].path)} must be a plain file, not a link")
    if found[0].size > MAX_MANIFEST:
        raise InputError(f"{MANIFEST}: is larger than the limit of {MAX_MANIFEST >> 10} KiB")
    return found[0]


def _hint(paths: list[Parts]) -> str:
    for path in paths:
        name = path[-1].lower()
        if name == MANIFEST:
            return f" within {MAX_WRAPPERS} folders of its top: {shown(path)} is too deep"
        if name.startswith(MANIFEST) or (name.startswith("bot") and name.endswith(".toml")):
            return f": rename {shown(path)}"
    for path in paths:
        if is_archive(path[-1]):
            return f", but it holds an archive: give {shown(path)} itself"
    if not paths:
        return ": it is empty"
    return ", the file that gives the bot's name, language and run command"


def _within_limits(members: Iterable[ListedFile]) -> list[ListedFile]:
    kept: list[ListedFile] = []
    size = 0
    for member in members:
        if member.special:
            raise InputError(f"{shown(member.path)} is a device, pipe or socket, not a file")
        kept.append(member)
        size += member.size
        check_files(len(kept))
        if size > MAX_SIZE:
            raise InputError(f"its files come to more than the limit of {MAX_SIZE >> 20} MiB")
    return kept

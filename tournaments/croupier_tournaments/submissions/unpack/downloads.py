"""Splits a course system's download of a whole class's work into an entry for each student."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from croupier.errors import InputError
from croupier.text import MAX_NAME, clean_name, printable, read_up_to
from croupier_tournaments.submissions.unpack.archives import (
    MAX_INDEX_SECONDS,
    archive_listing,
    check_unpacked,
)
from croupier_tournaments.submissions.unpack.course_systems import Owner, owners_of
from croupier_tournaments.submissions.unpack.folders import folder_members
from croupier_tournaments.submissions.unpack.litter import ALWAYS_BUILT, is_litter
from croupier_tournaments.submissions.unpack.manifest import MANIFEST
from croupier_tournaments.submissions.unpack.members import (
    MAX_ARCHIVE,
    ListedFile,
    Listing,
    Parts,
    check_entries,
)
from croupier_tournaments.submissions.unpack.reading import (
    MAX_WRAPPERS,
    HandIn,
    is_archive,
    is_manifest,
    own_name,
    stem,
)


def hand_ins(path: Path) -> list[tuple[str | None, HandIn]]:
    """Each student's name and files. Empty if the path is no download, or cannot be read as one.

    A name is None if the download does not give one. Raises InputError if the download exceeds a
    limit.
    """
    with ExitStack() as stack:
        try:
            listing, packed = _listing(path, stack)
            top, owners = _layout([member.path for member in listing(_irrelevant)], bool(packed))
        except (InputError, OSError):
            return []
        if not owners:
            return []
        members = list(listing(lambda path: is_litter(path[-1])))
        if packed:
            members = [_in_memory(member) for member in members]
            _check_whole(members, packed)
    return _named(_grouped(members, top, owners, str(path.resolve())))


def _listing(path: Path, stack: ExitStack) -> tuple[Listing, int]:
    """Returns the listing, and the archive's size or 0 for a folder."""
    if path.is_dir() and not any(map(is_manifest, path.iterdir())):
        return partial(folder_members, path), 0
    if not path.is_file():
        return lambda _: (), 0
    data = read_up_to(path, MAX_ARCHIVE)
    return stack.enter_context(archive_listing(data)), len(data)


def _irrelevant(path: Parts) -> bool:
    return is_litter(path[-1]) or path[-1].startswith(".") or path[-1] in ALWAYS_BUILT


def _layout(paths: list[Parts], packed: bool) -> tuple[Parts, dict[str, Owner]]:
    """The folders that wrap the download, and the owner of each item inside them."""
    top: Parts = ()
    while paths and len(top) <= MAX_WRAPPERS:
        items = sorted({path[0] for path in paths})
        if MANIFEST in map(str.lower, items):
            break
        if owners := owners_of(items):
            return top, _by_place(path for path in paths if path[0] not in owners) | owners
        if len(items) > 1 or len(paths[0]) == 1:
            return top, _by_place(paths) if _is_a_class(paths, packed) else {}
        top, paths = (*top, items[0]), [path[1:] for path in paths if path[1:]]
    return (), {}


def _is_bot(name: str) -> bool:
    return name.lower() == MANIFEST or name.lower().endswith(".py") or is_archive(name)


def _by_place(paths: Iterable[Parts]) -> dict[str, Owner]:
    """A folder with a bot is named after its student. A loose file gets an owner with no name."""
    bots = [path for path in paths if _is_bot(path[-1])]
    folders = {path[0]: Owner(path[0]) for path in bots if path[1:]}
    return folders | {path[0]: Owner("", path[0], file=path[0]) for path in bots if not path[1:]}


def _is_a_class(paths: list[Parts], packed: bool) -> bool:
    """Whether the paths are a class's work, and not one bot with other files or drafts."""
    owners = _by_place(paths)
    manifests = sum(path[-1].lower() == MANIFEST for path in paths)
    if len({path[0] for path in paths if is_archive(path[-1])}) > 1:
        return manifests != 1 or all(owner.name for owner in owners.values())
    if loose := [item for item, owner in owners.items() if not owner.name]:
        return len(loose) == len(owners) and bool(_prefixes(loose))
    return manifests != 1 and len(owners) > (2 if packed and manifests else 1)


def _prefixes(files: list[str]) -> list[str]:
    """Gives ada and bob for ada_bot.zip and bob_bot.py. Empty unless all end in the same word."""
    split = [re.fullmatch(r"(.+?)[ _-]+([^ _-]+)", stem(file)) for file in files]
    shared = len(files) > 1 and all(split) and len({each[2].lower() for each in split if each}) == 1
    return [each[1] for each in split if each] if shared else []


def _in_memory(member: ListedFile) -> ListedFile:
    data = b"" if member.special else member.read()
    return member._replace(read=lambda: data)


def _check_whole(members: list[ListedFile], packed: int) -> None:
    """Checks the download's limits, counting nested archives. A damaged one is refused later."""
    size, count = sum(member.size for member in members), len(members)
    deadline = time.thread_time() + MAX_INDEX_SECONDS
    for member in members:
        inner: list[ListedFile] = []
        if is_archive(member.path[-1]):
            with suppress(InputError), archive_listing(member.read()) as listing:
                inner = list(listing(lambda _: False))
        check_unpacked(size := size + sum(each.size for each in inner), packed)
        check_entries(count := count + len(inner))
        if time.thread_time() > deadline:
            raise InputError(f"takes longer than the limit of {MAX_INDEX_SECONDS:g} s to list")


def _grouped(
    members: list[ListedFile], top: Parts, owners: dict[str, Owner], download: str
) -> dict[Owner, HandIn]:
    """Each student's files under their own names, from the latest attempt if there are several."""
    items: defaultdict[Owner, list[str]] = defaultdict(list)
    for item, owner in owners.items():
        items[Owner(owner.name, owner.id)].append(item)
    inside: defaultdict[str, list[ListedFile]] = defaultdict(list)
    for member in sorted(members, key=lambda member: member.path):
        item, *rest = member.path[len(top) :] or [""]
        if item in owners and member.path[: len(top)] == top:
            inside[item].append(member._replace(path=tuple(rest) or (owners[item].file or item,)))

    def hand_in(student: Owner) -> HandIn:
        *_, last = in_order = sorted(items[student], key=lambda item: (owners[item].order, item))
        latest = [item for item in in_order if owners[item].attempt == owners[last].attempt]
        files = {member.path: member for item in latest for member in inside[item]}
        bots = [item for item in latest if any(_is_bot(each.path[-1]) for each in inside[item])]
        undated = [owners[item].attempt for item in in_order if not owners[item].order]
        problem = ""
        if undated and latest != in_order:
            problem = (
                f'was handed in more than once, and "{undated[0]}" cannot be read as a date: '
                "delete all but the latest from the download"
            )
        origin = download if student.name else f"{download}/{last}"
        return HandIn((bots or latest)[-1], list(files.values()), origin, problem)

    return {student: hand_in(student) for student in sorted(items, key=items.__getitem__)}


def _named(students: dict[Owner, HandIn]) -> list[tuple[str | None, HandIn]]:
    """Names each student's entry.

    A loose file keeps the name in its bot.toml. If those names do not tell the loose files apart,
    each is named by the prefix of its file name.
    """
    loose = [owner for owner in students if not owner.name]
    names = {owner: owner.name for owner in students}
    if prefixes := _prefixes([owner.id for owner in loose]):
        own = [own_name(students[owner]) for owner in loose if is_archive(owner.id)]
        if len({name.casefold() for name in own if name}) < max(sum(map(bool, own)), 1):
            names |= dict(zip(loose, prefixes, strict=True))
    namesakes = Counter(name.casefold() for name in names.values())

    def shown(owner: Owner) -> str | None:
        name = " ".join(printable(names[owner]).split())
        mark = f" ({owner.id[-20:]})" if owner.id and namesakes[names[owner].casefold()] > 1 else ""
        return clean_name(name[: MAX_NAME - len(mark)] + mark) if name else None

    return [(shown(owner), hand_in) for owner, hand_in in students.items()]

"""Replaces links by what they point to, so that a frozen bot holds nothing but files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from croupier.errors import InputError
from croupier_tournaments.submissions.unpack.members import (
    MAX_PATH,
    ListedFile,
    Parts,
    check_entries,
    check_files,
    check_length,
    is_absolute,
    shown,
    split_path,
)

_MAX_HOPS = 8


def without_links(members: Iterable[ListedFile]) -> Iterator[ListedFile]:
    """A link to nothing is dropped. The caller stops at its limit on files."""
    tree = _Tree(members)
    return tree.expand((), ())


class _Tree:
    def __init__(self, members: Iterable[ListedFile]) -> None:
        self._members: dict[Parts, ListedFile] = {}
        self._children: defaultdict[Parts, set[str]] = defaultdict(set)
        self._steps = 0
        for member in members:
            check_length(member.path)
            check_files(len(self._members) + 1)
            if self._members.setdefault(member.path, member) is not member:
                raise InputError(f"holds {shown(member.path)} twice")
            for end, name in enumerate(member.path):
                self._children[member.path[:end]].add(name)
        for path in self._members.keys() & self._children.keys():
            raise InputError(f"{shown(path)} is both a folder and a file or link")

    def expand(self, real: Parts, seen_as: Parts) -> Iterator[ListedFile]:
        self._count_step()
        check_length(seen_as)
        member = self._members.get(real)
        if member is None:
            for name in sorted(self._children.get(real, ())):
                yield from self.expand((*real, name), (*seen_as, name))
        elif member.link is None:
            yield member._replace(path=seen_as)
        else:
            target = self._target(member, 0)
            if target == real[: len(target)]:
                raise InputError(f"the link {shown(real)} points to a folder that it is in")
            yield from self.expand(target, seen_as)

    def _target(self, link: ListedFile, hops: int) -> Parts:
        self._count_step()
        written, place = link.link or "", link.path[:-1]
        if hops > _MAX_HOPS or len(written) > MAX_PATH:
            raise InputError(f"the link {shown(link.path)} goes round in a circle, or is too long")
        for word in re.split(r"[/\\]", written):
            if is_absolute(written) or (word == ".." and not place):
                raise InputError(
                    f"the link {shown(link.path)} leaves the bot's folder: put a copy in its place"
                )
            place = place[:-1] if word == ".." else place + split_path(word)
            if (passed := self._members.get(place)) and passed.link is not None:
                place = self._target(passed, hops + 1)
        return place

    def _count_step(self) -> None:
        self._steps += 1
        check_entries(self._steps)

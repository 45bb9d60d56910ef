"""Finds the owner of each item in a course system's download, from how that system names files."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = (
    r"(?P<month>[a-z]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    r"(?P<day>\d\d?)\.? (?P<month>[a-z]+)\.?,? (?P<year>\d{4})",
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
)
_TIME = r",? (?P<hour>\d\d?)[:_.]?(?P<minute>\d\d) ?(?:(?P<half>[ap])\.?m\.?)?"


class Owner(NamedTuple):
    """The owner of an item at the top of a download."""

    name: str
    id: str = ""
    """Distinguishes students who have the same name."""
    attempt: str = ""
    """The same for all the items that were handed in together."""
    order: tuple[int, ...] = ()
    """A sort key that is higher for later attempts. Empty if the order is not known."""
    file: str = ""
    """The student's own name for the file. Empty if the item is not a file."""


def owners_of(items: Sequence[str]) -> dict[str, Owner]:
    """Each item's owner, by the naming pattern of the course system that matches the most items.

    Only one pattern is used, so a student cannot name a file to make another system's pattern
    assign it to someone else.
    """
    return max((system(items) for system in _SYSTEMS), key=len)


def _matches(pattern: str, items: Sequence[str]) -> Mapping[str, dict[str, str]]:
    found = {item: re.fullmatch(pattern, item[:512], re.IGNORECASE) for item in items}
    return {item: each.groupdict(default="") for item, each in found.items() if each}


def _moodle(items: Sequence[str]) -> dict[str, Owner]:
    found = _matches(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)", items)
    return {item: Owner(m["name"], m["id"], file=m["file"]) for item, m in found.items()}


def _blackboard(items: Sequence[str]) -> dict[str, Owner]:
    """Both the assignment's name and a username may hold underscores. The assignment's name is
    taken to be the words that all items start with."""
    stamp = r"_attempt_(?P<time>\d{4}(?:-\d\d){5})"
    found = _matches(rf"(?P<who>.+?_.+?){stamp}(?:_(?P<file>.+)|\.txt)?", items)
    columns = zip(*(m["who"].split("_")[:-1] for m in found.values()), strict=False)
    shared = len(list(takewhile(lambda words: len(set(words)) == 1, columns)))
    return {
        item: Owner(
            m["who"].split("_", shared)[-1],
            attempt=m["time"],
            order=tuple(map(int, m["time"].split("-"))),
            file=m["file"],
        )
        for item, m in found.items()
    }


def _brightspace(items: Sequence[str]) -> dict[str, Owner]:
    stamp = r"(?P<time>[^-]*\b20\d\d\b.*?)"
    found = _matches(rf"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- {stamp}(?: - (?P<file>.+))?", items)
    return {
        item: Owner(m["name"], m["id"], m["time"], _moment(m["time"]), m["file"])
        for item, m in found.items()
    }


def _moment(written: str) -> tuple[int, ...]:
    """Parses a time such as "Dec 1, 2026 915 AM". It gives () for one in another language."""
    for day in _DAYS:
        if found := re.fullmatch(day + _TIME, " ".join(written.lower().split())):
            month, hour = found["month"], int(found["hour"])
            if month.isdigit() or month[:3] in _MONTHS:
                number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
                hour = hour % 12 + 12 * (found["half"] == "p") if found["half"] else hour
                return int(found["year"]), number, int(found["day"]), hour, int(found["minute"])
    return ()


def _canvas(items: Sequence[str]) -> dict[str, Owner]:
    """A group's name may hold underscores, and end in a small number."""
    upload = r"_(?P<upload>\d{3,})_(?P<file>.+\.[a-z]\w*)"
    named = _matches(rf"(?P<name>.+?(?:_\d\d?)?)_(?:late_)?(?P<id>\d+){upload}", items)
    anonymous = _matches(rf"(?:late_)?(?P<name>anon_(?P<id>[a-z\d]{{5}})){upload}", items)
    again = re.compile(r"-\d+(?=\.\w+$)")  # Canvas renames a second bot.py to bot-1.py.
    return {
        item: Owner(m["name"], m["id"], order=(int(m["upload"]),), file=again.sub("", m["file"]))
        for item, m in {**named, **anonymous}.items()
    }


_SYSTEMS: tuple[Callable[[Sequence[str]], dict[str, Owner]], ...] = (
    _moodle,
    _blackboard,
    _brightspace,
    _canvas,
)

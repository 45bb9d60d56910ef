"""Collects a bot's fingerprints and choices. They are cached on disk, so they survive a restart."""

import json
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from croupier.errors import CroupierError
from croupier_server.launchers.base import MachineError
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.competition.copies import code
from croupier_tournaments.competition.copies.choices import NO_CHOICE, POSITIONS, choices
from croupier_tournaments.submissions.build.cache import locked, slot_for

_METHOD = "1"  # part of the cache key: raise it when the fingerprints or the positions change


class Subject(NamedTuple):
    name: str
    version: str
    """Changes whenever the bot's files change."""
    language: str
    files: Callable[[], code.Files]
    program: Callable[[], Program]
    team_id: int | None = None
    """None for a house bot or the starter kit."""


class Traits(NamedTuple):
    subject: Subject
    files: dict[str, str]
    """The names of the bot's own files, by a hash of their content."""
    marks: dict[int, code.Lines]
    choices: list[int]
    gaps: list[str]
    """What could not be examined."""


def examine(subject: Subject, terms: Terms, stopping: threading.Event) -> Traits:
    own = code.own_files(subject.files())
    key = _METHOD, sys.version, subject.version, subject.language, repr(terms)
    slot = slot_for("copies", *key, *code.digests(own))

    def read_code() -> list[Any] | None:
        found = code.fingerprints(own, subject.language) if own else {}
        return None if found is None else list(found.items())

    def ask() -> list[int] | None:
        try:
            made = choices(subject.program(), terms, stopping)
        except MachineError:
            raise
        except CroupierError:
            return None
        return None if stopping.is_set() else made

    with locked(slot):
        slot.mkdir(exist_ok=True)
        marks, made = _kept(slot / "code.json", read_code), _kept(slot / "choices.json", ask)
    gaps = ["its code could not be read"] * (marks is None)
    if made is None:
        gaps.append("it did not start")
    elif missed := made.count(NO_CHOICE):
        gaps.append(f"it gave no move in {missed} of the {POSITIONS} positions")
    lines = {hash: code.Lines(*where) for hash, where in marks or ()}
    return Traits(subject, code.digests(own), lines, made or [NO_CHOICE] * POSITIONS, gaps)


def _kept(file: Path, find: Callable[[], list[Any] | None]) -> list[Any] | None:
    """The result of `find`, cached in `file`. None means a failure, and is not cached."""
    try:
        return list(json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError):  # a kill may have truncated the file
        if (found := find()) is not None:
            file.write_text(json.dumps(found))
        return found

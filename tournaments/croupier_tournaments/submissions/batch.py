"""Takes in many submissions, several at a time."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool
from operator import call
from pathlib import Path
from typing import NamedTuple

from croupier.errors import InputError, option
from croupier.text import MAX_NAME, clean_name, printable
from croupier_server.machine import cores
from croupier_tournaments.store.database import Database
from croupier_tournaments.submissions.pipeline import Intake, submit
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.downloads import hand_ins
from croupier_tournaments.submissions.unpack.litter import is_litter
from croupier_tournaments.submissions.unpack.reading import (
    BotFiles,
    is_archive,
    is_manifest,
    label_of,
    origin_of,
    own_name,
    stem,
)

_Job = Callable[[], Submission]
_MAX_AT_ONCE = 8


class Incoming(NamedTuple):
    files: BotFiles
    name: str | None
    """A name that overrides the one in bot.toml, or None."""
    problem: str = ""
    """Why a class's download was refused as a whole, if it was."""


def incoming_at(paths: Sequence[Path], name: str | None, name_from_file: bool) -> list[Incoming]:
    """Lists the submissions at `paths`.

    With `name` or `name_from_file`, no path is read as a class's download, so that one student's
    archive cannot pose as a download.
    """
    found: list[Incoming] = []
    plain: dict[str, Path] = {}
    for path in {os.path.realpath(path): path for path in paths}.values():
        students = [] if name is not None or name_from_file else _students(path)
        found += students
        for each in [] if students else _opened(path):
            if plain.setdefault(os.path.realpath(each), each) is each:
                found.append(Incoming(each, _file_name(each) if name_from_file else None))
    if name is None:
        return found
    if len(found) > 1 or name_from_file:
        raise InputError(
            f"{option('name')} is for a single entry, and not for {option('name_from_file')}"
        )
    return [found[0]._replace(name=clean_name(name))]


def _students(path: Path) -> list[Incoming]:
    """Each student's entry, if `path` is a class's download and not just a folder of archives."""
    plain = _opened(path) != [path]
    try:
        found = hand_ins(path)
    except InputError as error:
        problem = printable(f"as a whole it {error}. Submit it in parts.")
        return [] if plain else [Incoming(path, None, problem)]
    if plain and all(name in (None, files.filename) for name, files in found):
        return []
    return [Incoming(files, name) for name, files in found]


def _opened(path: Path) -> list[Path]:
    """The items of a folder that has archives and no bot.toml. Otherwise, just the path."""
    try:
        inside = [each for each in sorted(path.iterdir()) if not is_litter(each.name)]
    except OSError:
        return [path]
    inside = [each for each in inside if not each.name.startswith(".")]
    archives = any(is_archive(each.name) for each in inside)
    return inside if archives and not any(map(is_manifest, inside)) else [path]


def submit_all(
    store: Database, batch: Sequence[Incoming], intake: Intake, replacing: bool = False
) -> Iterator[Submission]:
    """Yields results in the order of `batch`. Of two submissions with one name, one is refused.

    A sender controls the name in a bot.toml, and can make an archive look like a class's download.
    So unless `replacing`, a name from either source replaces only a bot that last came from the
    same path.
    """
    jobs: list[_Job] = [partial(submit, store, files, given, intake) for files, given, _ in batch]
    taken: dict[str, BotFiles] = {}
    # In a clash, a name from the caller or a download wins over a name from a bot.toml.
    for at, (files, given, problem) in sorted(enumerate(batch), key=lambda each: not each[1].name):
        refusal = partial(Submission, source=label_of(files))
        if problem:
            jobs[at] = partial(refusal, "", failed_step="unpack", problem=problem)
        elif name := given or own_name(files):
            vouched_for = replacing or (given and isinstance(files, Path))
            problem = "" if vouched_for else _registered_elsewhere(store, name, files)
            if problem := problem or _taken(taken, name, files):
                jobs[at] = partial(refusal, name, failed_step="name", problem=printable(problem))
    return _in_order(jobs)


def _registered_elsewhere(store: Database, name: str, files: BotFiles) -> str:
    entered = (
        each for each in Registry(store).history(name) if each.accepted and not each.snapshot
    )
    if (latest := next(entered, None)) is None or latest.origin == origin_of(files):
        return ""
    return (
        f'"{latest.name}" is already registered, from {latest.origin or latest.source}, and this '
        f"entry would replace it. If it is that bot's next version, give {option('replace')}. "
        f"If it is another's, submit it with {option('name')}."
    )


def _taken(taken: dict[str, BotFiles], name: str, files: BotFiles) -> str:
    """Reserves the name for these files. Returns the problem if other files have it, or else ""."""
    if (first := taken.setdefault(name.casefold(), files)) is files:
        return ""
    return (
        f'{first if isinstance(first, Path) else label_of(first)} is also called "{name}", and '
        f"this entry would replace it. Submit this one with {option('name')}, "
        f"or all with {option('name_from_file')}."
    )


def _file_name(entry: Path) -> str:
    return clean_name(stem(label_of(entry))[:MAX_NAME].strip() or "bot")


def _in_order(jobs: Sequence[_Job]) -> Iterator[Submission]:
    """Uses ThreadPool for its daemon threads: an executor would make Ctrl-C wait for the builds."""
    with ThreadPool(min(cores(), _MAX_AT_ONCE)) as pool:
        yield from pool.imap(call, jobs)

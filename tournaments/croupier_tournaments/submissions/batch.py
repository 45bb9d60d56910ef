"""Takes in many submissions, several at a time."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple

from croupier.errors import InputError
from croupier.text import MAX_NAME, clean_name, printable
from croupier_tournaments.store.database import Database
from croupier_tournaments.submissions.pipeline import Intake, label_of, submit
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.litter import is_litter
from croupier_tournaments.submissions.unpack.reading import (
    ARCHIVE_SUFFIXES,
    is_manifest,
    read_bot,
    stem,
)

_Job = Callable[[], Submission]
_MAX_AT_ONCE = 8


class Entry(NamedTuple):
    path: Path
    name: str | None
    """In place of the one in bot.toml."""


def entries_at(paths: Sequence[Path], name: str | None, name_from_file: bool) -> list[Entry]:
    found = {os.path.realpath(each): each for path in paths for each in _opened(path)}
    if name is not None and (len(found) > 1 or name_from_file):
        raise InputError("--name is for a single entry, and does not go with --name-from-file")
    name = None if name is None else clean_name(name)
    return [Entry(path, _file_name(path) if name_from_file else name) for path in found.values()]


def _opened(path: Path) -> list[Path]:
    """A folder with archives and no bot.toml at its top stands for everything in it."""
    try:
        inside = [each for each in sorted(path.iterdir()) if not is_litter(each.name)]
    except OSError:
        return [path]
    inside = [each for each in inside if not each.name.startswith(".")]
    archives = any(each.name.lower().endswith(ARCHIVE_SUFFIXES) for each in inside)
    return inside if archives and not any(map(is_manifest, inside)) else [path]


def submit_all(store: Database, entries: Sequence[Entry], intake: Intake) -> Iterator[Submission]:
    """Yields in the order given. Of two entries with one name, the second is refused."""
    jobs: list[_Job] = []
    taken: dict[str, Path] = {}
    for path, given in entries:
        job: _Job = partial(submit, store, path, given, intake)
        with suppress(InputError):  # `submit` words it
            name = given or read_bot(path).manifest.name
            if (first := taken.setdefault(name.casefold(), path)) != path:
                job = partial(_name_taken, path, name, first)
        jobs.append(job)
    return _in_order(jobs)


def _file_name(entry: Path) -> str:
    return clean_name(stem(label_of(entry))[:MAX_NAME].strip() or "bot")


def _name_taken(entry: Path, name: str, first: Path) -> Submission:
    problem = (
        f'{first} is also called "{name}", and this entry would replace it. '
        "Submit this one with --name, or all with --name-from-file."
    )
    return Submission(name, label_of(entry), failed_step="name", problem=printable(problem))


def _in_order(jobs: Sequence[_Job]) -> Iterator[Submission]:
    """On daemon threads, where an executor's would make Ctrl-C wait for their builds."""
    results: list[Future[Submission]] = [Future() for _ in jobs]
    waiting: SimpleQueue[int] = SimpleQueue()
    for index in range(len(jobs)):
        waiting.put(index)

    def work() -> None:
        with suppress(Empty):
            while results[index := waiting.get_nowait()].set_running_or_notify_cancel():
                try:
                    results[index].set_result(jobs[index]())
                except BaseException as error:
                    results[index].set_exception(error)

    for _ in range(min(os.cpu_count() or 1, _MAX_AT_ONCE)):
        threading.Thread(target=work, daemon=True).start()
    try:
        for result in results:
            yield result.result()
    finally:
        for result in results:
            result.cancel()

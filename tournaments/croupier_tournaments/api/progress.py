"""How far play is, on stderr: in place on a terminal, and elsewhere as a line now and then."""

import sys
import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from croupier.text import printable
from croupier_tournaments.compare.verdict import SequentialTest
from croupier_tournaments.tournament.observer import Observer

_SECONDS_BETWEEN_LINES = 10
_REFRESHES = 4  # a second
_GAUGE = 21  # characters


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


class ProgressBar(Observer):
    """Use as `with`. Unless `shown`, it writes nothing."""

    def __init__(self, shown: bool = True) -> None:
        console = Console(
            stderr=True, quiet=not shown, force_jupyter=False, markup=False, highlight=False
        )
        self._live = shown and sys.stderr.isatty()
        columns = BarColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(
            *columns, console=console, redirect_stdout=False, refresh_per_second=_REFRESHES
        )
        self._stage: str | None = None
        self._began = self._due = self._next_look = 0.0
        self._done_before = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def note(self, text: str) -> None:
        self._bar.console.print(printable(text), soft_wrap=True, emoji=False)

    def progress(self, stage: str, done: int, total: int) -> None:
        self._begin(stage, done)
        line, taken = f"{printable(stage)}: {done:,} of {total:,} games", self._seconds()
        if done >= total:
            line, self._due = f"{line} in {duration(taken)}", 0.0
        elif done > self._done_before:
            line += f", {duration(taken * (total - done) / (done - self._done_before))} left"
        self._show(line, done, total)

    def test(self, test: SequentialTest) -> None:
        """Where a sequential test stands between its two verdicts."""
        if test.scores and time.monotonic() >= self._next_look:  # a look reads every score
            self._begin("", 0)
            (lower, upper), (elo, low, high) = test.bounds, test.difference
            at = round((_GAUGE - 1) * min(1, max(0, (test.llr - lower) / (upper - lower))))
            gauge = "" if self._live else f" no [{'-' * at}#{'-' * (_GAUGE - 1 - at)}] yes"
            so_far = f"{len(test.scores):,} deals, {elo:+.0f} ({low:+.0f}..{high:+.0f})"
            self._show(f"Stronger?{gauge} {so_far}", at, _GAUGE - 1)
            self._next_look = time.monotonic() + 1 / _REFRESHES

    def _begin(self, stage: str, done: int) -> None:
        if stage != self._stage:
            self._stage, self._began, self._done_before = stage, time.monotonic(), done
            self._task, self._due = self._bar.add_task(""), 0.0
            if self._live:
                self._bar.start()

    def _seconds(self) -> float:
        return time.monotonic() - self._began

    def _show(self, line: str, done: int, total: int) -> None:
        self._bar.update(self._task, description=line, completed=done, total=total)
        if not self._live and self._seconds() >= self._due:
            self._due = self._seconds() + _SECONDS_BETWEEN_LINES
            self.note(line)

"""Shows progress on stderr: as a live bar on a terminal, and otherwise as occasional lines."""

import sys
import time
from collections import deque
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from croupier.text import printable
from croupier_tournaments.compare.verdict import SequentialTest
from croupier_tournaments.tournament.observer import Observer

_SECONDS_BETWEEN_LINES = 10
_REFRESHES = 4  # Redraws per second.
_GAUGE = 21  # characters
_FEWEST_MARKS = 3
# Until this share of the games is played, an estimate needs _STEADY_SECONDS of measurements.
_EARLIEST_SHARE = 0.08
_STEADY_SECONDS = 120


def duration(seconds: float) -> str:
    """A short text such as "3.5 min". From ten seconds up, the rounding error is at most 5%."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.2g} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


class Countdown:
    """The time that a stage has left, at the pace of the later half of its games so far.

    The earlier half would mislead, because it includes the bots' start-up and the delay before the
    first games finish.
    """

    def __init__(self) -> None:
        self._marks: deque[tuple[float, float]] = deque()  # times, with the games played by then

    def seconds_left(self, now: float, played: float, to_play: float) -> float | None:
        """The estimate, or None if it is too early. `played` counts from this countdown's start."""
        marks = self._marks
        if played and (not marks or played > marks[-1][1] * 1.01):
            marks.append((now, played))
        while len(marks) > 1 and marks[1][1] <= played / 2:
            marks.popleft()
        if len(marks) < _FEWEST_MARKS:
            return None
        seconds, games = now - marks[0][0], played - marks[0][1]
        if played < _EARLIEST_SHARE * (played + to_play) and seconds < _STEADY_SECONDS:
            return None
        return to_play * seconds / games


class ProgressBar(Observer):
    """A context manager that shows progress. If `shown` is false, it writes nothing."""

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

    def progress(
        self,
        stage: str,
        done: int,
        total: int,
        under_way: float = 0.0,
        seconds_left: float | None = None,
    ) -> None:
        self._begin(stage, done)
        line, taken = f"{printable(stage)}: {done:,} of {total:,} games", self._seconds()
        work = done + under_way
        if seconds_left and done < total:
            line = f"{printable(stage)}: {done:,} games, at most {duration(seconds_left)} left"
        elif done >= total:
            line, self._due = f"{line} in {duration(taken)}", 0.0
        elif left := self._countdown.seconds_left(taken, work - self._done_before, total - work):
            line += f", {duration(left)} left"
        self._show(line, done, total)

    def test(self, test: SequentialTest) -> None:
        """Where a sequential test stands between its two verdicts."""
        # Limit the rate of updates, because each one reads all of the test's scores.
        if test.scores and time.monotonic() >= self._next_look:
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
            self._countdown = Countdown()
            if self._live:
                self._bar.start()

    def _seconds(self) -> float:
        return time.monotonic() - self._began

    def _show(self, line: str, done: int, total: int) -> None:
        self._bar.update(self._task, description=line, completed=done, total=total)
        if not self._live and self._seconds() >= self._due:
            self._due = self._seconds() + _SECONDS_BETWEEN_LINES
            self.note(line)

"""How far a run is: a bar on a terminal, and otherwise a line now and then."""

import sys
import time
from typing import Self

from rich.progress import BarColumn, Progress, TaskID, TextColumn

from croupier.text import printable
from croupier_app.terminal.output import console
from croupier_tournaments.tournament.run import Observer

_SECONDS_BETWEEN_LINES = 10


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


class ProgressBar(Observer):
    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        columns = BarColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(
            *columns,
            console=console(stderr=True),
            disable=not self._live,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._task: TaskID | None = None
        self._stage = ""
        self._began = self._printed = 0.0
        self._done_before = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._live and self._task is not None:
            self._bar.stop()

    def note(self, text: str) -> None:
        self._bar.console.print(printable(text), soft_wrap=True)

    def progress(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if self._task is None or stage != self._stage:
            self._bar.start()
            self._stage, self._began, self._done_before = stage, now, done
            self._task, self._printed = self._bar.add_task(""), -_SECONDS_BETWEEN_LINES
        line = f"{printable(stage)}: {done:,} of {total:,} games"
        if done >= total:
            line += f" in {duration(now - self._began)}"
        elif done > self._done_before:
            left = (now - self._began) * (total - done) / (done - self._done_before)
            line += f", {duration(left)} left"
        self._bar.update(self._task, description=line, completed=done, total=total)
        if not self._live and (done >= total or now >= self._printed + _SECONDS_BETWEEN_LINES):
            self._printed = now
            self.note(line)

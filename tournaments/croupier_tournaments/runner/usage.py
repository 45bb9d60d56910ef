"""What bots have been seen to need, from which work is sized and placed."""

from collections import defaultdict
from dataclasses import dataclass
from math import exp
from statistics import fmean

from croupier_tournaments.runner.task import Bot, Report

_MEMORY_SECONDS = 30.0  # of a bot's work, after which what it did before has mostly faded


@dataclass
class Pace:
    charged: float = 0.0
    """Seconds for a game."""
    busy: float = 0.0
    games: float = 0.0

    @property
    def seconds(self) -> float:
        """Of wall time for a game, with its sleep, its restarts and its waits for a core."""
        return self.busy / self.games if self.games else self.busy


class Usage:
    def __init__(self) -> None:
        self.paces: defaultdict[Bot, Pace] = defaultdict(Pace)
        self.memory: dict[Bot, int] = {}
        """The most bytes of one process."""

    def learn(self, report: Report) -> None:
        for use in report.uses:
            pace, kept = self.paces[use.bot], exp(-use.busy / _MEMORY_SECONDS)
            pace.busy, pace.games = pace.busy * kept + use.busy, pace.games * kept + use.games
            if use.memory > self.memory.get(use.bot, 0):
                self.memory[use.bot] = use.memory
        for part in report.parts:
            for bot, charged in zip(part.lineup, part.tally.sums["microseconds"], strict=True):
                self.paces[bot].charged = charged / 1e6 / len(part.games)

    def mean_memory(self) -> float | None:
        return fmean(self.memory.values()) if self.memory else None

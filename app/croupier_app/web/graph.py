"""Lays out a graph of ratings over time.

Positions are percentages of the plot's width and height. The lines stretch with the page, while the
labels and marks keep their size, so one graph serves a phone and a desktop.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, tzinfo
from itertools import groupby, pairwise
from math import ceil
from typing import NamedTuple

from croupier_tournaments.competition.history import History, Point

_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
_MOST_TICKS = 6
_LABEL_HEIGHT, _LABEL_WIDTH = 6.5, 11.0  # the room that a label needs on a phone
_LONG_SECONDS, _SHORT_SECONDS = 3 * 86_400, 180


class Mark(NamedTuple):
    """The point on a curve at which a version of the bot began."""

    x: float
    y: float
    version: str
    label: str
    """Empty if the version has no label, or there is no room for the label."""


class Curve(NamedTuple):
    name: str
    last: Point
    path: str
    band: str
    """The outline of the 95% interval."""
    marks: list[Mark]
    end: tuple[float, float]


class Graph:
    """A graph of a single bot also shows the rating's interval, and marks where each version
    began. `labels` maps a version to the text of its mark."""

    def __init__(
        self, history: History, zone: tzinfo, labels: Mapping[str, str] | None = None
    ) -> None:
        self.anchor, self._labels = history.anchor, labels or {}
        points = [point for line in history.lines.values() for point in line]
        self._start, self._end = min(p.time for p in points), max(p.time for p in points)
        # The widest intervals, which are those of new versions, may reach beyond the plot.
        usual = sorted(p.margin for p in points)[len(points) // 2] * (len(history.lines) == 1)
        low = min(p.rating - min(p.margin, 2 * usual) for p in points)
        high = max(p.rating + min(p.margin, 2 * usual) for p in points)
        span = max(high - low, 10)
        self._low, self._high = low - 0.08 * span, low + 1.08 * span
        step = next((each for each in _STEPS if span / each < _MOST_TICKS - 1), _STEPS[-1])
        values = range(ceil(self._low / step) * step, ceil(self._high), step)
        self.ticks = [(value, self._y(value)) for value in values]
        self.times = list(self._times(zone))
        self.lines = [self._line(name, line) for name, line in history.lines.items()]
        self.label_heights = _spread([line.end[1] for line in self.lines])
        """For each line, where its label stands in the right margin."""

    def _x(self, time: float) -> float:
        return round(100 * (time - self._start) / (self._end - self._start or 1), 2)

    def _y(self, rating: float) -> float:
        return round(100 * (self._high - rating) / (self._high - self._low), 2)

    def _times(self, zone: tzinfo) -> Iterator[tuple[float, str]]:
        span = self._end - self._start
        for x in (0, 50, 100) if span else (0,):
            at = datetime.fromtimestamp(self._start + span * x / 100, zone)
            clock = f"{at:%H:%M:%S}" if 0 < span < _SHORT_SECONDS else f"{at:%H:%M}"
            day = f"{at.day} {at:%b}"
            if span > _LONG_SECONDS:
                yield x, f"{day} {at:%Y}" if x == 0 else day
            else:
                yield x, f"{day} {clock}" if x == 0 or span > 86_400 else clock

    def _line(self, name: str, points: Sequence[Point]) -> Curve:
        drawn = [(self._x(points[0].time), points[0])]
        for before, point in pairwise(points):
            if point.version != before.version:  # A rating holds until the next version has one.
                drawn.append((self._x(point.time), before))
            drawn.append((self._x(point.time), point))
        if self._start == self._end:
            drawn.append((100, points[-1]))
        upper = [(x, self._y(p.rating + p.margin)) for x, p in drawn]
        lower = [(x, self._y(p.rating - p.margin)) for x, p in reversed(drawn)]
        middle = [(x, self._y(p.rating)) for x, p in drawn]
        marks = self._marks(points)
        return Curve(name, points[-1], _listed(middle), _listed(upper + lower), marks, middle[-1])

    def _marks(self, points: Sequence[Point]) -> list[Mark]:
        """Where two labels would overlap, only the later version is labelled."""
        firsts = [next(run) for _, run in groupby(points, lambda point: point.version)]
        marks, free_before = [], 100.0
        for point in reversed(firsts):
            x = self._x(point.time)
            if label := self._labels.get(point.version, "") if x <= free_before else "":
                free_before = x - _LABEL_WIDTH
            marks.append(Mark(x, self._y(point.rating), point.version, label))
        return marks[::-1]


def graph_of(
    history: History, zone: tzinfo, labels: Mapping[str, str] | None = None
) -> Graph | None:
    return Graph(history, zone, labels) if history.lines else None


def _listed(corners: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in corners)


def _spread(heights: Sequence[float]) -> list[float]:
    """Moves labels apart, in their order, until none overlaps another or leaves the plot."""
    order = sorted(range(len(heights)), key=heights.__getitem__)
    placed, limit = list(heights), 0.0
    for at in order:
        placed[at] = max(placed[at], limit)
        limit = placed[at] + _LABEL_HEIGHT
    limit = 100.0
    for at in reversed(order):
        placed[at] = round(min(placed[at], limit), 2)
        limit = placed[at] - _LABEL_HEIGHT
    return placed

"""The axis on which ratings and their intervals are drawn."""

from collections.abc import Sequence
from math import ceil

from croupier_tournaments.results.standings import Standing

_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)
_MOST_TICKS, _MOST_NARROW_TICKS = 5, 3.5  # a column of adjusted shares leaves the axis less room
_MARGIN = 0.1  # The fraction of the span added on each side, to leave room for a tick's label.


class Scale:
    def __init__(self, rows: Sequence[Standing]) -> None:
        played = [row for row in rows if row.games and not row.out]
        low = min((row.rating_low for row in played), default=1400.0)
        high = max((row.rating_high for row in played), default=1600.0)
        span = max(high - low, 1.0)
        self._start, self._width = low - _MARGIN * span, (1 + 2 * _MARGIN) * span
        narrow = any(row.adjusted_win_share is not None for row in played)
        most = _MOST_NARROW_TICKS if narrow else _MOST_TICKS
        step = next((each for each in _STEPS if span / each < most), _STEPS[-1])
        self.ticks = range(ceil(low / step) * step, int(high) + 1, step)

    def at(self, rating: float) -> str:
        return f"{(rating - self._start) / self._width:.1%}"

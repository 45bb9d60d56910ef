"""Scores a comparison's deals by luck-adjusted wins, when that reaches a verdict sooner."""

from collections.abc import Iterable
from statistics import median

from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.sums.luck import ONE_WIN, adjusted_wins
from croupier_tournaments.sums.part import GameRow, Part, unpack

_GAMES_TIMED = 8
_SLOW_GAME = 0.025  # Seconds of the bots' time. Luck adjustment saves time in slower games.


class Adjuster:
    """Times the first games, and turns luck adjustment on for the rest if they were slow."""

    def __init__(self, loop: PlayLoop, on: bool | None) -> None:
        """If `on` is True or False, that is the decision, and no game is timed."""
        self._loop, self._timing = loop, on is None
        loop.luck = bool(on)
        self._seconds: list[float] = []

    @property
    def on(self) -> bool:
        return self._loop.luck

    def watch(self, games: Iterable[GameRow]) -> None:
        """Times the games. Score them first, so that no game affects how it is itself scored."""
        if self._timing:
            self._seconds += [sum(unpack(game.record).seconds) for game in games]
            if len(self._seconds) >= _GAMES_TIMED:
                self._timing, self._loop.luck = False, median(self._seconds) > _SLOW_GAME

    def wins(self, part: Part, number: int, bot: str) -> float:
        """The bot's luck-adjusted wins in deal `number` of the part."""
        if not part.adjusted_wins:  # The part was dealt before adjusting was turned on.
            wins = adjusted_wins([list(map(unpack, deal)) for deal in part.packed_deals()])
            part.add_luck(dict(zip(part.numbers, wins, strict=True)))
        return part.adjusted_wins[number][[name for name, _ in part.lineup].index(bot)] / ONE_WIN

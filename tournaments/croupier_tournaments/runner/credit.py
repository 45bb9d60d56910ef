"""How many deals a bot may have in a worker, so that it is kept busy and hoards no work."""

from collections import defaultdict
from statistics import fmean

from croupier_server.games.window import GAME_SECONDS, MAX_OPEN
from croupier_tournaments.runner.orders import Bot, Use

_SECONDS = 2 * GAME_SECONDS


class Credit:
    """A bot gets the deals that it plays in `_SECONDS` of its own time. Waiting for a core or an
    opponent is not its own time, so a busy machine does not shrink its batches."""

    def __init__(self, seats: int) -> None:
        self.awaited: set[Bot] = set()
        """The bots that a game was waiting for, when they were last reported."""
        self.fewest: dict[Bot, int] = {}
        """The least credit of each bot, which keeps it busy however slow it is."""
        self._seats = seats
        self._seconds: defaultdict[Bot, float] = defaultdict(float)
        self._games: defaultdict[Bot, float] = defaultdict(float)
        self._memory: dict[Bot, int] = {}

    def learn(self, use: Use) -> None:
        bot, kept = use.bot, 0.5 ** (use.seconds / _SECONDS)  # older games count less
        self._seconds[bot] = self._seconds[bot] * kept + use.seconds
        self._games[bot] = self._games[bot] * kept + use.games
        if use.memory > self._memory.get(bot, 0):
            self._memory[bot] = use.memory
        (self.awaited.add if use.awaited else self.awaited.discard)(bot)

    def is_new(self, bot: Bot) -> bool:
        return not self._games[bot]

    def seconds_a_game(self, bot: Bot) -> float:
        return self._seconds[bot] / (self._games[bot] or 1)

    def of(self, bot: Bot) -> int:
        """The bot's credit in deals. A new bot gets two, so that one slow opponent cannot stall
        it."""
        if self.is_new(bot):
            return 2
        a_deal = max(self.seconds_a_game(bot) * self._seats, _SECONDS / MAX_OPEN)
        return max(self.fewest.get(bot, 1), int(_SECONDS / a_deal))

    def mean_memory(self) -> float | None:
        """The mean bytes of one bot's process, or None until one has been measured."""
        return fmean(self._memory.values()) if self._memory else None

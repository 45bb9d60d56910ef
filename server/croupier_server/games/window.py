"""How many games a process has open at once, by the memory and time that it is seen to use."""

from croupier_server.launchers.base import Process
from croupier_server.program import Program
from croupier_server.terms import Terms

MAX_OPEN = 2048
"""The most games that one lane may have open."""
GAME_SECONDS = 4.0
"""How many seconds longer a game may take among the lane's other games than it does alone."""
GROWTH = 64
"""The most by which a window's size is multiplied each time that its games have finished."""


def fewest_games(program: Program) -> int:
    """How many games keep a process busy, given that about half of them wait for an opponent."""
    return max(1, 2 * program.concurrency)


class Window:
    """How many games a lane may have open. It starts at one, and grows as games finish."""

    def __init__(self, program: Program, terms: Terms) -> None:
        self.size = 1
        self.fits = MAX_OPEN if program.remote else 1
        """How many games the process's memory can hold. `size` is never more."""
        self._growth = GROWTH
        self.memory = 0
        """The most bytes that the bot's process was seen to use."""
        self.moves = 0
        self.spent = 0.0
        """Seconds that the bot has computed or slept. Waiting for a core is not among them."""
        self._widest = GROWTH * terms.batch  # more games would only wait, and take up memory
        self._limit = terms.limits.memory_mb << 20
        self._fewest = fewest_games(program)
        self._process: Process | None = None
        self._when_ready = self._most_held = 0
        self._alone: float | None = None
        # Since the last resizing:
        self._most_open = self._finished = 0
        self._spent_before = 0.0

    def watch(self, process: Process) -> None:
        """Starts measuring a new process, which is ready and holds no game."""
        self._process, self._most_held = process, 0
        self._when_ready = self.memory = process.memory()

    def opened(self, open: int) -> None:
        self._most_open = max(self._most_open, open)

    def holds(self, games: int) -> None:
        """Called after each whole batch, with the number of open games that the bot has begun."""
        # Reading memory use is slow, so do it only when the games held have grown by 10%.
        if games > 1.1 * self._most_held:
            self._most_held = games
            self._look()

    def finished(self, games: int, open: int) -> None:
        """Counts finished games. Call it before the bot gets their results and frees their
        memory."""
        if not self._finished:  # games that began together are now at their largest
            self._look()
        self._finished += games
        if self._finished >= self._most_open:
            self._resize(self._growth * self._most_open)
            self._most_open, self._finished, self._spent_before = open, 0, self.spent

    def slow_down(self) -> None:
        """Called after a failure. A restarted bot is asked its open games again, so keep few."""
        self.size, self._most_open, self._growth, self._finished = 1, 1, 2, 0

    def overflowed(self) -> None:
        """Called when the bot's games took more memory than was foreseen."""
        self.slow_down()
        self.fits, self._process = 1, None

    def widen(self) -> None:
        """Called when every open game is waiting for an opponent. Admits one more game if memory
        allows, so that a slow opponent cannot block this bot's other tables."""
        self._measure(self.size + 1 if self._most_held else 2)
        self.size = min(self.fits, self.size + 1)

    def _look(self) -> None:
        if self._process:
            self.memory = max(self.memory, self._process.memory())

    def _measure(self, grown: int) -> None:
        if self._process:
            self._look()
            a_game = max(1, self.memory - self._when_ready) / max(1, self._most_held)
            games = (self._limit - self._when_ready) / a_game
            # Half is kept spare, for games that need more than those seen so far. A second game is
            # tried sooner, since what the first one took may be something that all of them share.
            fitting = int(max(games / 2, min(2, 0.8 * games)))
            self.fits = max(1, min(fitting, max(self.fits, grown), MAX_OPEN))

    def _resize(self, grown: int) -> None:
        self._measure(grown)
        spent = max(self.spent - self._spent_before, 1e-6)
        self._alone = self._alone or spent
        timely = max(self._fewest, int((GAME_SECONDS + self._alone) * self._finished / spent))
        self.size = min(self.fits, timely, self._widest, max(self.size, grown))

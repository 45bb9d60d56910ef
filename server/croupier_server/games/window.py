"""How much a bot is given at once. It follows the memory and the time that it is seen to use."""

from croupier.clock import Clock
from croupier_server.launchers.base import Process

MAX_OPEN = 2048
"""Games in one lane."""
GAME_SECONDS = 4.0
"""How much longer a game may take among the lane's others than it does alone."""
_FEW, _BATCHES = 64, 8  # more games than that many batches hold only take up memory


class Window:
    """How many games a lane may have open. It starts at one, and grows as games finish."""

    def __init__(self, memory_mb: int | None, batch: int) -> None:
        """`memory_mb` is None for a bot whose memory is not ours to watch."""
        self.size = 1
        self.fits = MAX_OPEN if memory_mb is None else 1
        """As far as memory goes. `size` is never more."""
        self.growth = 64
        self.memory = 0
        """The most bytes that its process was seen to use."""
        self.spent = 0.0
        """Seconds that the bot has computed or slept. Waiting for a core is not among them."""
        self._widest = max(_FEW, _BATCHES * batch)
        self._limit = (memory_mb or 0) << 20
        self._process: Process | None = None
        self._when_ready = self._most_held = 0
        self._alone: float | None = None
        # Since the last resizing:
        self._most_open = self._finished = 0
        self._spent_before = 0.0

    def watch(self, process: Process) -> None:
        """A new process is ready, and holds no game."""
        self._process, self._most_held = process, 0
        self._when_ready = self.memory = process.memory()

    def opened(self, open: int) -> None:
        self._most_open = max(self._most_open, open)

    def holds(self, games: int) -> None:
        """It has answered a whole batch, and has begun that many of its open games."""
        if games > 1.1 * self._most_held:  # a look is too dear for every new game
            self._most_held = games
            self._look()

    def finished(self, games: int, open: int) -> None:
        """Call it before the bot is told, while it still holds those games."""
        if not self._finished:  # games that began together are now at their largest
            self._look()
        self._finished += games
        if self._finished >= self._most_open:
            self._resize(self.growth * self._most_open)
            self._most_open, self._finished, self._spent_before = open, 0, self.spent

    def overflowed(self) -> None:
        """Its games took more memory than was foreseen."""
        self.size = self.fits = self._most_open = 1
        self.growth, self._finished, self._process = 2, 0, None

    def widen(self) -> None:
        """By one game, if memory allows. Before the bot has held any, to two at most."""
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
        timely = max(1, int((GAME_SECONDS + self._alone) * self._finished / spent))
        self.size = min(self.fits, timely, self._widest, max(self.size, grown))


class ResultRation:
    """How many results go in a batch. A bot may work on them all before its first reply."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._sent = 0
        self._seconds_each = 0.01

    def beside(self, turns: int) -> int:
        """As many as take a quarter of the time that the batch is allowed, and at least one."""
        seconds = min(self._clock.silence, turns * self._clock.move) / 4
        return max(1, min(int(seconds / self._seconds_each), 4 * (self._sent + 1)))

    def learn(self, results: int, seconds: float) -> None:
        """A batch with that many results took `seconds`, which is all put down to them."""
        self._sent, self._seconds_each = results, max(seconds / results, 1e-6)

    def seconds_for(self, results: int) -> float:
        return results * self._seconds_each

"""The results of finished games, which wait here to be sent to a bot."""

from collections.abc import Sequence

from croupier.clock import Clock


class Outbox:
    """Rations the results in each batch.

    A bot that learns may work on all of a batch's results before its first reply. So a batch gets
    only as many as the bot is seen to handle well within its time.
    """

    def __init__(self, clock: Clock) -> None:
        self.begun: set[int] = set()
        """The open games in which this process has had a turn."""
        self.held: list[bytes] = []
        """Results of games in `begun`. The bot holds a game's memory until it gets the result."""
        self.others: list[bytes] = []
        """Results of games in which this process had no turn, which cost it no time."""
        self.seconds_each = 0.01
        self.last_sent = 0
        self._clock, self._most = clock, 4

    def add(self, ids: Sequence[int], results: Sequence[bytes]) -> None:
        for id, result in zip(ids, results, strict=True):
            (self.held if id in self.begun else self.others).append(result)
        self.begun.difference_update(ids)

    def take(self, turns: int | None) -> list[bytes]:
        """The results to send in a batch of `turns` turns. With None, all of them."""
        most = len(self.held)
        if turns is not None:
            seconds = min(self._clock.silence, turns * self._clock.move) / 4
            most = turns and max(1, min(int(seconds / self.seconds_each), self._most))
        sent, self.held, others, self.others = self.held[:most], self.held[most:], self.others, []
        self.last_sent = len(sent)
        return sent + others

    def learn(self, seconds: float) -> None:
        """Learns the cost of a result, as if the latest batch's `seconds` all went on its
        results."""
        if self.last_sent:
            self._most = 4 * (self.last_sent + 1)
            self.seconds_each = max(seconds / self.last_sent, 1e-6)

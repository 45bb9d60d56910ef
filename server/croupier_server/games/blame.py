"""Decides which game pays when a bot crashes or hangs with several games open."""

from collections.abc import Sequence

from croupier_server.games.offence import Offence


class Blame:
    """After a failure, the unanswered turns are suspects, which a new process is asked singly.

    The game at which the bot fails again is forfeited. If it does not fail again, the game that it
    was answering is charged the time that the failure took, so that quitting buys no time to think.
    """

    def __init__(self, most_excuses: int, games_an_excuse: int) -> None:
        self.suspects: list[int] = []
        self.asking_suspect = False
        """Whether the latest batch was for the first suspect alone."""
        self.unexplained: Offence | None = None
        """The latest failure, unless a game was forfeited for it."""
        self.owed = 0.0
        """Seconds that the bot used and that no move has been charged yet."""
        self._excuses: float = most_excuses
        self._most_excuses, self._games_an_excuse = most_excuses, games_an_excuse

    def repeats(self, unanswered: Sequence[int], mid_turn: bool) -> bool:
        """Records a failure, and returns whether the bot was answering a lone suspect."""
        if repeated := mid_turn and self.asking_suspect:
            self.suspects[:0] = unanswered
            # The repeat forfeits a game, so the excuse spent on the first failure is given back.
            self.earn(self._games_an_excuse)
        else:
            # The turn that the bot was answering goes last, because the last suspect pays `owed`.
            self.suspects += [*unanswered[1:], *unanswered[:1]]
        return repeated

    def excuse(self) -> bool:
        """Spends an excuse, and returns whether there was one. An excused failure forfeits no game.
        Excuses are few, or a bot could restart for every move."""
        self._excuses = max(self._excuses - 1, -1)
        return self._excuses >= 0

    def earn(self, finished_games: int) -> None:
        """Finished games win back excuses."""
        earned = finished_games / self._games_an_excuse
        self._excuses = min(self._excuses + earned, self._most_excuses)

    def collect(self) -> float:
        owed, self.owed = self.owed, 0.0
        return owed

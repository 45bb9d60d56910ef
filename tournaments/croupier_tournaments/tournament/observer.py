"""How a run reports to whoever started it."""

from croupier_tournaments.runner.loop import PlayLoop, Wait
from croupier_tournaments.runner.orders import Report


class UnderWay:
    """Measures the work that is done on unfinished games, by the moves made in them. Many games
    are in play at once, so early in a run most of the work is in games that have not ended."""

    def __init__(self, loop: PlayLoop) -> None:
        self._loop, self._games = loop, 0
        self._all_moves = self._finished_moves = 0

    def add(self, report: Report) -> None:
        self._games += report.new_games
        self._all_moves += sum(use.moves for use in report.uses)
        self._finished_moves += sum(sum(part.tally.sums["decisions"]) for part in report.parts)

    def games(self) -> float:
        workloads, seats = self._loop.backlog.workloads.values(), self._loop.terms.rules.seats
        in_play = seats * sum(len(deals) for each in workloads for deals in each.deals.values())
        unfinished = max(0, self._all_moves - self._finished_moves)
        return min(in_play, self._games * unfinished / max(self._finished_moves, 1))


class Observer:
    """Is told how a run goes. To stop the run, raise from `progress` or `waiting`."""

    def note(self, text: str) -> None:
        pass

    def progress(
        self,
        stage: str,
        done: int,
        total: int,
        under_way: float = 0.0,
        seconds_left: float | None = None,
    ) -> None:
        """Reports games. For a stage with a budget, `total` is the most that it is likely to play.

        `under_way` is the work that is done on unfinished games, and `seconds_left` is what is left
        of the stage's `hours`, if it has any.
        """

    def waiting(self, wait: Wait | None) -> None:
        """Called about once a second during play, whether or not games are stored."""

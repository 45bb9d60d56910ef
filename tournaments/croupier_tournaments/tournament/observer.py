"""How a run reports to whoever started it."""

from croupier_tournaments.runner.loop import Wait


class Observer:
    """Is told how a run goes. To stop the run, raise from `progress` or `waiting`."""

    def note(self, text: str) -> None:
        pass

    def progress(self, stage: str, done: int, total: int) -> None:
        """In games. An adaptive stage's total is what its budget is likely to buy at most."""

    def time_left(self, seconds: float | None) -> None:
        """Comes before each `progress`. None unless the stage has a budget of time."""

    def waiting(self, wait: Wait | None) -> None:
        """About once a second during play, whether or not games are stored."""

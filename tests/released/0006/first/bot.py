from croupier_bot import Bot, Clock, Move, Rules, Turn, run


class Mine(Bot):
    """One object plays one game. Use `self.rng` for chance, to play repeatably."""

    @classmethod
    def setup(cls, rules: Rules, clock: Clock) -> None:
        """Runs once, before any game and on the start-up clock: load models here."""

    def act(self, turn: Turn) -> Move:
        """Chooses one of `turn.legal`: here, the most dice on the best prize."""
        best = [max(cards, default=0) for cards in turn.prizes]
        moves = [move for move in turn.legal if not move.stop]
        return max(moves, key=lambda move: move.count * best[move.face - 1])


if __name__ == "__main__":
    run(Mine)

"""Plays any legal move."""

from croupier_bot import Bot, Move, Turn, run


class RandomBot(Bot):
    def act(self, turn: Turn) -> Move:
        return self.rng.choice(turn.legal)


if __name__ == "__main__":
    run(RandomBot)

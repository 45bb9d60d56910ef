"""Plays as `greedy` does, but also values the money that a tie or a takeover denies a rival."""

from croupier_bot import Bot, Move, Turn, run
from croupier_bot.house.policy import spiteful


class Blocker(Bot):
    def act(self, turn: Turn) -> Move:
        return spiteful(turn.rules).choose(turn)


if __name__ == "__main__":
    run(Blocker)

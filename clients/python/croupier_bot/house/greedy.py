"""Takes the most money for each die placed, as the board stands."""

from croupier_bot import Bot, Move, Turn, run
from croupier_bot.house.policy import selfish


class Greedy(Bot):
    def act(self, turn: Turn) -> Move:
        return selfish(turn.rules).choose(turn)


if __name__ == "__main__":
    run(Greedy)

from croupier_bot import Bot, run


class Mine(Bot):
    def act(self, turn):
        return max(turn.legal, key=lambda move: move.count)


run(Mine)

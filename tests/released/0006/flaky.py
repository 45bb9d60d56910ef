from croupier_bot import Bot, run


class Flaky(Bot):
    def act(self, turn):
        if self.seed % 4 == 0:
            print("giving up")
            return (1, 9) if turn.seat else {}["oops"]
        return turn.legal[-1]


run(Flaky)

from croupier_bot import Bot, run


class Broken(Bot):
    def act(self, turn):
        raise ValueError("always broken")


run(Broken)

from croupier_bot import Bot, run


class Mine(Bot):
    def act(self, turn):
        self.note("by " + self.params["style"])
        return turn.legal[0 if self.params["style"] == "shy" else -1]


run(Mine)

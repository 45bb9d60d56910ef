from choosing import PLACE

from croupier_bot import Bot, run


class Reader(Bot):
    def act(self, turn):
        return turn.legal[PLACE % len(turn.legal)]


run(Reader)

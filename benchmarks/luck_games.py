"""The bots of luck.py, and their games, played in this process with no referee."""

from collections.abc import Sequence

import numpy as np

from croupier import Move, Rules, Turn
from croupier.arrays.turns import Turns
from croupier.dice import Deal, keyed
from croupier.game import Game
from croupier.record import make_record
from croupier.v1.match_pb2 import Fault, GameRecord
from croupier.wire import FAULT_KINDS
from croupier_bot import Bot, Clock
from croupier_bot.bot import new_bot
from croupier_bot.house.blocker import Blocker
from croupier_bot.house.expert import Expert
from croupier_bot.house.greedy import Greedy
from croupier_bot.house.master import Master
from croupier_bot.house.policy import spiteful
from croupier_bot.house.random import RandomBot
from croupier_solver.evaluator.positions import Positions
from croupier_solver.evaluator.search import evaluator, merit


def slipping(strong: type[Bot], share: float = 0.05) -> type[Bot]:
    class Slipping(strong):
        """A share of its moves are `blocker`'s."""

        def act(self, turn: Turn) -> Move:
            slips = self.rng.random() < share
            return spiteful(turn.rules).choose(turn) if slips else super().act(turn)

    return Slipping


class Quitter(Blocker):
    """Forfeits when it is behind in the last round and has thrown no pair."""

    def quits(self, turn: Turn) -> bool:
        behind = turn.money[turn.seat] < max(turn.money)
        return behind and turn.round == turn.rules.rounds and max(turn.roll) == 1 < sum(turn.roll)


class Worst(RandomBot):
    """Stands for the evaluator's worst moves, which `_worst_moves` finds for all games at once."""


BOTS = {
    "random": RandomBot,
    "greedy": Greedy,
    "blocker": Blocker,
    "expert": Expert,
    "slipping expert": slipping(Expert),
    "master": Master,
    "slipping master": slipping(Master),
    "quitter": Quitter,
    "worst": Worst,
}


class _Table:
    def __init__(self, rules: Rules, deal: Deal, bots: Sequence[str], rotation: int) -> None:
        order = [*range(rotation, len(bots)), *range(rotation)]
        self.game, self._rotation = Game(rules, deal), rotation
        self._names = [f"{bot} {bots[bot]}" for bot in order]
        self._bots = [new_bot(BOTS[bots[bot]], deal.seed(seat)) for seat, bot in enumerate(order)]
        self._faults: list[Fault] = []

    def play_on(self) -> bool:
        """Until the game is over, or `Worst` is to move. Says whether it is."""
        game = self.game
        while not game.state.over:
            bot, turn = self._bots[game.state.seat], game.state.turn()
            if isinstance(bot, Worst):
                return True
            if isinstance(bot, Quitter) and bot.quits(turn):
                fault = Fault(seat=turn.seat, kind=FAULT_KINDS["exception"], move=len(game.movers))
                self._faults.append(fault)
                game.forfeit()
            else:
                game.play(bot.act(turn))
            game.play_forfeited()
        return False

    def record(self) -> GameRecord:
        place = {"rotation": self._rotation, "seats": self._names}
        return make_record(self.game, secret=b"", label="", faults=self._faults, **place)


def play_deals(rules: Rules, bots: Sequence[str], numbers: range) -> list[list[GameRecord]]:
    """Each deal in every rotation. The bots' names sort in the order given."""
    for name in bots:
        BOTS[name].setup(rules, Clock())
    deals = [Deal(keyed(b"luck", str(number))) for number in numbers]
    tables = [[_Table(rules, deal, bots, turned) for turned in range(len(bots))] for deal in deals]
    waiting = [table for deal in tables for table in deal]
    while waiting := [table for table in waiting if table.play_on()]:
        moves = _worst_moves([table.game.state.turn() for table in waiting])
        for table, move in zip(waiting, moves, strict=True):
            table.game.play(move)
    return [[table.record() for table in deal] for deal in tables]


def _worst_moves(turns: Sequence[Turn]) -> list[Move]:
    """Under rules without neutral dice."""
    counts = [len(turn.legal) for turn in turns]
    before = Positions.of(Turns.gather(turns)).take(np.repeat(np.arange(len(turns)), counts))
    faces, own, stops = np.array([move for turn in turns for move in turn.legal]).T
    merits = merit(evaluator(before.rules).values(before.after(faces - 1, own, 0 * own, stops > 0)))
    by_turn = np.split(merits, np.cumsum(counts)[:-1])
    return [turn.legal[each.argmin()] for turn, each in zip(turns, by_turn, strict=True)]

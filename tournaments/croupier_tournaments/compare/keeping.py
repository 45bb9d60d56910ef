"""Stores a side's games as a tournament, for `games`, `replay`, `logs` and `analyze`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, count

from croupier.v1.match_pb2 import GameRecord
from croupier_server.terms import Terms
from croupier_tournaments.compare.pairing import Side
from croupier_tournaments.config.tournament import FIRST_STAGE
from croupier_tournaments.runner.orders import Bot, Logs
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store import Stage, Store
from croupier_tournaments.store.recorder import Recorder
from croupier_tournaments.sums.part import GameRow, unpack


class KeptGames:
    """Stores only the deals that the comparison scored."""

    def __init__(self, store: Store, side: Side, terms: Terms, seed: int) -> None:
        self._versions = {name: bot.version for name, bot in side.programs.items()}
        stage = Stage(FIRST_STAGE, 0, "round-robin" if len(side.roles) > 1 else "gauntlet")
        name = _free_name(store, side.tournament)
        self._recorder = Recorder.begin(store, name, terms, seed, self._versions, stage)
        self.name = f"{name}@{self._recorder.tournament.edition}"
        self._unsaved: defaultdict[Table, dict[int, list[GameRecord]]] = defaultdict(dict)

    def add(self, table: Table, games: Sequence[GameRow]) -> None:
        self._unsaved[table][games[0].number] = [unpack(game.record) for game in games]

    def save(self, logs: Logs) -> None:
        parts = [
            self._recorder.part({name: self._versions[name] for name in table}, deals)
            for table, deals in self._unsaved.items()
        ]
        own = {bot: log for bot, log in logs.items() if bot in self._versions.items()}
        self._recorder.add(parts, own)
        self._unsaved.clear()

    def finish(self, out: Mapping[Bot, str]) -> None:
        self.save({})
        for bot, reason in out.items():
            self._recorder.put_out(bot, reason)
        self._recorder.save_stage(finished=True)


def _free_name(store: Store, wanted: str) -> str:
    """Returns a name that no tournament of the user's has, since a new edition would hide that
    tournament. Earlier comparisons' tournaments have no runs, so their names are reused."""
    taken = {each.name.casefold() for each in store.tournaments() if each.runs}
    names = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)

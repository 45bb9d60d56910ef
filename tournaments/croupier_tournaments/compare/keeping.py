"""Stores a side's games as a tournament, for `games`, `replay`, `logs` and `analyze`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from croupier.v1.match_pb2 import Entrant, MatchSpec
from croupier_server.terms import Terms
from croupier_tournaments.compare.pairing import Side
from croupier_tournaments.config.tournament import FIRST_STAGE
from croupier_tournaments.runner.task import Logs
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store import Stage, Store
from croupier_tournaments.sums.part import GameRow, Part, unpack


class Keeper:
    """Takes just the deals that the test counted, each table's in order of number."""

    def __init__(self, store: Store, side: Side, terms: Terms, seed: int) -> None:
        self._store = store
        self._versions = {name: bot.version for name, bot in side.programs.items()}
        created = store.create_tournament(side.tournament, terms.rules, terms.clock, seed)
        self._tournament = store.begin_run(created)
        self._stage = Stage(FIRST_STAGE, 0, "round-robin" if len(side.roles) == 2 else "gauntlet")
        self._unsaved: defaultdict[Table, list[Sequence[GameRow]]] = defaultdict(list)
        store.enter(self._tournament, self._versions)
        store.save_stage(self._tournament, self._stage)

    @property
    def name(self) -> str:
        return f"{self._tournament.name}@{self._tournament.edition}"

    def add(self, table: Table, games: Sequence[GameRow]) -> None:
        self._unsaved[table].append(games)

    def save(self, logs: Logs) -> None:
        self._store.add(self._tournament, [self._part(*each) for each in self._unsaved.items()])
        self._unsaved.clear()
        self._store.add_logs(self._tournament, logs)

    def finish(self) -> None:
        self.save({})
        self._store.save_stage(self._tournament, replace(self._stage, finished=True))

    def _part(self, table: Table, deals: list[Sequence[GameRow]]) -> Part:
        seats = [Entrant(name=name, version=self._versions[name]) for name in table]
        first = deals[0][0].number
        part = Part(MatchSpec(seats=seats, stage=FIRST_STAGE, first_deal=first, deals=len(deals)))
        for games in deals:
            part.add_deal(games[0].number, [unpack(game.record) for game in games])
        return part

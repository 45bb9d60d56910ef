"""The one way in which played games reach the store."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from croupier.v1.match_pb2 import Entrant, GameRecord, MatchSpec
from croupier_server.log import Output
from croupier_server.terms import Terms
from croupier_tournaments.store import Stage, Store, Tournament
from croupier_tournaments.sums.part import Forfeits, Part


@dataclass
class Recorder:
    """Records one stage of a tournament. A deal that is added twice is stored once."""

    store: Store
    tournament: Tournament
    stage: Stage

    @classmethod
    def begin(
        cls,
        store: Store,
        name: str,
        terms: Terms,
        seed: int | None,
        versions: Mapping[str, str],
        stage: Stage,
        private: bool = False,
    ) -> Self:
        """Creates the next edition of tournament `name`, with these bots and a single stage."""
        tournament = store.create_tournament(name, terms.rules, terms.clock, seed, private)
        recorder = cls(store, tournament, stage)
        store.enter(recorder.tournament, versions)
        recorder.save_stage()
        return recorder

    def save_stage(self, **changes: object) -> None:
        """Stores the stage, with changes such as `finished=True`."""
        self.stage = replace(self.stage, **changes)  # type: ignore[arg-type]
        self.store.save_stage(self.tournament, self.stage)

    def part(self, versions: Mapping[str, str], deals: Mapping[int, Sequence[GameRecord]]) -> Part:
        """Packs a table's deals, keyed by number, when they did not come packed from a worker."""
        seats = [Entrant(name=name, version=version) for name, version in versions.items()]
        part = Part(MatchSpec(seats=seats, stage=self.stage.name))
        for number, records in deals.items():
            part.add_deal(number, records)
        return part

    def put_out(self, bot: tuple[str, str], reason: str) -> bool:
        """Puts the bot out. Returns False if it was already out."""
        return self.store.put_out(self.tournament, bot, reason)

    def forfeits(self) -> Iterator[Forfeits]:
        return self.store.forfeits(self.tournament, self.stage.name)

    def add(
        self, parts: Iterable[Part] = (), logs: Mapping[tuple[str, str], Output] | None = None
    ) -> int:
        """`logs` is by name and version. Returns how many of the games were new."""
        played = [part for part in parts if part.numbers]
        games = self.store.add(self.tournament, played) if played else 0
        self.store.add_logs(
            self.tournament, {b: log for b, log in (logs or {}).items() if log.data}
        )
        return games

"""Two engines as one: arrays where batches are large, and `State` where they are not."""

from collections.abc import Sequence
from itertools import compress

from croupier.moves import Move
from croupier.turn import Turn
from croupier_server.games.live_games import LiveGames
from croupier_server.games.offence import Offence
from croupier_server.games.seams import Engine, Fixture, SentMoves
from croupier_server.terms import Terms

FEWEST_FOR_ARRAYS = 32
"""Turns in a batch. An array call has a fixed cost, which fewer turns do not repay."""


class Engines:
    """A game stays on the engine that suited its bots' batches when it started."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._live = LiveGames(terms)
        self._arrays: Engine = self._live  # until they are needed, since NumPy is slow to load

    def start(self, fixtures: Sequence[Fixture]) -> None:
        batch = min(player.usual_batch for player in fixtures[0].players)
        if batch < FEWEST_FOR_ARRAYS or fixtures[0].clocks:  # the arrays have one clock for all
            self._live.start(fixtures)
            return
        if self._arrays is self._live:
            from croupier_server.games.array_games import ArrayGames

            self._arrays = ArrayGames(self._terms)
        self._arrays.start(fixtures)

    def packed(self, ids: Sequence[int], columns: bool) -> bytes:
        if engine := self._of_all(ids):
            return engine.packed(ids, columns)
        return b"".join(e.packed([*compress(ids, its)], False) for e, its in self._split(ids))

    def turns(self, ids: Sequence[int]) -> list[tuple[Turn, int]]:
        if engine := self._of_all(ids):
            return engine.turns(ids)
        return [self._of(id).turns([id])[0] for id in ids]

    def time_left(self, id: int) -> float:
        return self._of(id).time_left(id)

    def history(self, id: int) -> tuple[Fixture, list[Move]]:
        return self._of(id).history(id)

    def note(self, id: int, text: str) -> None:
        self._of(id).note(id, text)

    def play(self, moves: SentMoves, seconds: float) -> None:
        if engine := self._of_all(moves.ids):
            engine.play(moves, seconds)
            return
        for engine, its in self._split(moves.ids):
            engine.play(SentMoves._make([*compress(column, its)] for column in moves), seconds)

    def settle(self) -> None:
        self._arrays.settle()

    def forfeit(self, ids: Sequence[int], offence: Offence, seconds: float = 0.0) -> None:
        for engine, its in self._split(ids):
            if any(its):
                engine.forfeit([*compress(ids, its)], offence, seconds)

    def _of(self, id: int) -> Engine:
        return self._live if id in self._live.ids else self._arrays

    def _of_all(self, ids: Sequence[int]) -> Engine | None:
        if self._arrays is self._live or not (live := self._live.ids) or live.isdisjoint(ids):
            return self._arrays
        return self._live if all(map(live.__contains__, ids)) else None

    def _split(self, ids: Sequence[int]) -> list[tuple[Engine, list[bool]]]:
        """For each engine, which of the games are its own."""
        live = list(map(self._live.ids.__contains__, ids))
        return [(self._live, live), (self._arrays, [not each for each in live])]

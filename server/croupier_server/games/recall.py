"""Gives a restarted bot back its memory of a game, by asking it the game's earlier turns again."""

from collections.abc import Callable, Sequence

from croupier.moves import Move
from croupier_server.games.live_games import LiveGame, LiveGames
from croupier_server.games.offence import Offence
from croupier_server.games.seams import Games, Player, SentMoves
from croupier_server.terms import Terms


class Recall(LiveGames):
    """Plays a copy of a game from its start, with the same id and a clock of its own.

    The recorded moves are made whatever the bot answers, so it gets no second try. The copy ends
    where the real game stands, so the bot sees no dice that are still to come.
    """

    def __init__(
        self, terms: Terms, real: Games, player: Player, on_fault: Callable[[int, Offence], None]
    ) -> None:
        super().__init__(terms)
        self.forgotten: set[int] = set()
        """Open games in which the bot had turns with a process that has ended."""
        self._real, self._player, self._on_fault = real, player, on_fault
        self._scripts: dict[int, Sequence[Move]] = {}

    def due_before(self, ids: Sequence[int]) -> list[int]:
        """The games among `ids` in which the bot must first be asked an earlier turn again."""
        for id in self.forgotten.intersection(ids) if self.forgotten else ():
            self.forgotten.remove(id)
            fixture, self._scripts[id] = self._real.history(id)
            self._games[id] = game = LiveGame(self._terms, fixture, id)
            self._advance(game)
        return [id for id in ids if id in self._games] if self._games else []

    def start_over(self, begun: set[int]) -> None:
        """The process that had turns in the `begun` games has ended."""
        self.forgotten |= begun | self._games.keys()
        self._games.clear()
        self._scripts.clear()

    def play(self, moves: SentMoves, seconds: float) -> None:
        recorded = [self._scripts[game.id][len(game.movers)] for game in self._each(moves.ids)]
        super().play(SentMoves(moves.ids, *zip(*recorded, strict=True)), seconds)

    def _fault(self, game: LiveGame, offence: Offence) -> None:
        self._scripts[game.id] = ()
        again = f"{offence.message.rstrip()}\n(in an earlier turn, asked again after a restart)"
        self._on_fault(game.id, Offence(offence.kind, again))

    def _advance(self, game: LiveGame) -> None:
        for move in self._scripts[game.id][len(game.movers) :]:
            if game.players[game.state.seat] is self._player:
                return
            game.play(move)
        del self._games[game.id], self._scripts[game.id]

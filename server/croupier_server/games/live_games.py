"""The engine that plays one game at a time, on `State`: the quicker one for small batches."""

from collections.abc import Iterable, Sequence

from croupier.errors import IllegalMoveError, InvalidMoveError
from croupier.game import Game
from croupier.moves import Move
from croupier.record import make_record
from croupier.turn import Turn
from croupier.v1.game_pb2 import FAULT_KIND_ILLEGAL_MOVE
from croupier.v1.match_pb2 import Fault
from croupier_server.games import packing
from croupier_server.games.offence import Offence, timeout
from croupier_server.games.seams import Fixture, SentMoves, new_ids
from croupier_server.terms import Terms


class LiveGame(Game):
    """A game with its clocks, faults and notes."""

    def __init__(self, terms: Terms, fixture: Fixture, id: int) -> None:
        super().__init__(terms.rules, fixture.deal)
        self.id, self.fixture, self.players = id, fixture, fixture.players
        seats = range(terms.rules.seats)
        self.clocks = fixture.clocks or [terms.clock for _ in seats]
        self.banks = [clock.bank for clock in self.clocks]
        self.seconds = [0.0 for _ in seats]
        self.faults: list[Fault] = []
        self.notes: dict[int, str] = {}
        self.of_seat = [packing.seat_piece(self.id, seat, self.deal.seed(seat)) for seat in seats]
        self.packed_round, self.of_round = 0, b""


class LiveGames:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._writer = packing.TurnWriter(terms.rules)
        self._games: dict[int, LiveGame] = {}
        self.ids = self._games.keys()

    def start(self, fixtures: Sequence[Fixture]) -> None:
        for fixture, id in zip(fixtures, new_ids(len(fixtures)), strict=True):
            self._games[id] = game = LiveGame(self._terms, fixture, id)
            for player in set(game.players):
                player.seat([game.id])
            self._advance(game)

    def packed(self, ids: Sequence[int], columns: bool) -> bytes:
        writer, entries = self._writer, []
        for game in self._each(ids):
            state = game.state
            if game.packed_round != state.round:
                game.packed_round, game.of_round = state.round, writer.round_piece(state)
            seat = state.seat
            left = game.clocks[seat].move + game.banks[seat]
            of_seat = game.of_seat[seat] + packing.time_piece(left)
            entries.append(writer.turn_entry(state, of_seat, game.of_round))
        return b"".join(entries)

    def turns(self, ids: Sequence[int]) -> list[tuple[Turn, int]]:
        return [
            (game.state.turn(self.time_left(game.id)), game.deal.seed(game.state.seat))
            for game in self._each(ids)
        ]

    def time_left(self, id: int) -> float:
        game = self._games[id]
        return game.clocks[game.state.seat].move + game.banks[game.state.seat]

    def history(self, id: int) -> tuple[Fixture, list[Move]]:
        game = self._games[id]
        return game.fixture, list(map(Move, *(game.moves[part::3] for part in range(3))))

    def note(self, id: int, text: str) -> None:
        game = self._games[id]
        game.notes[len(game.movers)] = text

    def play(self, moves: SentMoves, seconds: float) -> None:
        chosen = zip(moves.faces, moves.counts, map(bool, moves.stops), strict=True)
        for game, move in zip(self._each(moves.ids), chosen, strict=True):
            seat = game.state.seat
            game.seconds[seat] += seconds
            clock = game.clocks[seat]
            if (bank := game.banks[seat] + (clock.move - seconds)) < 0:
                self._fault(game, timeout(seconds, clock, game.banks[seat]))
            else:
                game.banks[seat] = bank if bank < clock.bank else clock.bank
                try:
                    game.play(move)  # type: ignore[arg-type]  # a tuple compares as a Move
                except (IllegalMoveError, InvalidMoveError) as error:
                    self._fault(game, Offence(FAULT_KIND_ILLEGAL_MOVE, str(error)))
            self._advance(game)

    def settle(self) -> None:
        """Does nothing, since this engine judges each move in `play`."""

    def forfeit(self, ids: Sequence[int], offence: Offence, seconds: float = 0.0) -> None:
        for game in self._each(ids):
            game.seconds[game.state.seat] += seconds
            self._fault(game, offence)
            self._advance(game)

    def _each(self, ids: Sequence[int]) -> Iterable[LiveGame]:
        return map(self._games.__getitem__, ids)

    def _fault(self, game: LiveGame, offence: Offence) -> None:
        seat = game.state.seat
        game.faults.append(offence.fault(seat, len(game.movers), game.players[seat].log_tail()))
        game.forfeit()

    def _advance(self, game: LiveGame) -> None:
        """Offers the next turn that needs a bot, or finishes."""
        if game.forfeits:
            game.play_forfeited()
        if game.state.over:
            self._finish(game)
        else:
            game.players[game.state.seat].offer((game.id,))

    def _finish(self, game: LiveGame) -> None:
        del self._games[game.id]
        fixture = game.fixture
        record = make_record(
            game,
            secret=fixture.secret,
            label=fixture.label,
            rotation=fixture.rotation,
            seats=[player.name for player in game.players],
            faults=game.faults,
        )
        record.seconds.extend(game.seconds)
        if game.notes:
            record.notes.update(game.notes)
        results = packing.result_entries(game.id, record.money[:], record.winners[:], game.faults)
        for player, result in dict(zip(game.players, results, strict=True)).items():
            player.finish((game.id,), (result,))
        fixture.on_record(record)

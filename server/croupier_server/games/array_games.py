"""The engine that plays many games at once, on arrays. Faults take a slower path, one by one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from croupier.arrays import rolls
from croupier.arrays.dealt import DealtGames
from croupier.arrays.slots import BySlot, Floats, Ints
from croupier.arrays.turns import turns_of
from croupier.moves import Move, refusal
from croupier.turn import Turn
from croupier.v1.game_pb2 import FAULT_KIND_ILLEGAL_MOVE
from croupier.v1.match_pb2 import Fault
from croupier_server.games import packing
from croupier_server.games.offence import Offence, timeout
from croupier_server.games.seams import Fixture, Player, SentMoves, new_ids
from croupier_server.terms import Terms

_CELLS = 1 << 20  # more games than can be open


class _Slots:
    """Finds games' slots by their ids, several times as fast as a dict does."""

    def __init__(self) -> None:
        self._cells = np.zeros(_CELLS, np.int32)  # slot + 1 at index id % _CELLS, or 0 if free

    def add(self, slots: Ints) -> Ints:
        """Returns a new game id for each slot."""
        ids = np.array(new_ids(len(slots)), np.int64)
        while len(taken := self._cells.take(ids % _CELLS).nonzero()[0]):
            ids[taken] = new_ids(len(taken))
        self._cells.put(ids % _CELLS, slots + 1)
        return ids

    def remove(self, ids: Ints) -> None:
        self._cells.put(ids % _CELLS, 0)

    def of(self, ids: Sequence[int]) -> Ints:
        cells = np.fromiter(ids, np.int64, len(ids)) & _CELLS - 1
        return self._cells.take(cells) - np.int64(1)

    def __getitem__(self, id: int) -> int:
        return int(self._cells[id % _CELLS]) - 1


class _Seats(BySlot):
    """The referee's own data for each game: its id, players, clocks and packed turn."""

    def __init__(self, seats: int) -> None:
        self.ids = np.zeros(0, np.int64)
        self.players = np.zeros((0, seats), np.int64)
        """Python's `id` of each seat's player, by which turns are grouped."""
        self.banks, self.seconds = np.zeros((0, seats)), np.zeros((0, seats))
        self.forfeited = np.zeros((0, seats), np.bool_)
        self.turns = np.zeros(0, object)
        """Each game's turn as bytes. It is out of date where `unpacked` is true."""
        self.unpacked = np.zeros(0, np.bool_)


class ArrayGames:
    """Moves wait until `settle`, so that the replies of many lanes are judged together."""

    def __init__(self, terms: Terms) -> None:
        self._rules, self._clock = terms.rules, terms.clock
        self._games, self._seats = DealtGames(terms.rules), _Seats(terms.rules.seats)
        self._slots = _Slots()
        self._fixtures: dict[int, Fixture] = {}  # This and the next two are keyed by slot.
        self._faults: dict[int, list[Fault]] = {}
        self._notes: dict[int, dict[int, str]] = {}
        self._replies: list[SentMoves] = []
        self._seconds: list[float] = []

    def start(self, fixtures: Sequence[Fixture]) -> None:
        slots, seats = self._games.start([fixture.deal for fixture in fixtures]), self._seats
        if len(seats.ids) < len(self._games.over):
            seats.grow(len(self._games.over))
        seats.ids[slots] = ids = self._slots.add(slots)
        seats.players[slots] = [list(map(id, fixture.players)) for fixture in fixtures]
        seats.banks[slots], seats.seconds[slots] = self._clock.bank, 0
        seats.forfeited[slots] = False
        self._fixtures.update(zip(slots.tolist(), fixtures, strict=True))
        seated: dict[Player, dict[int, None]] = defaultdict(dict)
        for game, fixture in zip(ids.tolist(), fixtures, strict=True):
            for player in fixture.players:
                seated[player][game] = None
        for player, games in seated.items():
            player.seat(list(games))
        self._advance(slots)

    def packed(self, ids: Sequence[int], columns: bool) -> bytes:
        slots, seats = self._slots.of(ids), self._seats
        if columns:
            return self._games.columns(slots, seats.ids[slots], self._time_left(slots))
        # Other lanes' turns are packed too, since each call has a fixed cost.
        if seats.unpacked.take(slots).any():
            due = np.flatnonzero(seats.unpacked)
            seats.turns[due] = self._games.entries(due, seats.ids[due], self._time_left(due))
            seats.unpacked[due] = False
        return b"".join(seats.turns.take(slots).tolist())

    def turns(self, ids: Sequence[int]) -> list[tuple[Turn, int]]:
        slots = self._slots.of(ids)
        turns = turns_of(self._games.states, slots)
        turns.time_left = self._time_left(slots)
        return [(turns[row], seed) for row, seed in enumerate(self._games.seeds(slots).tolist())]

    def time_left(self, id: int) -> float:
        slot = self._slots[id]
        return self._clock.move + float(self._seats.banks[slot, self._games.seat[slot]])

    def history(self, id: int) -> tuple[Fixture, list[Move]]:
        slot = self._slots[id]
        return self._fixtures[slot], self._games.moves(slot)

    def note(self, id: int, text: str) -> None:
        slot = self._slots[id]
        self._notes.setdefault(slot, {})[int(self._games.moves_made[slot])] = text

    def play(self, moves: SentMoves, seconds: float) -> None:
        self._replies.append(moves)
        self._seconds.append(seconds)

    def settle(self) -> None:
        if not self._replies:
            return
        replies, self._replies = self._replies, []
        seconds = np.repeat(self._seconds, [len(reply.ids) for reply in replies])
        self._seconds = []
        ids, *columns = zip(*replies, strict=True)
        faces, counts, stops = (np.concatenate(each).astype(np.int64) for each in columns)
        slots = self._slots.of(ids[0] if len(ids) == 1 else [*chain.from_iterable(ids)])
        self._judge(slots, rolls.Moves(faces, counts, stops != 0), seconds)
        self._advance(slots)

    def forfeit(self, ids: Sequence[int], offence: Offence, seconds: float = 0.0) -> None:
        slots = self._slots.of(ids)
        self._seats.seconds[slots, self._games.seat[slots]] += seconds
        for slot in slots.tolist():
            self._fault(slot, offence)
        self._advance(slots)

    def _movers(self, slots: Ints) -> Ints:
        """Flat indices of the games' seats to move, for arrays shaped `[slot, seat]`."""
        return slots * self._rules.seats + self._games.seat.take(slots)

    def _time_left(self, slots: Ints) -> Floats:
        return self._clock.move + self._seats.banks.take(self._movers(slots))

    def _judge(self, slots: Ints, moves: rolls.Moves, seconds: Floats) -> None:
        seats, clock, movers = self._seats, self._clock, self._movers(slots)
        seats.seconds.put(movers, seats.seconds.take(movers) + seconds)
        before = seats.banks.take(movers)
        banks = before + (clock.move - seconds)
        seats.banks.put(movers, np.minimum(banks, clock.bank))
        good = self._games.legal(slots, moves) & (banks >= 0)
        if not good.all():
            for row in np.flatnonzero(~good).tolist():
                slot = int(slots[row])
                if banks[row] < 0:
                    self._fault(slot, timeout(seconds[row], clock, before[row]))
                else:
                    move = tuple(column[row].item() for column in moves)
                    error = refusal(move, self._games.turn(slot).roll, self._rules.name)
                    self._fault(slot, Offence(FAULT_KIND_ILLEGAL_MOVE, str(error)))
            slots, moves = slots[good], rolls.Moves._make(column[good] for column in moves)
        if len(slots):
            self._games.play(slots, moves)

    def _fault(self, slot: int, offence: Offence) -> None:
        seat, move = int(self._games.seat[slot]), int(self._games.moves_made[slot])
        log_tail = self._fixtures[slot].players[seat].log_tail()
        self._faults.setdefault(slot, []).append(offence.fault(seat, move, log_tail))
        self._seats.forfeited[slot, seat] = True

    def _advance(self, slots: Ints) -> None:
        """Plays for the seats that forfeited, and then finishes each game or offers its turn."""
        games, forced = self._games, slots
        while self._faults and len(forced := forced[self._must_be_played_for(forced)]):
            games.play(forced, games.forfeit_moves(forced))
        over = games.over.take(slots)
        self._seats.unpacked[slots] = ~over
        offers = list(self._by_player(slots[~over]))
        if over.any():
            self._finish(slots[over])
        for player, ids in offers:
            player.offer(ids)

    def _must_be_played_for(self, slots: Ints) -> Ints:
        due = self._seats.forfeited.take(self._movers(slots)) & ~self._games.over.take(slots)
        return np.flatnonzero(due)

    def _by_player(self, slots: Ints) -> Iterator[tuple[Player, list[int]]]:
        if not len(slots):
            return
        players = self._seats.players.take(self._movers(slots))
        order = players.argsort(kind="stable")
        players, slots = players.take(order), slots.take(order)
        changes = (players[1:] != players[:-1]).nonzero()[0] + 1
        ids = self._seats.ids.take(slots).tolist()
        for first, end in pairwise([0, *changes.tolist(), len(ids)]):
            slot = int(slots[first])
            yield self._fixtures[slot].players[self._games.seat[slot]], ids[first:end]

    def _finish(self, slots: Ints) -> None:
        each, ids = slots.tolist(), self._seats.ids[slots]
        fixtures = list(map(self._fixtures.pop, each))
        faults = [self._faults.pop(slot, ()) for slot in each]
        records = self._games.records(
            slots,
            secrets=[fixture.secret for fixture in fixtures],
            labels=[fixture.label for fixture in fixtures],
            rotations=[fixture.rotation for fixture in fixtures],
            seats=[[player.name for player in fixture.players] for fixture in fixtures],
            faults=faults,
            seconds=self._seats.seconds[slots],
        )
        results = self._games.results(slots, ids)
        self._slots.remove(ids)
        self._games.release(slots)
        told: dict[Player, dict[int, bytes]] = defaultdict(dict)
        for slot, game, fixture, record, result, its_faults in zip(
            each, ids.tolist(), fixtures, records, results, faults, strict=True
        ):
            if notes := self._notes.pop(slot, None):
                record.notes.update(notes)
            for player in fixture.players:
                told[player][game] = result
            if its_faults:
                own = packing.result_entries(game, record.money[:], record.winners[:], its_faults)
                for player, entry in zip(fixture.players, own, strict=True):
                    told[player][game] = entry
        for player, by_game in told.items():
            player.finish(list(by_game), list(by_game.values()))
        for fixture, record in zip(fixtures, records, strict=True):
            fixture.on_record(record)

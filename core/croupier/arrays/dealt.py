"""The array form of `Game`: many games, each played on a deal's dice and with its history."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from croupier.arrays.columns import pack_columns
from croupier.arrays.dice import KeyedDice
from croupier.arrays.history import MoveLog, packed_endings
from croupier.arrays.packing import ArrayPacker
from croupier.arrays.rolls import Moves, are_legal, forfeit_moves
from croupier.arrays.slots import Bools, BySlot, Floats, Ints, Vacancies
from croupier.arrays.states import States
from croupier.arrays.turns import turns_of
from croupier.dice import Deal
from croupier.moves import Move
from croupier.record import checksum, recorded_rules, seal
from croupier.rules import Rules
from croupier.turn import FULL_TIME, Turn
from croupier.v1.match_pb2 import Fault, GameRecord
from croupier.wire import fault_name


class DealtGames(BySlot):
    """Throws the dice automatically, so a move is due in every game that is not over.

    A game keeps its slot from `start` until `release`. A `slots` argument must not be empty or
    repeat a slot. `start` may reallocate the arrays, so keep no reference to one across that call.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.states = States(rules, 0)
        self._dice = KeyedDice(rules)
        self._history = MoveLog(self.states)
        self._packer = ArrayPacker(self.states)
        self._vacancies = Vacancies(self)
        self._deal_rows = np.zeros(0, np.int64)
        self._next_throws = np.zeros((0, rules.seats), np.int64)

    @property
    def seat(self) -> Ints:
        return self.states.seat

    @property
    def over(self) -> Bools:
        return self.states.over

    @property
    def moves_made(self) -> Ints:
        return self._history.moves_made

    def grow(self, size: int) -> None:
        super().grow(size)
        for part in (self.states, self._history, self._packer):
            part.grow(size)

    def start(self, deals: Sequence[Deal]) -> Ints:
        """Starts a game on each deal. Games on the same Deal object share its hashing."""
        slots = self._vacancies.fill(len(deals))
        self._deal_rows[slots] = rows = self._dice.hold(deals)
        self.states.start(slots, self._dice.orders.take(rows, axis=0))
        self._history.start(slots)
        self._start_round(slots)
        self._throw(slots)
        return slots

    def release(self, slots: Ints) -> None:
        """Forget games, whether or not they are over."""
        self._dice.release(self._deal_rows[slots])
        self._vacancies.vacate(slots.tolist())

    def legal(self, slots: Ints, moves: Moves) -> Bools:
        return are_legal(self.rules, self.states.rolls[slots], moves)

    def forfeit_moves(self, slots: Ints) -> Moves:
        return forfeit_moves(self.rules, self.states.rolls[slots])

    def play(self, slots: Ints, moves: Moves) -> None:
        """Make legal moves, and throw for the next ones."""
        self._history.note_moves(slots, moves)
        if len(ended := self.states.apply(slots, moves)):
            self._start_round(ended[~self.states.over[ended]])
            slots = slots[~self.states.over[slots]]
        self._throw(slots)

    def seeds(self, slots: Ints) -> Ints:
        """The seeds of the seats to move."""
        return self._dice.seeds[self._deal_rows[slots], self.states.seat[slots]]

    def turn(self, slot: int, time_left: float = FULL_TIME) -> Turn:
        turns = turns_of(self.states, np.array([slot]))
        turns.time_left[0] = time_left
        return turns[0]

    def moves(self, slot: int) -> list[Move]:
        return self._history.moves(slot)

    def entries(self, slots: Ints, ids: Ints, time_left: Floats) -> list[bytes]:
        """An element of `Batch.turns` for each game. `ids` are for `Turn.game`."""
        return self._packer.entries(slots, ids, self.seeds(slots), time_left)

    def columns(self, slots: Ints, ids: Ints, time_left: Floats) -> bytes:
        """The turns that `entries` would give, serialised as the field `Batch.columns`."""
        turns = turns_of(self.states, slots)
        turns.game, turns.seed, turns.time_left = ids, self.seeds(slots), time_left
        return pack_columns(turns)

    def results(self, slots: Ints, ids: Ints) -> list[bytes]:
        """An element of `Batch.results` for each game, assuming that no seat has forfeited."""
        return self._packer.results(slots, ids, self._history.amount_width)

    def records(
        self,
        slots: Ints,
        *,
        secrets: Sequence[bytes],
        labels: Sequence[str],
        rotations: Sequence[int],
        seats: Sequence[Sequence[str]],
        faults: Sequence[Sequence[Fault]],
        seconds: Floats,
    ) -> list[GameRecord]:
        """`make_record` for many finished games. Each argument has one element for each slot."""
        forfeited = np.zeros((len(slots), self.rules.seats), np.bool_)
        for row, its_faults in enumerate(faults):
            for fault in its_faults:
                forfeited[row, fault.seat] = True
        money, won = self.states.outcome(slots, forfeited)
        rules, records = recorded_rules(self.rules), []
        for deal, (played, moves), ending, secret, label, rotation, names, its_faults in zip(
            self._dice.deals[self._deal_rows[slots]].tolist(),
            self._history.packed(slots),
            packed_endings(money, self._history.amount_width, won, seconds),
            secrets,
            labels,
            rotations,
            seats,
            faults,
            strict=True,
        ):
            forfeits = [(fault.seat, fault.move, fault_name(fault.kind)) for fault in its_faults]
            summed = checksum(deal, rotation, names, forfeits, moves)
            record = GameRecord.FromString(rules + _seated(rotation, *names) + played + ending)
            record.deal, record.key, record.label = deal.id, deal.key, label
            record.checksum, record.seal = summed, seal(secret, summed)
            if its_faults:
                record.faults.extend(its_faults)
            records.append(record)
        return records

    def _start_round(self, slots: Ints) -> None:
        if not len(slots):
            return
        self._history.note_round(slots)
        self._packer.current[slots] = False
        places = self._dice.first_places(self._deal_rows[slots], self.states.round[slots])
        self._next_throws[slots] = places[:, : self.rules.seats]
        if self.rules.neutral_spare:
            self.states.throw_spare(slots, self._dice.at(places[:, -1]))

    def _throw(self, slots: Ints) -> None:
        hands = slots * self.rules.seats + self.states.seat[slots]
        places = self._next_throws.take(hands)
        self._next_throws.put(hands, places + 1)
        self.states.throw(slots, self._dice.at(places))


@lru_cache(maxsize=1 << 12)
def _seated(rotation: int, *names: str) -> bytes:
    return GameRecord(rotation=rotation, seats=names).SerializeToString()

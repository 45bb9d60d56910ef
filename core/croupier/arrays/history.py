"""What has happened in each slot's game, kept for its record."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from croupier.arrays.fields import CardLists, row_bytes, varints, winners_field
from croupier.arrays.rolls import ROLL, Moves, by_face
from croupier.arrays.slots import Bools, BySlot, Floats, Ints
from croupier.arrays.states import States
from croupier.memo import Memo
from croupier.moves import Move
from croupier.rules import CASINOS, DICE
from croupier.v1.match_pb2 import GameRecord
from croupier.wire_format import header, headers, varint

_LISTS = ("prizes", "prize_counts", "payouts", "round_lengths", "movers", "rolls")
_PRIZES, _PRIZE_COUNTS, _PAYOUTS, _ROUND_LENGTHS, _MOVERS, _ROLLS, _FACES, _COUNTS, _STOPS = (
    headers(GameRecord.DESCRIPTOR.fields_by_name[name].number)
    for name in (*_LISTS, "faces", "counts", "stops")
)
_NEUTRAL_ROLLS = headers(GameRecord.NEUTRAL_ROLLS_FIELD_NUMBER)
_WINNERS = Memo(partial(winners_field, GameRecord.WINNERS_FIELD_NUMBER))


class MoveLog(BySlot):
    """The history of a `States`. Call `start`, then `note_round` and `note_moves` during play."""

    def __init__(self, states: States) -> None:
        rules = states.rules
        self._states = states
        self._cards = CardLists(states.piles.kinds.amounts)
        self.amount_width = len(varint(sum(rules.deck)))
        """Bytes enough for the varint of any sum of money."""
        dice = DICE if rules.shared_pool else rules.seats * (DICE + rules.neutral_per_seat)
        self._most_moves = rules.rounds * dice
        self.moves_made = np.zeros(0, np.int64)
        self._moves = np.zeros((0, self._most_moves), "<i4")  # bytes: seat, face, count, stop
        self._rolls = np.zeros((0, self._most_moves), ROLL)
        self._neutral_rolls = np.zeros((0, self._most_moves * rules.neutral_dice), ROLL)
        # Written as each round starts. `_first_moves` and `_purses` also get a row at game end.
        self._prizes = np.zeros((0, rules.rounds, *states.prizes.shape[1:]), np.int64)
        self._first_moves = np.zeros((0, rules.rounds + 1), np.int64)
        self._purses = np.zeros((0, rules.rounds + 1, rules.seats), np.int64)

    def start(self, slots: Ints) -> None:
        self.moves_made[slots] = 0

    def note_round(self, slots: Ints) -> None:
        """Records the prizes and money. Call this just after a round is dealt in `slots`."""
        states = self._states
        index = states.round[slots] - 1
        self._prizes[slots, index] = states.prizes.take(slots, axis=0)
        self._purses[slots, index] = states.money.take(slots, axis=0)
        self._first_moves[slots, index] = self.moves_made[slots]

    def note_moves(self, slots: Ints, moves: Moves) -> None:
        """Records the moves and their rolls. Call this before the moves are applied."""
        states, made = self._states, self.moves_made[slots]
        places = slots * self._most_moves + made
        move = states.seat[slots] + (moves.face << 8) + (moves.count << 16) + moves.stop * (1 << 24)
        self._moves.put(places, move)
        self._rolls.put(places, states.rolls[slots])
        if states.rules.neutral_dice:
            self._neutral_rolls.put(places, states.neutral_rolls[slots])
        self.moves_made[slots] = made + 1

    def moves(self, slot: int) -> list[Move]:
        """The moves that have been made so far in one game."""
        made = self._moves[slot, : self.moves_made[slot]].tobytes()
        return list(map(Move, made[1::4], made[2::4], map(bool, made[3::4])))

    def packed(self, slots: Ints) -> Iterator[tuple[bytes, bytes]]:
        """For each finished game: its serialised rounds and moves, and `checksum`'s `moves`."""
        made, rules = self.moves_made[slots], self._states.rules
        played = np.arange(self._most_moves) < made[:, None]
        moves = self._moves.take(slots, axis=0)[played].tobytes()
        rolls = by_face(self._rolls.take(slots, axis=0)[played]).tobytes()
        if rules.neutral_dice:
            neutral_rolls = by_face(self._neutral_rolls.take(slots, axis=0)[played]).tobytes()
        seats, faces, counts, stops = (moves[byte::4] for byte in range(4))
        spans = pairwise([0, *made.cumsum().tolist()])
        for rounds, (first, last) in zip(self._packed_rounds(slots), spans, strict=True):
            span, size = slice(first, last), last - first
            dice = slice(CASINOS * first, CASINOS * last)
            face, count, stop = faces[span], counts[span], stops[span]
            packed = b"".join((
                rounds,
                _MOVERS[size], seats[span],
                _ROLLS[CASINOS * size], rolls[dice],
                _FACES[size], face,
                _COUNTS[size], count,
                _STOPS[size], stop,
            ))  # fmt: skip
            if rules.neutral_dice:
                packed += _NEUTRAL_ROLLS[CASINOS * size] + neutral_rolls[dice]
            yield packed, face + count + stop

    def _packed_rounds(self, slots: Ints) -> Iterator[bytes]:
        states = self._states
        rounds, purse_width = states.round[slots], states.rules.seats * self.amount_width
        self._purses[slots, rounds] = states.money.take(slots, axis=0)
        self._first_moves[slots, rounds] = self.moves_made[slots]
        dealt, purses = self._prizes.take(slots, axis=0), self._purses.take(slots, axis=0)
        # Rounds that this game did not reach may still hold an earlier game's prizes.
        dealt[np.arange(states.rules.rounds) >= rounds[:, None]] = 0
        firsts = self._first_moves.take(slots, axis=0)
        for played, prizes, counts, payouts, lengths in zip(
            rounds.tolist(),
            self._cards.packed(dealt),
            row_bytes((dealt > 0).sum(axis=3, dtype=np.uint8)),
            row_bytes(varints(purses[:, 1:] - purses[:, :-1], self.amount_width)),
            row_bytes((firsts[:, 1:] - firsts[:, :-1]).astype(np.uint8)),
            strict=True,
        ):
            casinos, paid = played * CASINOS, played * purse_width
            yield b"".join((
                _PRIZES[len(prizes)], prizes,
                _PRIZE_COUNTS[casinos], counts[:casinos],
                _PAYOUTS[paid], payouts[:paid],
                _ROUND_LENGTHS[played], lengths[:played],
            ))  # fmt: skip


def packed_endings(money: Ints, width: int, won: Bools, seconds: Floats) -> list[bytes]:
    """Serialises the `money`, `winners` and `seconds` fields of each game's GameRecord."""
    seats = money.shape[1]
    money_header = header(GameRecord.MONEY_FIELD_NUMBER, seats * width)
    seconds_header = header(GameRecord.SECONDS_FIELD_NUMBER, seats * 4)
    arrays = varints(money, width), won, seconds.astype("<f4")
    return [
        b"".join((money_header, purses, _WINNERS[winners], seconds_header, times))
        for purses, winners, times in zip(*map(row_bytes, arrays), strict=True)
    ]

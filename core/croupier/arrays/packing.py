"""Writes Turn and Result messages from arrays, straight in the wire format.

A turn is joined from three pieces: one of fixed width, which NumPy writes for the whole batch, one
that changes once a round, and one that follows from the roll alone.
"""

from functools import partial
from operator import mul

import numpy as np

from croupier.arrays.fields import row_bytes, varints, winners_field
from croupier.arrays.rolls import by_face
from croupier.arrays.slots import BySlot, Floats, Ints
from croupier.arrays.states import States
from croupier.memo import Memo
from croupier.rules import CASINOS, RULE_SETS
from croupier.v1.play_pb2 import Batch, Result, Turn
from croupier.wire_format import DOUBLE, VARINT, header, headers, roll_piece, tag, varint

_TURN = headers(Batch.TURNS_FIELD_NUMBER)
_RESULT = headers(Batch.RESULTS_FIELD_NUMBER)
_PRIZES = headers(Turn.PRIZES_FIELD_NUMBER)
_MONEY = headers(Turn.MONEY_FIELD_NUMBER)
_UNSEEN = headers(Turn.UNSEEN_FIELD_NUMBER)
_RETURNED = headers(Turn.RETURNED_FIELD_NUMBER)


def _roll_piece(rule_set: str, packed: int) -> bytes:
    return roll_piece(rule_set, tuple(packed.to_bytes(CASINOS, "little")))


_OF_WON = Memo(partial(winners_field, Result.WINNERS_FIELD_NUMBER))
_OF_ROLL = {rule_set: Memo(partial(_roll_piece, rule_set)) for rule_set in RULE_SETS}


class ArrayPacker(BySlot):
    """Packs the turns of one `States`."""

    def __init__(self, states: States) -> None:
        rules = states.rules
        self._states = states
        self._of_roll = _OF_ROLL[rules.name].__getitem__
        self._cards = [b"", *map(varint, states.piles.kinds.amounts[1:].tolist())]
        self._card = dict(zip(states.piles.kinds.amounts.tolist(), self._cards, strict=True))
        self._of_round = np.zeros(0, object)
        self.current = np.zeros(0, np.bool_)
        """Whether a slot's cached once-a-round piece is valid. Clear this when a round starts."""
        numbers = {"game": 5, "seed": 5, "seat": 1, "round": 1}
        lists = {"board": CASINOS * rules.colours, "held": rules.seats, "cards_won": rules.seats}
        lists["prize_counts"] = CASINOS
        if rules.neutral_dice:
            lists |= {"neutral_roll": CASINOS, "neutral_held": rules.seats}
        self._blank, self._places = b"", {}
        for name, width in (numbers | lists | {"time_left": 8}).items():
            field = Turn.DESCRIPTOR.fields_by_name[name].number
            kind = VARINT if name in numbers else DOUBLE
            self._blank += header(field, width) if name in lists else tag(field, kind)
            self._places[name] = slice(len(self._blank), len(self._blank) + width)
            self._blank += bytes(width)

    def entries(self, slots: Ints, games: Ints, seeds: Ints, time_left: Floats) -> list[bytes]:
        """An element of `Batch.turns` for each slot."""
        if len(stale := slots[~self.current[slots]]):
            self._of_round[stale], self.current[stale] = self._round_pieces(stale), True
        pieces = zip(
            self._fixed_pieces(slots, games, seeds, time_left),
            self._of_round[slots].tolist(),
            map(self._of_roll, self._states.rolls[slots].tolist()),
            strict=True,
        )
        return [_TURN[len(turn)] + turn for turn in map(b"".join, pieces)]

    def results(self, slots: Ints, games: Ints, amount_width: int) -> list[bytes]:
        """An element of `Batch.results` for each slot, assuming that no seat has forfeited."""
        money, won = self._states.outcome(slots)
        game = tag(Result.GAME_FIELD_NUMBER, VARINT)
        purses = header(Result.MONEY_FIELD_NUMBER, money.shape[1] * amount_width)
        arrays = varints(games, 5), varints(money, amount_width), won
        results = [
            b"".join((game, id, purses, amounts, _OF_WON[winners]))
            for id, amounts, winners in zip(*map(row_bytes, arrays), strict=True)
        ]
        return [_RESULT[len(result)] + result for result in results]

    def _fixed_pieces(
        self, slots: Ints, games: Ints, seeds: Ints, time_left: Floats
    ) -> list[bytes]:
        states, at, width = self._states, self._places, len(self._blank)
        array = np.frombuffer(bytearray(self._blank * len(slots)), np.uint8).reshape(-1, width)
        array[:, at["game"]] = varints(games, 5)
        array[:, at["seed"]] = varints(seeds, 5)
        array[:, at["seat"].start] = states.seat[slots]
        array[:, at["round"].start] = states.round[slots]
        array[:, at["board"]] = states.board.take(slots, axis=0).reshape(len(slots), -1)
        array[:, at["held"]] = states.held.take(slots, axis=0)
        array[:, at["cards_won"]] = states.cards_won.take(slots, axis=0)
        array[:, at["prize_counts"]] = (states.prizes.take(slots, axis=0) > 0).sum(axis=2)
        array[:, at["time_left"]] = time_left.astype("<f8")[:, None].view(np.uint8)
        if states.rules.neutral_dice:
            array[:, at["neutral_roll"]] = by_face(states.neutral_rolls[slots])
            array[:, at["neutral_held"]] = states.neutral_held.take(slots, axis=0)
        return row_bytes(array)

    def _round_pieces(self, slots: Ints) -> list[bytes]:
        states, join = self._states, b"".join
        card, each_amount = self._card.__getitem__, self._cards[1:]
        pieces = []
        for cards, purses, copies in zip(
            states.prizes.take(slots, axis=0).reshape(len(slots), -1).tolist(),
            states.money.take(slots, axis=0).tolist(),
            states.piles.unseen.take(slots, axis=0).tolist(),
            strict=True,
        ):
            prizes, money = join(map(card, cards)), join(map(varint, purses))
            unseen = join(map(mul, each_amount, copies))
            sized = _PRIZES[len(prizes)], prizes, _MONEY[len(money)], money, _UNSEEN[len(unseen)]
            pieces.append(join((*sized, unseen)))
        if states.rules.classic:
            for row, kinds in enumerate(states.piles.returned(slots).tolist()):
                returned = join(map(self._cards.__getitem__, kinds))
                pieces[row] += _RETURNED[len(returned)] + returned
        return pieces

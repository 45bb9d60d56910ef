"""Writes Batch messages straight in the wire format, a turn at a time.

Protobuf messages can be concatenated, so a Turn is joined from pieces that change once a game, once
a round, or with the roll alone. Counts of dice and cards are under 128, so their bytes are their
varints. A turn then takes a tenth of the time that building a Turn message does.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

from croupier.memo import Memo
from croupier.rules import CASINOS, RULE_SETS, Rules
from croupier.state import State
from croupier.v1.match_pb2 import Fault
from croupier.v1.play_pb2 import Batch, PlayResponse, Result, Turn
from croupier.wire_format import VARINT, header, headers, roll_piece, tag, varint

_OF_ROLL = {rule_set: Memo(partial(roll_piece, rule_set)) for rule_set in RULE_SETS}
_ROUND = tag(Turn.ROUND_FIELD_NUMBER, VARINT)
_PRIZE_COUNTS = header(Turn.PRIZE_COUNTS_FIELD_NUMBER, CASINOS)
# Each of these gives a field's header for a length.
_PRIZES = headers(Turn.PRIZES_FIELD_NUMBER)
_MONEY = headers(Turn.MONEY_FIELD_NUMBER)
_UNSEEN = headers(Turn.UNSEEN_FIELD_NUMBER)
_TURN = headers(Batch.TURNS_FIELD_NUMBER)
_RESULT = headers(Batch.RESULTS_FIELD_NUMBER)


class TurnWriter:
    """Packs the turns of games under one set of rules."""

    def __init__(self, rules: Rules) -> None:
        self._neutral = rules.neutral_dice
        self._of_roll = _OF_ROLL[rules.name]
        self._card = {card: varint(card) for card in rules.deck}.__getitem__
        self._cards_won = header(Turn.CARDS_WON_FIELD_NUMBER, rules.seats)
        self._board = header(Turn.BOARD_FIELD_NUMBER, CASINOS * rules.colours)
        self._held = header(Turn.HELD_FIELD_NUMBER, rules.seats)

    def round_piece(self, state: State) -> bytes:
        """The fields that change once a round, followed by the header of the board's field."""
        prizes = b"".join(map(self._card, sum(state.prizes, ())))
        money = b"".join(map(varint, state.money))
        unseen = b"".join(map(self._card, state.unseen))
        returned = Turn(returned=state.returned).SerializeToString() if state.returned else b""
        return b"".join((
            returned,
            _ROUND, varint(state.round),
            _PRIZES[len(prizes)], prizes,
            _PRIZE_COUNTS, bytes(map(len, state.prizes)),
            _MONEY[len(money)], money,
            self._cards_won, bytes(state.cards_won),
            _UNSEEN[len(unseen)], unseen,
            self._board,
        ))  # fmt: skip

    def turn_entry(self, state: State, of_seat: bytes, of_round: bytes) -> bytes:
        """An element of Batch.turns."""
        of_roll = self._of_roll[state.roll or ()]
        board, held = bytes(sum(state.board, ())), bytes(state.held)
        turn = b"".join((of_seat, of_round, board, self._held, held, of_roll))
        if self._neutral:
            neutral = Turn(neutral_roll=state.neutral_roll, neutral_held=list(state.neutral_held))
            turn += neutral.SerializeToString()
        return _TURN[len(turn)] + turn


def seat_piece(game: int, seat: int, seed: int) -> bytes:
    return Turn(game=game, seat=seat, seed=seed).SerializeToString()


@lru_cache(maxsize=16)
def time_piece(time_left: float) -> bytes:
    return Turn(time_left=time_left).SerializeToString()


def result_entries(
    game: int, money: Sequence[int], winners: Sequence[int], faults: Iterable[Fault] = ()
) -> list[bytes]:
    """For each seat, an element of Batch.results."""
    result = Result(game=game, money=money, winners=winners).SerializeToString()
    entries = [_RESULT[len(result)] + result] * len(money)
    for fault in faults:
        own = Result(fault=fault.kind, fault_message=fault.message[-300:]).SerializeToString()
        entries[fault.seat] = _RESULT[len(result) + len(own)] + result + own
    return entries


def batch_response(entries: Iterable[bytes]) -> bytes:
    batch = b"".join(entries)
    return header(PlayResponse.BATCH_FIELD_NUMBER, len(batch)) + batch

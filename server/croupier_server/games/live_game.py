"""A game under the referee: it hands each turn to the right bot, and judges the answer."""

from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

from croupier.dice import Deal
from croupier.errors import IllegalMoveError, InvalidMoveError
from croupier.game import Game
from croupier.v1.game_pb2 import FAULT_KIND_ILLEGAL_MOVE, FAULT_KIND_TIMEOUT
from croupier.v1.match_pb2 import Fault
from croupier.v1.play_pb2 import Result
from croupier_server.games import packing
from croupier_server.games.offence import Answer, Offence

if TYPE_CHECKING:
    from croupier_server.games.lane import Lane
    from croupier_server.games.match import Match

_ids = count(1)


class LiveGame(Game):
    __slots__ = (
        *("_of_round", "_of_seat", "_packed_round", "_unbanked", "banks", "faults", "id", "label"),
        *("lanes", "match", "number", "rotation", "seconds"),
    )

    def __init__(
        self,
        match: "Match",
        deal: Deal,
        label: str,
        number: int,
        rotation: int,
        lanes: Sequence["Lane"],
    ) -> None:
        super().__init__(match.terms.rules, deal)
        self.match, self.label, self.number, self.rotation = match, label, number, rotation
        self.lanes = lanes
        self.id = next(_ids) & 0x7FFF_FFFF
        self.banks = [match.terms.clock.bank] * len(lanes)
        self._unbanked = match.terms.clock.move  # while all banks are full, this leaves them so
        self.seconds = [0.0] * len(lanes)
        self.faults: list[Fault] = []
        self._of_seat = [packing.seat_piece(self.id, s, deal.seed(s)) for s in range(len(lanes))]
        self._of_round = b""
        self._packed_round = 0

    def packed_turn(self) -> bytes:
        state, packer = self.state, self.match.packer
        if self._packed_round != state.round:
            self._packed_round, self._of_round = state.round, packer.round_piece(state)
        return packer.turn_entry(state, self._of_seat[state.seat], self._of_round)

    def time_left(self) -> float:
        """The most that the seat to move may take."""
        return self.match.terms.clock.move + self.banks[self.state.seat]

    def answer(self, answer: Answer, seconds: float) -> None:
        seat = self.state.seat
        self.seconds[seat] += seconds
        if type(answer) is Offence:
            self.fault(answer)
        elif seconds <= self._unbanked or self._within_bank(seat, seconds):
            try:
                self.play(answer)  # type: ignore[arg-type]  # narrowed by the exact type above
            except (IllegalMoveError, InvalidMoveError) as error:
                self.fault(Offence(FAULT_KIND_ILLEGAL_MOVE, str(error)))
        self.advance()

    def _within_bank(self, seat: int, seconds: float) -> bool:
        """Draws on the seat's bank or refills it. A move that empties it is a timeout."""
        clock, self._unbanked = self.match.terms.clock, -1.0
        if (bank := self.banks[seat] + clock.move - seconds) < 0:
            message = (
                f"took {seconds:.3f} s for a move, with {clock.move:g} s allowed and "
                f"{self.banks[seat]:.3f} s left in the bank"
            )
            self.fault(Offence(FAULT_KIND_TIMEOUT, message))
            return False
        self.banks[seat] = min(bank, clock.bank)
        return True

    def fault(self, offence: Offence, with_log: bool = True) -> None:
        """The seat to move forfeits."""
        seat = self.state.seat
        self.faults.append(
            Fault(
                seat=seat,
                kind=offence.kind,
                move=len(self.movers),
                message=offence.message,
                log_tail=self.lanes[seat].log.tail() if with_log else "",
            )
        )
        self.forfeit()

    def advance(self) -> None:
        """Queue the next turn that needs a bot, or finish."""
        state = self.state
        if self.forfeits or self.match.out:
            self.play_forfeited()
            while not state.over and (offence := self.match.out.get(self.lanes[state.seat].name)):
                self.fault(offence, with_log=False)
                self.play_forfeited()
        if state.over:
            self.match.finish(self)
        else:
            self.lanes[state.seat].offer(self)

    def tell_bots(self, money: Sequence[int], winners: Sequence[int]) -> None:
        result = Result(game=self.id, money=money, winners=winners).SerializeToString()
        entries = [packing.result_entry(result)] * len(self.lanes)
        for fault in self.faults:
            own = Result(fault=fault.kind, fault_message=fault.message[-300:])
            entries[fault.seat] = packing.result_entry(result + own.SerializeToString())
        for lane, entry in zip(self.lanes, entries, strict=True):
            lane.results.append(entry)

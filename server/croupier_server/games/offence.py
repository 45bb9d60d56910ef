"""What a bot answers: a move, or something that forfeits its game."""

from typing import NamedTuple

from croupier.clock import Clock
from croupier.moves import Move
from croupier.v1.game_pb2 import FAULT_KIND_TIMEOUT
from croupier.v1.match_pb2 import Fault
from croupier.wire import FaultKind

MAX_FAILURE = 2000
"""Characters that are kept of a bot's own account of a failure."""


class BreachError(Exception):
    """A bot has broken the protocol. The message goes on from the words "the bot"."""


class Offence(NamedTuple):
    """Something that a bot did wrong, with a message for its author."""

    kind: FaultKind
    message: str

    def fault(self, seat: int, move: int, log_tail: str = "") -> Fault:
        """The offence in the form that a game's record keeps."""
        return Fault(seat=seat, kind=self.kind, move=move, message=self.message, log_tail=log_tail)


def timeout(seconds: float, clock: Clock, bank: float) -> Offence:
    allowed = f"{clock.move:g} s allowed and {bank:.3f} s left in the bank"
    return Offence(FAULT_KIND_TIMEOUT, f"took {seconds:.3f} s for a move, with {allowed}")


Answer = Move | Offence

"""What a bot answers: a move, or something that forfeits its game."""

from typing import NamedTuple

from croupier.moves import Move
from croupier.wire import FaultKind


class Offence(NamedTuple):
    """Something that a bot did wrong, with a message for its author."""

    kind: FaultKind
    message: str


Answer = Move | Offence

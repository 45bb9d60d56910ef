"""The rules of Las Vegas, usable as a forward model. Needs only the standard library.

The names listed here are the public API; the modules behind them are internal.
"""

from croupier.errors import IllegalMoveError, InvalidMoveError
from croupier.moves import Move
from croupier.rules import Rules
from croupier.state import Outcome, State
from croupier.throws import Roll, throws
from croupier.turn import Turn

__all__ = [
    "IllegalMoveError",
    "InvalidMoveError",
    "Move",
    "Outcome",
    "Roll",
    "Rules",
    "State",
    "Turn",
    "throws",
]

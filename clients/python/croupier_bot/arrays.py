"""Many games at once, for bots that use NumPy.

The names listed here are the public API; the modules behind them are internal.
"""

from croupier.arrays.playouts import Playouts, playouts
from croupier.arrays.turns import Turns

__all__ = ["Playouts", "Turns", "playouts"]

"""Write a Las Vegas bot: subclass `Bot`, define `act`, and call `run`.

The names listed here are the public API; the modules behind them are internal.
"""

from croupier import Move, Rules, State, Turn
from croupier.clock import Clock
from croupier_bot.bot import Bot, Result
from croupier_bot.client import run

__all__ = ["Bot", "Clock", "Move", "Result", "Rules", "State", "Turn", "run"]

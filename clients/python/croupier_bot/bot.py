"""The class that an author fills in."""

from abc import ABC, abstractmethod
from functools import cached_property
from random import Random
from typing import NamedTuple, TypeVar

from croupier import Move, Rules, Turn
from croupier.clock import Clock


class Result(NamedTuple):
    """How a game ended. `fault` is the reason if this bot forfeited, and otherwise empty."""

    money: tuple[int, ...]
    winners: tuple[int, ...]
    fault: str


class Bot(ABC):
    """One object plays one game, so what it keeps in `self` belongs to that game."""

    seed: int
    """This game's seed for the bot's own choices. It is set before `__init__` runs."""

    @cached_property
    def rng(self) -> Random:
        """Random numbers from `seed`. A bot that uses no others plays repeatably."""
        return Random(self.seed)

    @classmethod  # noqa: B027
    def setup(cls, rules: Rules, clock: Clock) -> None:
        """Runs once a process, before any game and on the start-up clock: load models here."""

    @abstractmethod
    def act(self, turn: Turn) -> Move:
        """Choose one of `turn.legal`. An exception forfeits this game only."""

    def end(self, result: Result) -> None:  # noqa: B027
        """Runs when this object's game is over."""


B = TypeVar("B", bound=Bot)


def new_bot(bot_class: type[B], seed: int) -> B:
    bot = bot_class.__new__(bot_class)
    bot.seed = seed
    bot.__init__()  # type: ignore[misc]
    return bot

"""`Bot`, the class that an author subclasses, and the `Result` that it is told."""

from abc import ABC, abstractmethod
from functools import cached_property
from random import Random
from typing import Any, NamedTuple, TypeVar

from croupier import Move, Rules, Turn
from croupier.clock import Clock
from croupier_bot.current import current, own_move


class _Ending(NamedTuple):
    money: tuple[int, ...]
    winners: tuple[int, ...]
    fault: str


class Result(_Ending):
    """How a game ended. `fault` is the reason if this bot forfeited, and otherwise empty."""

    game = 0
    """The game's id, as in `Turns.game`. This attribute is not one of the tuple's three items."""


class Bot(ABC):
    """One object plays one game, so what it keeps in `self` belongs to that game.

    A bot may define `act_many(self, turns)` in place of `act`. One object then plays all the games
    of its process: it gets `Turns`, and returns a row of face, count and stop for each.
    """

    seed: int
    """This game's seed for the bot's own choices. It is set before `__init__` runs."""

    params: dict[str, Any] = {}  # noqa: RUF012  (a subclass may override this default)
    """The `params` of the bot's entry, shared by all its games. They are set before `setup`."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if hasattr(cls, "act_many") and cls.act is Bot.act:
            cls.act = _act_as_one_of_many  # type: ignore[method-assign]
        # These names must not hide attributes of a base class that is listed after Bot.
        for name in ("params", "note", "elapsed"):
            owners = [base for base in cls.__mro__ if name in vars(base)]
            if owners[0] is Bot and len(owners) > 1:
                setattr(cls, name, vars(owners[1])[name])

    @cached_property
    def rng(self) -> Random:
        """A generator seeded with `seed`. A bot with no other randomness plays repeatably."""
        return Random(self.seed)

    @classmethod  # noqa: B027
    def setup(cls, rules: Rules, clock: Clock) -> None:
        """Runs once a process, before any game and on the start-up clock: load models here."""

    @abstractmethod
    def act(self, turn: Turn) -> Move:
        """Choose one of `turn.legal`. May be `async`. An exception forfeits this game only."""

    def end(self, result: Result) -> None:  # noqa: B027
        """Runs when this object's game is over."""

    def note(self, text: object) -> None:
        """Attach `text` to this move, replacing any earlier note. Only the bot's author sees it.

        In `act_many`, give one text for all the moves, or a list with a text or None for each.
        """
        own_move.get().note = text

    def elapsed(self) -> float:
        """The seconds charged to this move so far, to compare with `turn.time_left`."""
        return current.elapsed()


def _act_as_one_of_many(self: Any, turn: Turn) -> Move:
    from croupier.arrays.turns import Turns

    face, count, *stop = map(int, self.act_many(Turns.gather([turn]))[0])
    return Move(face, count, any(stop))


B = TypeVar("B", bound=Bot)


def new_bot(bot_class: type[B], seed: int) -> B:
    bot = bot_class.__new__(bot_class)
    bot.seed = seed
    bot.__init__()  # type: ignore[misc]
    return bot

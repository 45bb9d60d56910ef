"""Shows a recorded game's positions to a bot, to see what it chooses now."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from croupier.clock import Clock
from croupier.dice import Deal
from croupier.errors import InputError, option
from croupier.replay import PlayedMove, narrate, step_at
from croupier.state import Outcome
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import rules_from_proto
from croupier_server.games.offence import Answer, Offence
from croupier_server.program import Program
from croupier_server.referee.ask import Consultant
from croupier_server.terms import Terms


class Reasked(NamedTuple):
    step: PlayedMove
    answer: Answer
    note: str

    @property
    def differs(self) -> bool:
        return self.step.fault is not None or self.answer != self.step.move


def seat_to_review(record: GameRecord, name: str, seat: int | None, move: int | None) -> int:
    """The seat that made `move` if that is given, or else `seat`, or else the bot `name`'s seat."""
    names = list(record.seats)
    if move is not None:
        mover = step_at(record, move).turn.seat
        if seat not in (None, mover):
            raise InputError(f"move {move} was seat {mover}'s, not seat {seat}'s")
        return mover
    if seat is None and name in names:
        return names.index(name)
    if seat is None or not 0 <= seat < len(names):
        seats = ", ".join(f"{number} ({name})" for number, name in enumerate(names))
        raise InputError(f"{option('seat')}: say whose positions the bot gets: {seats}")
    return seat


def reask(
    record: GameRecord,
    program: Program,
    clock: Clock,
    seat: int,
    move: int | None = None,
    before: Callable[[PlayedMove], None] = lambda step: None,
) -> Iterator[Reasked]:
    """Asks the bot each turn that `seat` was asked, or only `move`. Stops if the bot faults.

    The game follows the record whatever the bot answers. The bot gets the seed that the seat had,
    and is told `clock` but not held to it. `before` is called just before each question.
    """
    terms = Terms(rules_from_proto(record.rules), clock)
    with Consultant(program, terms, Deal(record.key), debug=True) as bot:
        for state, step in narrate(record):
            asked = step.turn.seat == seat and (step.fault is not None or not step.forced)
            if asked if move is None else step.number == move:
                before(step)
                yield (choice := Reasked(step, bot.ask(state), bot.note))
                if isinstance(choice.answer, Offence):
                    return
        bot.tell(Outcome(tuple(record.money), tuple(record.winners)))

"""A stored game at the terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.console import Console

from croupier.errors import CroupierError
from croupier.moves import Move
from croupier.record import game_id
from croupier.replay import PlayedMove, narrate, step_at
from croupier.state import Outcome
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import fault_name, rules_from_proto
from croupier_app.terminal.asking import LeftError, read_line
from croupier_app.terminal.drawing import Drawing
from croupier_app.terminal.output import note, say
from croupier_app.terminal.words import counted, noted, placing, throw

if TYPE_CHECKING:
    from croupier_tournaments.interactive.reask import Reasked


class TerminalReplay:
    def __init__(self, console: Console, record: GameRecord) -> None:
        self._record, self._rules = record, rules_from_proto(record.rules)
        self._drawing = Drawing(console, self._rules, record.seats)

    def whole(self, pausing: bool) -> None:
        self._title()
        try:
            for _, step in narrate(self._record):
                if pausing:
                    self._in_full(step)
                    self._drawing.payout(step)
                    read_line('Enter for the next move, "q" to quit: ')
                else:
                    self._drawing.step(step)
        except LeftError:
            return
        self._drawing.outcome(Outcome(tuple(self._record.money), tuple(self._record.winners)))

    def one_move(self, number: int) -> None:
        step = step_at(self._record, number)
        self._title()
        self._in_full(step)

    def choices(self, choices: Iterable["Reasked"], seat: int) -> None:
        """Draws each position in which the bot now chooses differently from the stored game.

        Raises CroupierError if the bot faults.
        """
        self._title()
        asked = differ = 0
        for choice in choices:
            step, answer = choice.step, choice.answer
            asked += 1
            if choice.differs:
                differ += 1
                self._drawing.position(step.turn)
                now = placing(answer) if isinstance(answer, Move) else "fails"
                say(
                    f"  Move {step.number} was: {_as_played(step)}. Now: {now}.{noted(choice.note)}"
                )
            elif choice.note:
                say(f"  Move {step.number}: {placing(step.move)}{noted(choice.note)}")
            if not isinstance(answer, Move):
                problem = f"{fault_name(answer.kind)}: {answer.message.rstrip()}"
                raise CroupierError(f"the bot failed at move {step.number}: {problem}")
        print(f"\nIn seat {seat}, the bot differs in {differ} of {counted(asked, 'position')}.")

    def head_output(self, step: PlayedMove) -> None:
        """Prints a heading on stderr, above whatever the bot prints for this move."""
        note(f"-- move {step.number}, round {step.turn.round}: {throw(step.turn)}")

    def _title(self) -> None:
        print(f"Game {game_id(self._record)}: {self._rules.in_words}")
        self._drawing.seats()

    def _in_full(self, step: PlayedMove) -> None:
        self._drawing.position(step.turn)
        self._drawing.forfeit(step)
        forced = " (by the referee)" * step.forced
        print(f"  Move {step.number}: {placing(step.move)}{forced}{noted(step.note)}")


def _as_played(step: PlayedMove) -> str:
    return f"a forfeit ({fault_name(step.fault.kind)})" if step.fault else placing(step.move)

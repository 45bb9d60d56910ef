"""A game between a person and bots, at the terminal or in a browser."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple, Self

from croupier.dice import Deal, keyed
from croupier.errors import InputError, option
from croupier.game import Game
from croupier.moves import Move, forfeit_move
from croupier.record import make_record
from croupier.replay import PlayedMove, play_step
from croupier.rules import Rules
from croupier.state import Outcome, State
from croupier.v1.match_pb2 import GameRecord
from croupier_server.games.offence import Answer, Offence
from croupier_server.program import Program
from croupier_server.referee.ask import Consultant, NoStartError
from croupier_server.terms import Terms

_LABEL = "friendly"


class Reply(NamedTuple):
    answer: Answer
    note: str = ""


class CasualGame:
    """The person has `seat`, and the bots fill the others in order.

    This class runs no bot. The same secret and the same replies give the same game again.
    """

    def __init__(
        self, rules: Rules, person: str, bots: Sequence[str], seat: int, secret: bytes
    ) -> None:
        if not 0 <= seat < rules.seats:
            raise InputError(f"{option('seat')}: must be 0 to {rules.seats - 1}, not {seat}")
        self.rules, self.seat, self.names = rules, seat, [*bots[:seat], person, *bots[seat:]]
        self.bots_seats = [each for each in range(rules.seats) if each != seat]
        self.deal, self._secret = Deal(keyed(secret, _LABEL)), secret
        self._game = Game(rules, self.deal)
        self.state = self._game.state
        self.replies: list[Reply] = []
        self.asked: list[State] = []
        """The position that each reply answered."""
        self.steps: list[PlayedMove] = []
        """Every move, including those that the referee made for a seat that had forfeited."""

    @property
    def persons_turn(self) -> bool:
        return not self.state.over and self.state.seat == self.seat

    def play(self, reply: Reply) -> list[PlayedMove]:
        """Plays a legal move, or forfeits the seat for an offence. Returns the new steps."""
        game, state, before = self._game, self.state, len(self.steps)
        self.replies.append(reply)
        self.asked.append(state.copy())
        if isinstance(reply.answer, Move):
            step = play_step(game, reply.answer)
        else:
            fault = reply.answer.fault(state.seat, len(game.movers))
            game.forfeit()
            step = play_step(game, forfeit_move(state.legal), forced=True, fault=fault)
        self.steps.append(step._replace(note=reply.note))
        while not state.over and state.seat in game.forfeits:
            self.steps.append(play_step(game, forfeit_move(state.legal), forced=True))
        return self.steps[before:]

    def outcome(self) -> Outcome:
        return self._game.outcome()

    def record(self) -> GameRecord:
        """The game must be over."""
        faults = [step.fault for step in self.steps if step.fault]
        record = make_record(
            self._game,
            secret=self._secret,
            label=_LABEL,
            rotation=0,
            seats=self.names,
            faults=faults,
        )
        record.notes.update({step.number - 1: step.note for step in self.steps if step.note})
        return record


class CasualBots:
    """The processes of a casual game's bots, one for each seat. Use as `with`.

    A process that joins a game in progress is first asked its seat's earlier turns again, so that a
    bot that keeps state remembers them. The moves that were made stand, whatever it answers.
    """

    def __init__(self, game: CasualGame, terms: Terms, programs: Sequence[Program]) -> None:
        self._terms, self._deal = terms, game.deal
        self._programs = dict(zip(game.bots_seats, programs, strict=True))
        self._bots: dict[int, Consultant] = {}
        self._no_starts: dict[int, Offence] = {}
        self._turns_seen = dict.fromkeys(self._programs, 0)
        self._stack = ExitStack()

    def start(self) -> None:
        """Starts every bot now. A failure to start raises NoStartError, and is not a forfeit."""
        for seat in self._programs:
            self._start(seat)

    def prepare(self, game: CasualGame) -> bool:
        """Returns whether the bot to move is ready to be asked.

        If it is not, this does one step of preparation: it starts the bot, or asks it one earlier
        turn again.
        """
        if (seat := game.state.seat) in self._no_starts:
            return True
        if seat not in self._bots:
            try:
                self._start(seat)
            except NoStartError as error:
                self._no_starts[seat] = error.offence
            return False
        missed = [state for state in game.asked if state.seat == seat][self._turns_seen[seat] :]
        if missed:
            self._ask(missed[0])
        return not missed

    def ask(self, game: CasualGame) -> Reply:
        offence = self._no_starts.get(game.state.seat)
        return Reply(offence) if offence else self._ask(game.state)

    def tell(self, outcome: Outcome) -> None:
        for bot in self._bots.values():
            bot.tell(outcome)

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, seat: int) -> None:
        bot = Consultant(self._programs[seat], self._terms, self._deal)
        self._bots[seat] = self._stack.enter_context(bot)

    def _ask(self, state: State) -> Reply:
        bot = self._bots[state.seat]
        self._turns_seen[state.seat] += 1
        return Reply(bot.ask(state), bot.note)

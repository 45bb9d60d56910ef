"""A recorded game, played again move by move."""

from collections.abc import Iterator
from operator import sub
from typing import NamedTuple

from croupier.dice import Deal
from croupier.errors import InputError, option
from croupier.game import Game
from croupier.moves import Move
from croupier.record import forced_moves, recorded_moves
from croupier.state import State
from croupier.turn import Turn
from croupier.v1.match_pb2 import Fault, GameRecord
from croupier.wire import rules_from_proto


class PlayedMove(NamedTuple):
    number: int
    """Which of the game's moves this is, from 1."""
    turn: Turn
    move: Move
    forced: bool
    """Whether the referee made the move for a seat that had forfeited."""
    fault: Fault | None
    """Set if the seat forfeited at this very move."""
    payouts: tuple[int, ...] | None
    """What each seat was paid, if the move ended a round."""
    note: str = ""
    """The bot's note on the move, which only its author may see."""

    @property
    def board(self) -> tuple[tuple[int, ...], ...]:
        """The board after the move, and before any payout clears it."""
        face, count, _ = self.move
        neutral = self.turn.neutral_roll[face - 1]
        board = [list(casino) for casino in self.turn.board]
        board[face - 1][self.turn.seat] += count - neutral
        board[face - 1][-1] += neutral
        return tuple(map(tuple, board))


def play_step(
    game: Game, move: Move, forced: bool = False, fault: Fault | None = None
) -> PlayedMove:
    state = game.state
    number, turn = len(game.movers) + 1, state.turn()
    game.play(move)
    ended = state.over or state.round != turn.round
    payouts = tuple(map(sub, state.money, turn.money)) if ended else None
    return PlayedMove(number, turn, move, forced, fault, payouts)


def narrate(record: GameRecord) -> Iterator[tuple[State, PlayedMove]]:
    """Each move of a recorded game, with the position before it."""
    game = Game(rules_from_proto(record.rules), Deal(record.key))
    faults = {fault.move: fault for fault in record.faults}
    moves = zip(recorded_moves(record), forced_moves(record), strict=True)
    for index, (move, forced) in enumerate(moves):
        before, step = game.state.copy(), play_step(game, move, forced, faults.get(index))
        yield before, step._replace(note=record.notes.get(index, ""))


def step_at(record: GameRecord, number: int) -> PlayedMove:
    if not 1 <= number <= len(record.movers):
        raise InputError(
            f"{option('move')}: this game has moves 1 to {len(record.movers)}, not {number}"
        )
    return next(step for _, step in narrate(record) if step.number == number)


def positions(record: GameRecord) -> Iterator[tuple[Turn, Move]]:
    """Each turn as its bot saw it, with the move that was made."""
    game = Game(rules_from_proto(record.rules), Deal(record.key))
    for move in recorded_moves(record):
        yield game.state.turn(), move
        game.play(move)

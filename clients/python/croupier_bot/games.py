"""Turns a batch of many games' turns into calls of one `act` at a time."""

import struct
from collections.abc import Iterator
from time import perf_counter

from croupier import Move, Rules, Turn
from croupier.clock import Clock
from croupier.v1 import play_pb2
from croupier_bot.bot import Bot, new_bot
from croupier_bot.current import current, finished
from croupier_bot.replies import ROW_FORMAT, ReplyDraft, note_of, report, tell_result

_REPLY_EVERY = 0.01  # seconds
_MOST_FAILURES = 20  # in one reply, which keeps it under the limit on a message's size
_pack_row = struct.Struct(ROW_FORMAT).pack


class SingleGames:
    """The games that a process has open, with one bot object each."""

    def __init__(self, bot_class: type[Bot], rules: Rules, clock: Clock, reply: ReplyDraft) -> None:
        self._bot_class = bot_class
        self._rules = rules
        self._interval = min(_REPLY_EVERY, clock.move / 2)
        self._reply = reply
        self._wants_results = bot_class.end is not Bot.end
        self._bots: dict[int, Bot] = {}

    def answer(self, batch: play_pb2.Batch) -> Iterator[bytes]:
        """The replies to a batch, each as soon as it is due."""
        bots, rules, reply, turns = self._bots, self._rules, self._reply, batch.turns[:]
        due = perf_counter() + self._interval
        self._finish(batch.results[:])
        rows: list[bytes] = []
        for fields in turns:
            game = fields.game
            try:
                bot = bots.get(game)
                if bot is None:
                    bot = bots[game] = new_bot(self._bot_class, fields.seed)
                move = bot.act(Turn(rules, fields))
                row = row_of(game, move if type(move) is Move else finished(move))
                if current.note is not None:
                    reply.notes.append(note_of(game, current.take_note()))
                rows.append(row)
            except Exception:
                reply.failures.append(play_pb2.Failure(game=game, message=report()))
                current.note = None
                if len(reply.failures) > _MOST_FAILURES:
                    due = 0
            if perf_counter() > due:
                current.restart()
                yield reply.take(b"".join(rows))
                rows, due = [], perf_counter() + self._interval
            elif current.timed:
                current.restart()
        if rows or reply.failures:
            current.restart()
            yield reply.take(b"".join(rows))

    def _finish(self, results: list[play_pb2.Result]) -> None:
        for result in results:
            bot = self._bots.pop(result.game, None)
            if bot is not None and self._wants_results:
                tell_result(bot, result)
        current.note = None


def row_of(game: int, move: object) -> bytes:
    face, count, stop = move if type(move) is Move else _as_move(move)
    try:
        return _pack_row(game, face, count, 1 if stop else 0)
    except struct.error:
        raise _not_a_move(move) from None


def _as_move(value: object) -> Move:
    """Converts a plain tuple or list to a Move. Only the referee checks that a move is legal."""
    if isinstance(value, tuple | list) and len(value) in (2, 3):
        return Move(*value)
    raise _not_a_move(value)


def _not_a_move(value: object) -> TypeError:
    return TypeError(f"act must return one of turn.legal, a Move(face, count, stop), not {value!r}")

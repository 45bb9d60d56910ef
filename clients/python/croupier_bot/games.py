"""Turns a batch of many games' turns into calls of one `act` at a time."""

from collections.abc import Iterator
from operator import index
from time import perf_counter

from croupier import Move, Rules, Turn
from croupier.clock import Clock
from croupier.v1 import play_pb2
from croupier_bot.bot import Bot, new_bot
from croupier_bot.current import current
from croupier_bot.replies import MOST_FAILURES, note_of, reply_interval, report, tell_result


class Games:
    """The games that a process has open, with one bot object each."""

    def __init__(self, bot_class: type[Bot], rules: Rules, clock: Clock) -> None:
        self._bot_class = bot_class
        self._rules = rules
        self._full_time = clock.silence
        self._interval = reply_interval(clock)
        self._wants_results = bot_class.end is not Bot.end
        self._bots: dict[int, Bot] = {}

    def answer(
        self, turns: list[play_pb2.Turn], results: list[play_pb2.Result]
    ) -> Iterator[play_pb2.PlayRequest]:
        """The replies to a batch, each as soon as it is due."""
        bots, rules = self._bots, self._rules
        if current.by_wall:
            current.restart()
        due = perf_counter() + self._interval
        self._finish(results)
        if turns and not turns[0].time_left:  # from an older server
            for fields in turns:
                fields.time_left = self._full_time
        reply = _Reply()
        moves = reply.moves
        for fields in turns:
            game = fields.game
            try:
                bot = bots.get(game)
                if bot is None:
                    bot = bots[game] = new_bot(self._bot_class, fields.seed)
                move = bot.act(Turn(rules, fields))
                face, count, stop = move if type(move) is Move else _as_move(move)
                if not (type(face) is type(count) is int and 0 <= face | count < 1 << 31):
                    face, count, stop = _as_move(move)
                moves += game, face, count, not not stop  # noqa: SIM208  (quicker than bool)
            except Exception:
                reply.failures.append(play_pb2.Failure(game=game, message=report()))
                if len(reply.failures) > MOST_FAILURES:
                    due = 0
            if current.note is not None:
                reply.notes.append(note_of(game, current.note))
                current.note = None
            if perf_counter() > due:
                current.restart()
                yield reply.take()
                due = perf_counter() + self._interval
            elif current.timed:
                current.restart()
        if moves or reply.failures:
            current.restart()
            yield reply.take()

    def _finish(self, results: list[play_pb2.Result]) -> None:
        for result in results:
            bot = self._bots.pop(result.game, None)
            if bot is not None and self._wants_results:
                tell_result(bot, result)
        current.note = None


class _Reply:
    """The answers that have not been sent yet."""

    def __init__(self) -> None:
        self.moves: list[int] = []
        """Game, face, count and stop, move after move."""
        self.failures: list[play_pb2.Failure] = []
        self.notes: list[play_pb2.Note] = []

    def take(self) -> play_pb2.PlayRequest:
        request, moves = play_pb2.PlayRequest(), self.moves
        message = request.moves
        message.games.extend(moves[0::4])
        message.faces.extend(moves[1::4])
        message.counts.extend(moves[2::4])
        message.stops.extend(moves[3::4])  # type: ignore[arg-type]  # they are bools
        moves.clear()
        if self.failures or self.notes:
            message.failures.extend(self.failures)
            message.notes.extend(self.notes)
            self.failures, self.notes = [], []
        return request


def _as_move(value: object) -> Move:
    """Accepts a plain tuple and NumPy's integers. Whether it is legal is the referee's to say."""
    if isinstance(value, tuple | list) and len(value) in (2, 3):
        face, count = index(value[0]), index(value[1])
        if max(abs(face), abs(count)) < 1 << 31:
            return Move(face, count, len(value) == 3 and bool(value[2]))
    raise TypeError(f"act must return one of turn.legal, a Move(face, count, stop), not {value!r}")

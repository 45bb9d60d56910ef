"""Turns a batch of many games' turns into calls of one `act` at a time."""

import sys
import traceback
from collections.abc import Iterator, Sequence
from operator import index
from time import perf_counter

from croupier import Move, Rules, Turn
from croupier.clock import Clock
from croupier.v1 import play_pb2
from croupier.wire import fault_name
from croupier_bot.bot import Bot, Result, new_bot

_REPLY_EVERY = 0.01  # seconds


class Games:
    """The games that a process has open, with one bot object each."""

    def __init__(self, bot_class: type[Bot], rules: Rules, clock: Clock) -> None:
        self._bot_class = bot_class
        self._rules = rules
        self._reply_every = min(_REPLY_EVERY, clock.move / 2)
        self._wants_results = bot_class.end is not Bot.end
        self._bots: dict[int, Bot] = {}

    def answer(self, turns: Sequence[play_pb2.Turn]) -> Iterator[play_pb2.PlayRequest]:
        """The replies to a batch, each as soon as it is due."""
        bots, rules = self._bots, self._rules
        moves: list[tuple[int, int, int, bool]] = []
        failures: list[play_pb2.Failure] = []
        due = perf_counter() + self._reply_every
        for fields in turns[:]:
            game = fields.game
            try:
                bot = bots.get(game)
                if bot is None:
                    bot = bots[game] = new_bot(self._bot_class, fields.seed)
                move = bot.act(Turn(rules, fields))
                face, count, stop = move if type(move) is Move else _as_move(move)
                if not (type(face) is type(count) is int and 0 <= face | count < 1 << 31):
                    face, count, stop = _as_move(move)
                moves.append((game, face, count, bool(stop)))
            except Exception:
                trace = traceback.format_exc().encode(errors="backslashreplace").decode()
                print(trace, file=sys.stderr, end="", flush=True)
                failures.append(play_pb2.Failure(game=game, message=trace[-2000:]))
            if perf_counter() > due or len(failures) > 50:
                yield _reply(moves, failures)
                moves, failures, due = [], [], perf_counter() + self._reply_every
        if moves or failures:
            yield _reply(moves, failures)

    def finish(self, results: Sequence[play_pb2.Result]) -> None:
        for result in results[:]:
            bot = self._bots.pop(result.game, None)
            if bot is not None and self._wants_results:
                fault = result.fault and f"{fault_name(result.fault)}: {result.fault_message}"
                try:
                    bot.end(Result(tuple(result.money), tuple(result.winners), fault or ""))
                except Exception:
                    traceback.print_exc()


def _as_move(value: object) -> Move:
    """Accepts a plain tuple and NumPy's integers. Whether it is legal is the referee's to say."""
    if isinstance(value, tuple | list) and len(value) in (2, 3):
        face, count = index(value[0]), index(value[1])
        if max(abs(face), abs(count)) < 1 << 31:
            return Move(face, count, len(value) == 3 and bool(value[2]))
    raise TypeError(f"act must return one of turn.legal, a Move(face, count, stop), not {value!r}")


def _reply(
    moves: list[tuple[int, int, int, bool]], failures: list[play_pb2.Failure]
) -> play_pb2.PlayRequest:
    games, faces, counts, stops = zip(*moves, strict=True) if moves else ((), (), (), ())
    return play_pb2.PlayRequest(
        moves=play_pb2.Moves(
            games=games, faces=faces, counts=counts, stops=stops, failures=failures
        )
    )

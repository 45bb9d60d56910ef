"""What passes between a bot and the protocol besides turns and moves."""

import sys
import traceback

from croupier.clock import Clock
from croupier.v1 import play_pb2
from croupier.wire import MAX_NOTE, fault_name
from croupier_bot.bot import Bot, Result

MOST_FAILURES = 50  # in one reply, which keeps it under the limit on a message's size


def reply_interval(clock: Clock) -> float:
    """The seconds after which the answers in hand are sent."""
    return min(0.01, clock.move / 2)


def report() -> str:
    """Prints the exception that is being handled, and gives the message of its Failure."""
    trace = _sendable(traceback.format_exc())
    print(trace, file=sys.stderr, end="", flush=True)
    return trace[-2000:]


def note_of(game: int, text: str) -> play_pb2.Note:
    return play_pb2.Note(game=game, text=_sendable(text[:MAX_NOTE])[:MAX_NOTE])


def tell_result(bot: Bot, result: play_pb2.Result) -> None:
    fault = result.fault and f"{fault_name(result.fault)}: {result.fault_message}"
    try:
        bot.end(Result(tuple(result.money), tuple(result.winners), fault or ""))
    except Exception:
        traceback.print_exc()


def _sendable(text: str) -> str:
    """Spells out lone surrogates, which UTF-8 cannot hold."""
    return text.encode(errors="backslashreplace").decode()

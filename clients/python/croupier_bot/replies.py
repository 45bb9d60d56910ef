"""What a bot sends back, and the results that it is told."""

import sys
import traceback

from croupier.v1 import play_pb2
from croupier.wire import MAX_NOTE, fault_name
from croupier.wire_format import header
from croupier_bot.bot import Bot, Result
from croupier_bot.current import finished

ROW_FORMAT = "<I3i"
"""The `struct` format of one move in `Moves.rows`: game, face, count and stop."""


class ReplyDraft:
    """The failures and notes that wait to be sent."""

    def __init__(self) -> None:
        self.failures: list[play_pb2.Failure] = []
        self.notes: list[play_pb2.Note] = []

    def take(self, rows: bytes) -> bytes:
        """A PlayRequest with these moves, and with the failures and notes that were waiting."""
        moves = header(play_pb2.Moves.ROWS_FIELD_NUMBER, len(rows)) + rows
        if self.failures or self.notes:
            moves += play_pb2.Moves(failures=self.failures, notes=self.notes).SerializeToString()
            self.failures, self.notes = [], []
        return header(play_pb2.PlayRequest.MOVES_FIELD_NUMBER, len(moves)) + moves


def report() -> str:
    """Prints the exception being handled, and returns the traceback's end for a `Failure`."""
    trace = _sendable(traceback.format_exc())
    print(trace, file=sys.stderr, end="", flush=True)
    return trace[-2000:]


def note_of(game: int, text: object) -> play_pb2.Note:
    return play_pb2.Note(game=game, text=_sendable(str(text)[:MAX_NOTE])[:MAX_NOTE])


def tell_result(bot: Bot, message: play_pb2.Result) -> None:
    fault = message.fault and f"{fault_name(message.fault)}: {message.fault_message}"
    result = Result(tuple(message.money), tuple(message.winners), fault or "")
    result.game = message.game
    try:
        finished(bot.end(result))  # type: ignore[func-returns-value]
    except Exception:
        traceback.print_exc()


def _sendable(text: str) -> str:
    """Escapes lone surrogates, which UTF-8 cannot encode."""
    return text.encode(errors="backslashreplace").decode()

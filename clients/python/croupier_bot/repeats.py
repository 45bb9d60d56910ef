"""Keeps a remote bot from being asked a turn twice, when its answer was lost on the way."""

import struct
from collections.abc import Callable, Iterator

from croupier.v1.play_pb2 import Batch, PlayRequest, Turn
from croupier_bot.replies import ROW_FORMAT, ReplyDraft

Answer = Callable[[Batch], Iterator[bytes]]


class Repeats:
    """Remembers each game's last move, and sends it again if the same turn comes again."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self._last: dict[int, tuple[tuple[int, int], bytes]] = {}

    def answer(self, batch: Batch) -> Iterator[bytes]:
        for result in batch.results:
            self._last.pop(result.game, None)
        asked = {turn.game: _position(turn) for turn in batch.turns}
        known = asked.keys() & self._last.keys()
        if again := {game for game in known if self._last[game][0] == asked[game]}:
            yield ReplyDraft().take(b"".join(self._last[game][1] for game in again))
            new = [turn for turn in batch.turns if turn.game not in again]
            batch = type(batch)(turns=new, results=batch.results)  # `unpacking` redefines Batch
        for reply in self._answer(batch):
            for row in struct.iter_unpack(ROW_FORMAT, PlayRequest.FromString(reply).moves.rows):
                self._last[row[0]] = asked[row[0]], struct.pack(ROW_FORMAT, *row)
            yield reply


def _position(turn: Turn) -> tuple[int, int]:
    """Identifies a turn within its game, since every move places at least one die."""
    return turn.round, sum(turn.board)

"""Turns a batch into calls of `act_many`. Other bots never import this module, or NumPy."""

from collections.abc import Iterator
from random import SystemRandom
from time import perf_counter
from typing import Any

import numpy as np

from croupier import Rules, Turn
from croupier.arrays.columns import pack_rows, read_columns
from croupier.arrays.policies import as_moves
from croupier.arrays.slots import Ints
from croupier.arrays.turns import Turns
from croupier.clock import Clock
from croupier.v1 import play_pb2
from croupier_bot.bot import Bot, new_bot
from croupier_bot.current import current
from croupier_bot.replies import ReplyDraft, note_of, report, tell_result

_SHARE_OF_SILENCE = 0.1
"""The share of the referee's limit on silence that one call of `act_many` should take."""
_GROWTH = 4


class BatchGames:
    """The games that a process has open, with one bot object for them all.

    A batch is split into calls of a size that the bot has been seen to answer in time. A bot with
    a `concurrency` gets up to that many turns in a call, since all their clocks run at once.
    """

    def __init__(
        self,
        bot_class: type[Bot],
        rules: Rules,
        clock: Clock,
        reply: ReplyDraft,
        concurrency: int = 0,
    ) -> None:
        self._rules = rules
        self._clock = clock
        self._reply = reply
        self._bot: Any = new_bot(bot_class, SystemRandom().getrandbits(32))
        self._wants_results = bot_class.end is not Bot.end
        self._open: set[int] = set()  # The open games, tracked only if the bot has `end`.
        self._most, self._concurrency = 1, concurrency

    def answer(self, batch: play_pb2.Batch) -> Iterator[bytes]:
        """Yields one reply for each call of `act_many` that the batch needs."""
        for result in batch.results if self._open else ():
            if result.game in self._open:
                self._open.remove(result.game)
                tell_result(self._bot, result)
        turns, first = self._read(batch), 0
        while turns and first < len(turns):
            some = turns[first : first + (self._concurrency or self._most)]
            first += len(some)
            yield from self._replies(some)

    def _read(self, batch: play_pb2.Batch) -> Turns | None:
        if batch.columns.seat:
            return read_columns(self._rules, batch.columns)
        if not (messages := batch.turns[:]):
            return None
        return Turns.gather(
            [Turn(self._rules, each) for each in messages],
            [each.game for each in messages],
            [each.seed for each in messages],
        )

    def _replies(self, turns: Turns) -> Iterator[bytes]:
        """If `act_many` raises, retries each half, so that only the games that raise forfeit."""
        reply, games, started = self._reply, turns.game.copy(), perf_counter()
        rows = b""
        try:
            rows, reply.notes = self._ask(turns, games)
            self._fit(len(games), max(perf_counter() - started, current.elapsed()))
        except Exception:
            if len(games) == 1:
                reply.failures.append(play_pb2.Failure(game=int(games[0]), message=report()))
        if rows or reply.failures:
            current.restart()
            yield reply.take(rows)
        else:
            yield from self._replies(turns[: len(games) // 2])
            yield from self._replies(turns[len(games) // 2 :])

    def _ask(self, turns: Turns, games: Ints) -> tuple[bytes, list[play_pb2.Note]]:
        current.note = None
        if self._wants_results:
            self._open.update(games.tolist())
        moves = as_moves(self._bot.act_many(turns), len(games))
        return pack_rows(games, moves), _notes(games, current.take_note())

    def _fit(self, count: int, seconds: float) -> None:
        fits = int(count * _SHARE_OF_SILENCE * self._clock.silence / max(seconds, 1e-9))
        if fits < count:
            self._most = max(1, fits)
        else:
            self._most = max(self._most, min(fits, _GROWTH * count))


def _notes(games: Ints, noted: Any) -> list[play_pb2.Note]:
    if noted is None:
        return []
    texts = noted if isinstance(noted, list | tuple) or np.ndim(noted) else [noted] * len(games)
    if len(texts) != len(games):
        raise ValueError(f"note takes one text, or one for each of the {len(games)} turns")
    pairs = zip(games.tolist(), texts, strict=True)
    return [note_of(game, text) for game, text in pairs if text is not None]

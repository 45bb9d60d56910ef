"""Answers all of a batch's turns at once, for a bot whose entry has a `concurrency`."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from inspect import iscoroutinefunction

from croupier import Rules, Turn
from croupier.clock import Clock
from croupier.v1 import play_pb2
from croupier_bot.bot import Bot, new_bot
from croupier_bot.current import Noted, event_loop, own_move
from croupier_bot.games import SingleGames, row_of
from croupier_bot.replies import ReplyDraft, note_of, report


class ConcurrentGames(SingleGames):
    """Runs an `async def act` as a task, and a plain `act` in a thread. A game has at most one
    turn open, so no bot object is ever called twice at once."""

    def __init__(
        self, bot_class: type[Bot], rules: Rules, clock: Clock, reply: ReplyDraft, concurrency: int
    ) -> None:
        super().__init__(bot_class, rules, clock, reply)
        self._loop, self._is_async = event_loop(), iscoroutinefunction(bot_class.act)
        self._loop.set_default_executor(ThreadPoolExecutor(concurrency))

    def answer(self, batch: play_pb2.Batch) -> Iterator[bytes]:
        """Each move is sent as soon as it is made, since its clock runs until then."""
        self._finish(batch.results[:])
        pending = {self._loop.create_task(self._act(fields)) for fields in batch.turns[:]}
        while pending:
            waiting = asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
            done, pending = self._loop.run_until_complete(waiting)
            for row, failures, notes in (task.result() for task in done):
                self._reply.failures, self._reply.notes = failures, notes
                yield self._reply.take(row)

    async def _act(
        self, fields: play_pb2.Turn
    ) -> tuple[bytes, list[play_pb2.Failure], list[play_pb2.Note]]:
        game, turn = fields.game, Turn(self._rules, fields)
        own_move.set(noted := Noted())

        def act() -> object:
            if game not in self._bots:
                self._bots[game] = new_bot(self._bot_class, fields.seed)
            return self._bots[game].act(turn)

        try:
            move = await (act() if self._is_async else asyncio.to_thread(act))  # type: ignore[misc]
            return row_of(game, move), [], [] if noted.note is None else [note_of(game, noted.note)]
        except Exception:
            return b"", [play_pb2.Failure(game=game, message=report())], []

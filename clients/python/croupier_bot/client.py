"""The bot's end of the play stream."""

import gc
import json
import os
import sys
import time
from contextlib import closing
from typing import Any

from croupier.v1.play_pb2 import Hello, PlayRequest, Ready, Welcome
from croupier.wire import PROTOCOL, clock_from_proto, rules_from_proto
from croupier_bot.bot import Bot
from croupier_bot.current import current, finished
from croupier_bot.games import SingleGames
from croupier_bot.repeats import Answer, Repeats
from croupier_bot.replies import ReplyDraft
from croupier_bot.streams import Stream, StreamError
from croupier_bot.unpacking import read_response

# A proxy whose server has died resets the stream, which reads as INTERNAL.
_MAY_DIAL_AGAIN = ("UNAVAILABLE", "ABORTED", "INTERNAL")


def run(bot_class: type[Bot]) -> None:
    """Play at CROUPIER_ADDRESS with CROUPIER_TOKEN until the server has no more games."""
    if not (isinstance(bot_class, type) and issubclass(bot_class, Bot)):
        raise TypeError(f"run takes a subclass of Bot, as in run(Mine), not {bot_class!r}")
    if bot_class.__abstractmethods__:
        raise TypeError(
            f"{bot_class.__name__} must define act(self, turn) or act_many(self, turns)"
        )
    address, token = os.environ.get("CROUPIER_ADDRESS"), os.environ.get("CROUPIER_TOKEN")
    if not address or not token:
        sys.exit(
            "CROUPIER_ADDRESS and CROUPIER_TOKEN are not both set. Croupier starts a bot itself: "
            "name it in a tournament file, or try `croupier check`."
        )
    Bot.params = _params()
    player = _Player(bot_class, token.strip())
    while True:
        try:
            with closing(dial(address.strip())) as stream:
                return player.play(stream)
        except StreamError as error:
            if error.code not in _MAY_DIAL_AGAIN or not player.may_resume():
                sys.exit(f"{address}: {error}")
            time.sleep(0.25)


def dial(address: str) -> Stream:
    """Opens the play stream. Imports only the kind needed, as every bot process pays for that."""
    if address.startswith("unix:") and sys.platform != "win32":  # Python has no AF_UNIX there
        from croupier_bot.streams.local import LocalStream

        return LocalStream(address.removeprefix("unix:"))
    from croupier_bot.streams.network import NetworkStream

    return NetworkStream(address)


def _params() -> dict[str, Any]:
    text = os.environ.get("CROUPIER_PARAMS") or "{}"
    try:
        params = json.loads(text)
    except ValueError:
        params = None
    if not isinstance(params, dict):
        sys.exit(f'CROUPIER_PARAMS must be a JSON object, such as {{"depth": 3}}, not {text!r:.80}')
    return params


class _Player:
    """Holds what outlives a connection: the open games, and the token for dialling again."""

    def __init__(self, bot_class: type[Bot], token: str) -> None:
        self._bot_class = bot_class
        self._token = token
        self._welcome = Welcome()
        self._batched = hasattr(bot_class, "act_many")
        self._reply = ReplyDraft()
        self._answer: Answer | None = None
        self._lost_at: float | None = None

    def may_resume(self) -> bool:
        self._lost_at = self._lost_at or time.monotonic()
        return bool(self._welcome.resume) and time.monotonic() < self._lost_at + self._welcome.grace

    def play(self, stream: Stream) -> None:
        hello = Hello(token=self._token, protocol=PROTOCOL, resume=self._welcome.resume)
        # A remote bot needs `Repeats`, which cannot read columns.
        hello.columns = self._batched and not stream.remote
        stream.send(PlayRequest(hello=hello).SerializeToString())
        while (message := stream.receive()) is not None:
            response = read_response(message)
            if response.HasField("welcome"):
                self._set_up(response.welcome)
                stream.send(PlayRequest(ready=Ready()).SerializeToString())
            elif self._answer:
                if current.by_wall:  # Time spent waiting for a batch is not charged.
                    current.restart()
                for reply in self._answer(response.batch):
                    stream.send(reply)

    def _set_up(self, welcome: Welcome) -> None:
        self._welcome, self._lost_at = welcome, None
        if self._answer is None:
            rules, clock = rules_from_proto(welcome.rules), clock_from_proto(welcome.clock)
            current.start(by_wall=bool(welcome.resume or welcome.concurrency))
            finished(self._bot_class.setup(rules, clock))
            terms = self._bot_class, rules, clock, self._reply
            if self._batched:
                from croupier_bot.batch_games import BatchGames

                self._answer = BatchGames(*terms, welcome.concurrency).answer
            elif welcome.concurrency:
                from croupier_bot.concurrent_games import ConcurrentGames

                self._answer = ConcurrentGames(*terms, welcome.concurrency).answer
            else:
                self._answer = SingleGames(*terms).answer
            if welcome.resume:
                self._answer = Repeats(self._answer).answer
            gc.freeze()  # Keeps garbage collections during moves from scanning what setup loaded.
            current.restart()

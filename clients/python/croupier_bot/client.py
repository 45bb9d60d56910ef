"""The bot's end of the play stream."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from queue import SimpleQueue

import grpc

from croupier.v1.play_pb2 import Hello, PlayRequest, PlayResponse, Ready, Welcome
from croupier.wire import PLAY_METHOD, PROTOCOL, clock_from_proto, rules_from_proto
from croupier_bot.bot import Bot
from croupier_bot.games import Games

_OPTIONS = [
    ("grpc.enable_http_proxy", 0),  # proxy variables would otherwise capture localhost
    ("grpc.enable_retries", 0),
    ("grpc.use_local_subchannel_pool", 1),  # dialling again must not inherit a back-off
    ("grpc.max_receive_message_length", -1),
]
_KEEPALIVE = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]
_MAY_DIAL_AGAIN = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.ABORTED)


def run(bot_class: type[Bot]) -> None:
    """Play at CROUPIER_ADDRESS with CROUPIER_TOKEN until the server has no more games."""
    if not (isinstance(bot_class, type) and issubclass(bot_class, Bot)):
        raise TypeError(f"run takes a subclass of Bot, as in run(Mine), not {bot_class!r}")
    if bot_class.__abstractmethods__:
        raise TypeError(f"{bot_class.__name__} must define act(self, turn)")
    address, token = os.environ.get("CROUPIER_ADDRESS"), os.environ.get("CROUPIER_TOKEN")
    if not address or not token:
        sys.exit(
            "CROUPIER_ADDRESS and CROUPIER_TOKEN are not both set. Croupier starts a bot itself: "
            "name it in a tournament file, or try `croupier check`."
        )
    session = _Session(bot_class, token.strip())
    while True:
        try:
            with _channel(address.strip()) as channel:
                return session.play(channel)
        except grpc.RpcError as error:
            if error.code() not in _MAY_DIAL_AGAIN or not session.may_resume():
                sys.exit(f"{address}: {error.code().name}: {error.details()}")
            time.sleep(0.25)


def _channel(address: str) -> grpc.Channel:
    if address.startswith("unix:"):
        return grpc.insecure_channel(address, _OPTIONS)
    if not address.startswith("tls://"):
        return grpc.insecure_channel(address, _OPTIONS + _KEEPALIVE)
    try:
        roots = Path(ca).read_bytes() if (ca := os.environ.get("CROUPIER_CA")) else None
    except OSError as error:
        sys.exit(f"CROUPIER_CA: cannot read {error.filename}: {error.strerror}")
    credentials = grpc.ssl_channel_credentials(roots)
    return grpc.secure_channel(address.removeprefix("tls://"), credentials, _OPTIONS + _KEEPALIVE)


class _Session:
    """What outlives a connection: the open games, and the right to come back."""

    def __init__(self, bot_class: type[Bot], token: str) -> None:
        self._bot_class = bot_class
        self._token = token
        self._welcome = Welcome()
        self._games: Games | None = None
        self._lost_at: float | None = None

    def may_resume(self) -> bool:
        self._lost_at = self._lost_at or time.monotonic()
        return bool(self._welcome.resume) and time.monotonic() < self._lost_at + self._welcome.grace

    def play(self, channel: grpc.Channel) -> None:
        outbox: SimpleQueue[PlayRequest | None] = SimpleQueue()
        hello = Hello(token=self._token, protocol=PROTOCOL, resume=self._welcome.resume)
        outbox.put(PlayRequest(hello=hello))
        stream = channel.stream_stream(
            PLAY_METHOD, PlayRequest.SerializeToString, PlayResponse.FromString
        )
        responses: Iterator[PlayResponse] = stream(iter(outbox.get, None))
        try:
            for response in responses:
                if response.HasField("welcome"):
                    self._set_up(response.welcome)
                    outbox.put(PlayRequest(ready=Ready()))
                elif self._games:
                    batch = response.batch
                    self._games.finish(batch.results)
                    for reply in self._games.answer(batch.turns):
                        outbox.put(reply)
        finally:
            outbox.put(None)

    def _set_up(self, welcome: Welcome) -> None:
        self._welcome, self._lost_at = welcome, None
        if self._games is None:
            rules, clock = rules_from_proto(welcome.rules), clock_from_proto(welcome.clock)
            self._bot_class.setup(rules, clock)
            self._games = Games(self._bot_class, rules, clock)

"""The play stream of a remote bot. grpcio's threads keep it alive while the bot thinks."""

import os
import sys
from pathlib import Path
from queue import SimpleQueue

import grpc

from croupier.wire import DIAL_OPTIONS, PLAY_METHOD
from croupier_bot.streams import StreamError

_OPTIONS = [
    *DIAL_OPTIONS,
    ("grpc.enable_retries", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.use_local_subchannel_pool", 1),  # dialling again must not inherit a back-off
    ("grpc.max_receive_message_length", -1),
]


class NetworkStream:
    remote = True

    def __init__(self, address: str) -> None:
        self._channel = _channel(address)
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        play: grpc.StreamStreamMultiCallable[bytes, bytes]
        play = self._channel.stream_stream(PLAY_METHOD)
        self._inbox = play(iter(self._outbox.get, None))

    def send(self, message: bytes) -> None:
        self._outbox.put(message)

    def receive(self) -> bytes | None:
        try:
            return next(self._inbox, None)
        except grpc.RpcError as error:
            raise StreamError(error.code().name, error.details()) from None

    def close(self) -> None:
        self._outbox.put(None)
        self._channel.close()


def _channel(address: str) -> grpc.Channel:
    if not address.startswith("tls://"):
        return grpc.insecure_channel(address, _OPTIONS)
    try:
        roots = Path(ca).read_bytes() if (ca := os.environ.get("CROUPIER_CA")) else None
    except OSError as error:
        sys.exit(f"CROUPIER_CA: cannot read {error.filename}: {error.strerror}")
    credentials = grpc.ssl_channel_credentials(roots)
    return grpc.secure_channel(address.removeprefix("tls://"), credentials, _OPTIONS)

"""Two ways to hold the play stream, each as plain `send` and `receive`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Protocol

import grpc

from croupier.wire import PLAY_METHOD

_OPTIONS = [
    ("grpc.enable_http_proxy", 0),  # proxy variables would otherwise capture localhost
    ("grpc.enable_retries", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.use_local_subchannel_pool", 1),  # dialling again must not inherit a back-off
    ("grpc.max_receive_message_length", -1),
]
_LOCAL = [("grpc.minimal_stack", 1), ("grpc.http2.bdp_probe", 0)]
_KEEPALIVE = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class StreamError(Exception):
    def __init__(self, code: grpc.StatusCode, details: str | None) -> None:
        super().__init__(f"{code.name}: {details}")
        self.code = code


class Stream(Protocol):
    def send(self, message: bytes) -> None:
        """Does nothing if the stream has ended: `receive` says why."""

    def receive(self) -> bytes | None:
        """None once the stream has ended well. Raises StreamError if it has ended badly."""

    def close(self) -> None: ...


@contextmanager
def dial(address: str) -> Iterator[Stream]:
    with _channel(address) as channel:
        stream: Stream | None = None
        if address.startswith("unix:"):
            with suppress(ImportError, AttributeError, TypeError):
                stream = _Direct(channel)
        stream = stream or _Threaded(channel)
        try:
            yield stream
        finally:
            stream.close()


def _channel(address: str) -> grpc.Channel:
    if address.startswith("unix:"):
        return grpc.insecure_channel(address, _OPTIONS + _LOCAL)
    if not address.startswith("tls://"):
        return grpc.insecure_channel(address, _OPTIONS + _KEEPALIVE)
    try:
        roots = Path(ca).read_bytes() if (ca := os.environ.get("CROUPIER_CA")) else None
    except OSError as error:
        sys.exit(f"CROUPIER_CA: cannot read {error.filename}: {error.strerror}")
    credentials = grpc.ssl_channel_credentials(roots)
    return grpc.secure_channel(address.removeprefix("tls://"), credentials, _OPTIONS + _KEEPALIVE)


class _Threaded:
    """On grpcio's public API."""

    def __init__(self, channel: grpc.Channel) -> None:
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        play: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(PLAY_METHOD)
        self._inbox = play(iter(self._outbox.get, None))

    def send(self, message: bytes) -> None:
        self._outbox.put(message)

    def receive(self) -> bytes | None:
        try:
            return next(self._inbox, None)
        except grpc.RpcError as error:
            raise StreamError(error.code(), error.details()) from None

    def close(self) -> None:
        self._outbox.put(None)


class _Direct:
    """On the calling thread alone, which halves the CPU time of a message.

    The public API passes each message between three threads. This uses the layer below it, which
    grpcio does not promise to keep: should that change, opening fails and `dial` falls back.
    """

    def __init__(self, channel: Any) -> None:
        from grpc._cython import cygrpc  # type: ignore[attr-defined]

        self._core = cygrpc
        self._done: dict[str, Any] = {}
        opening = [
            ([cygrpc.SendInitialMetadataOperation((), 0)], "opened"),
            ([cygrpc.ReceiveInitialMetadataOperation(0)], "accepted"),
            ([cygrpc.ReceiveStatusOnClientOperation(0)], "ended"),
        ]
        no_host_deadline_metadata_or_credentials = None, None, None, None
        self._call = channel._channel.segregated_call(
            0, PLAY_METHOD.encode(), *no_host_deadline_metadata_or_credentials, opening
        )

    def send(self, message: bytes) -> None:
        if self._call.operate((self._core.SendMessageOperation(message, 0),), "sent"):
            self._result("sent")

    def receive(self) -> bytes | None:
        if self._call.operate((self._core.ReceiveMessageOperation(0),), "received"):
            message: bytes | None = self._result("received").message()
            if message is not None:
                return message
        status = self._result("ended")
        code = next(each for each in grpc.StatusCode if each.value[0] == status.code())
        if code != grpc.StatusCode.OK:
            raise StreamError(code, status.details())
        return None

    def close(self) -> None:
        self._call.cancel(self._core.StatusCode.cancelled, "the bot has ended")

    def _result(self, tag: str) -> Any:
        while tag not in self._done:
            event = self._call.next_event()
            self._done[event.tag] = event.batch_operations[0]
        return self._done.pop(tag)

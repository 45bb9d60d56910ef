"""The play stream of a bot that Croupier has started, over a unix socket.

The stream runs on the calling thread. grpcio passes each message between threads of its own, which
cost a bot about 50% more CPU time for each message.
"""

import socket
from contextlib import suppress

from h2 import events
from h2.connection import H2Connection
from h2.exceptions import ProtocolError
from h2.settings import SettingCodes

from croupier.wire import PLAY_METHOD
from croupier_bot.streams import StreamError

_STREAM = 1  # the id of a connection's first stream
_PREFIX = 5  # bytes before each message: one for compression, and four for the length
_WINDOW, _FRAME = 1 << 30, 1 << 20  # large, so that the referee never waits to send a batch
_ENDINGS = events.StreamEnded, events.StreamReset, events.ConnectionTerminated
_REQUEST = [
    (":method", "POST"),
    (":scheme", "http"),
    (":path", PLAY_METHOD),
    (":authority", "localhost"),
    ("content-type", "application/grpc"),
    ("te", "trailers"),
]


class LocalStream:
    remote = False

    def __init__(self, path: str) -> None:
        self._socket, self._http = socket.socket(socket.AF_UNIX), H2Connection()
        self._received = bytearray()
        self._headers: dict[bytes, bytes] = {}
        self._ended = False
        self._http.initiate_connection()
        self._http.update_settings(
            {SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW, SettingCodes.MAX_FRAME_SIZE: _FRAME}
        )
        # h2 would allow large frames only from the read after the server's acknowledgement.
        self._http.max_inbound_frame_size = _FRAME
        self._http.increment_flow_control_window(_WINDOW)
        self._http.send_headers(_STREAM, _REQUEST)
        try:
            self._socket.connect(path)
        except OSError as error:
            self.close()
            raise StreamError("UNAVAILABLE", error.strerror) from None

    def send(self, message: bytes) -> None:
        http, data = self._http, len(message).to_bytes(_PREFIX) + message
        while data and not self._ended:
            if room := min(http.local_flow_control_window(_STREAM), http.max_outbound_frame_size):
                http.send_data(_STREAM, data[:room])
                data = data[room:]
                self._flush()
            else:
                self._read()

    def receive(self) -> bytes | None:
        data = self._received
        while len(data) < (end := _PREFIX + int.from_bytes(data[1:_PREFIX])):
            if self._ended:
                self._raise_any_failure()
                return None
            self._read()
        message = bytes(data[_PREFIX:end])
        del data[:end]
        return message

    def close(self) -> None:
        self._socket.close()

    def _flush(self) -> None:
        if data := self._http.data_to_send():
            with suppress(ConnectionError):  # The server's last message may still be unread.
                self._socket.sendall(data)

    def _read(self) -> None:
        try:
            data = self._socket.recv(1 << 16)
            self._ended, news = not data, self._http.receive_data(data)
        except (ConnectionError, ProtocolError):  # h2 refuses whatever follows a server's GOAWAY
            self._ended, news = True, []
        for event in news:
            if isinstance(event, events.DataReceived):
                self._received += event.data
                self._http.acknowledge_received_data(event.flow_controlled_length, _STREAM)
            elif isinstance(event, events.ResponseReceived | events.TrailersReceived):
                self._headers.update(event.headers)
            else:
                self._ended |= isinstance(event, _ENDINGS)
        self._flush()

    def _raise_any_failure(self) -> None:
        if (status := self._headers.get(b"grpc-status")) is None:
            raise StreamError("UNAVAILABLE", "the referee has closed the connection")
        if number := int(status):
            # Imported late: they are slow to load, and needed only for an error's message.
            from urllib.parse import unquote

            from grpc import StatusCode

            code = next(each for each in StatusCode if each.value[0] == number)
            raise StreamError(code.name, unquote(self._headers.get(b"grpc-message", b"")))

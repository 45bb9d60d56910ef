"""The play stream, as plain `send` and `receive`."""

from typing import Protocol


class StreamError(Exception):
    def __init__(self, code: str, details: str | None) -> None:
        super().__init__(f"{code}: {details}")
        self.code = code
        """The name of a gRPC status, such as "UNAVAILABLE"."""


class Stream(Protocol):
    remote: bool
    """Whether the bot was started by its author, and not by Croupier."""

    def send(self, message: bytes) -> None:
        """Sends a message. Does nothing if the stream has ended: `receive` reports why."""

    def receive(self) -> bytes | None:
        """The next message, or None after a clean end. Raises StreamError if the stream failed."""

    def close(self) -> None: ...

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
        """Does nothing if the stream has ended: `receive` says why."""

    def receive(self) -> bytes | None:
        """None once the stream has ended well. Raises StreamError if it has ended badly."""

    def close(self) -> None: ...

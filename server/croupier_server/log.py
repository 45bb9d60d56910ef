"""A bot's output, of which only the end is kept."""

from collections.abc import Callable
from typing import NamedTuple

from croupier.text import printable_bytes

MAX_LOG = 256 << 10  # bytes for each bot
_TAIL = 1500  # Bytes from the end of the log that are attached to a fault.
_NOTE = "[croupier] "


class Output(NamedTuple):
    data: bytes = b""
    dropped: int = 0
    """How many bytes came before `data`."""

    def then(self, later: "Output") -> "Output":
        whole = later.data if later.dropped else self.data + later.data
        kept = whole[-MAX_LOG:]
        seen = self.dropped + len(self.data) + later.dropped + len(later.data)
        return Output(kept, seen - len(kept))

    def text(self) -> str:
        """Safe to show in a terminal."""
        gap = f"[{self.dropped:,} earlier bytes were not kept]\n" if self.dropped else ""
        return gap + printable_bytes(self.data)


class Log:
    def __init__(self, reword: Callable[[str], str] = str) -> None:
        self.reword = reword
        """Applied to the bot's output and error messages before they are shown or stored."""
        self._data = bytearray()
        self._dropped = 0
        self._tail = b""

    def write(self, data: bytes) -> None:
        self._data += data
        self._tail = (self._tail + data[-_TAIL:])[-_TAIL:]
        if (excess := len(self._data) - MAX_LOG) > 0:
            del self._data[:excess]
            self._dropped += excess

    def note(self, text: str) -> None:
        """Adds a line from the referee to the bot's output, marked as Croupier's."""
        newline = "" if self._tail[-1:] in (b"", b"\n") else "\n"
        self.write(f"{newline}{_NOTE}{text}\n".encode(errors="backslashreplace"))

    def tail(self, notes: bool = True) -> str:
        lines = self.reword(printable_bytes(self._tail)).splitlines(keepends=True)
        return "".join(line for line in lines if notes or not line.startswith(_NOTE))

    def take(self) -> Output:
        """Removes and returns the output that was written since the last call."""
        said = self.reword(self._data.decode(errors="surrogateescape"))
        output = Output(said.encode(errors="surrogateescape"), self._dropped)
        self._data, self._dropped = bytearray(), 0
        return output

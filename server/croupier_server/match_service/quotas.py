"""How much a server takes on, and how long it waits."""

from dataclasses import dataclass, field

from croupier.errors import CroupierError, SettingError, option
from croupier_server.terms import Limits
from croupier_server.transport.listen import HELLO_SECONDS, MAX_STREAMS

_RANGES = {
    "max_streams": (1, MAX_STREAMS),
    "max_matches": (1, MAX_STREAMS),
    "max_deals": (1, 10_000_000),
    "max_processes": (0, 1 << 16),
    "hello_seconds": (0.1, 3600),
    "fill_seconds": (0.1, 7 * 86_400),
}


class FullError(CroupierError):
    """The request is sound, and may succeed once other matches have ended."""


@dataclass(frozen=True)
class Quotas:
    max_streams: int = MAX_STREAMS
    """Calls in progress, of every kind."""
    max_matches: int = 512
    """Matches that are waiting or playing."""
    max_deals: int = 100_000
    """Deals in one match."""
    max_processes: int = 64
    """Processes of house bots, in all open matches together."""
    hello_seconds: float = HELLO_SECONDS
    fill_seconds: float = 600.0
    """From a match's creation until the bots of all its open seats are ready."""
    bots: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        for key, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, key)) <= most:
                raise SettingError(option(key), f"must be {least} to {most:,}, not {value}")

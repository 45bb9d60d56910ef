"""Limits how often one network address may do something."""

import threading
import time
from contextlib import suppress
from ipaddress import IPv6Address, ip_network

from croupier_tournaments.competition.errors import TooOftenError

_MAX_ADDRESSES = 100_000


class Throttle:
    """Thread-safe. The counts are kept in memory, so a restart resets them."""

    def __init__(
        self, times: int, minutes: int, what: str, whose: str = "from one address"
    ) -> None:
        self.limit = f"{times} {what} {whose} in {minutes} minutes"
        self._times, self._seconds = times, 60 * minutes
        self._recent: dict[str, list[float]] = {}  # the address idle longest comes first
        self._lock = threading.RLock()

    def count(self, address: str) -> None:
        """Raises TooOftenError if the address has reached the limit."""
        with self._lock:
            recent = self._allowed(address)
            self._recent.pop(network(address), None)
            self._recent[network(address)] = [*recent, time.monotonic()]
            if len(self._recent) > _MAX_ADDRESSES:
                del self._recent[next(iter(self._recent))]

    def guess(self, address: str, right: bool) -> None:
        """Only wrong guesses count towards the limit. Once the limit is reached, a right guess is
        refused too, since otherwise guessing could go on."""
        with self._lock:
            if right:
                self._allowed(address)
            else:
                self.count(address)

    def _allowed(self, address: str) -> list[float]:
        since = time.monotonic() - self._seconds
        recent = [then for then in self._recent.get(network(address), ()) if then > since]
        if len(recent) >= self._times:
            raise TooOftenError(f"The limit is {self.limit}", recent[0] - since)
        return recent


def network(address: str) -> str:
    """The key under which an address is counted. For IPv6 that is the /64 of one subscriber."""
    with suppress(ValueError):
        ip = IPv6Address(address)
        return str(ip.ipv4_mapped or ip_network((int(ip), 64), strict=False))
    return address

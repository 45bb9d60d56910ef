"""Lets a few quick bots at a time have a batch, while the others' turns gather."""

import asyncio
from itertools import count

from croupier_server.machine import cores

_REPLIES_TOGETHER = 16  # that are judged at once in a crowd; more would empty the bots' queues


class Turnstile:
    """Bots pass in the order in which they came. There are places enough to fill the cores."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(4 * cores() + 8)
        self._inside: set[object] = set()
        self._replies = count(1)

    def holds_reply(self) -> bool:
        """Whether a reply is to wait, and be judged with later ones. In a crowd, most are."""
        return self._places.locked() and next(self._replies) % _REPLIES_TOGETHER != 0

    async def enter(self, bot: object) -> None:
        self.leave(bot)
        await self._places.acquire()
        self._inside.add(bot)

    def leave(self, bot: object) -> None:
        if bot in self._inside:
            self._inside.remove(bot)
            self._places.release()

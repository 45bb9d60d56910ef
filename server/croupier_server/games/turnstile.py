"""Lets a few quick bots at a time have a batch, while the others' turns gather."""

import asyncio
from itertools import count

from croupier_server.machine import cores

# Replies that are judged at once while all places are taken. More would empty the bots' queues.
_REPLIES_TOGETHER = 16


class Turnstile:
    """Has places enough to keep the cores busy, and gives them out first come, first served."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(4 * cores() + 8)
        self._inside: set[object] = set()
        self._replies = count(1)

    def holds_reply(self) -> bool:
        """Whether to judge this reply later, with others. Most wait while all places are taken."""
        return self._places.locked() and next(self._replies) % _REPLIES_TOGETHER != 0

    async def enter(self, bot: object) -> None:
        self.leave(bot)
        await self._places.acquire()
        self._inside.add(bot)

    def leave(self, bot: object) -> None:
        if bot in self._inside:
            self._inside.remove(bot)
            self._places.release()

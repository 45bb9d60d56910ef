"""Lets a few quick bots at a time have a batch, while the others' turns gather."""

import asyncio
import os


class Turnstile:
    """Bots pass in the order in which they came. There are places enough to fill the cores."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(2 * (os.cpu_count() or 1) + 2)
        self._inside: set[object] = set()

    @property
    def crowded(self) -> bool:
        return self._places.locked()

    async def enter(self, bot: object) -> None:
        self.leave(bot)
        await self._places.acquire()
        self._inside.add(bot)

    def leave(self, bot: object) -> None:
        if bot in self._inside:
            self._inside.remove(bot)
            self._places.release()

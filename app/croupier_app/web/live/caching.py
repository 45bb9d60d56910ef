"""Caches a tournament's pages briefly, so that most requests do not touch the database."""

import asyncio
import gzip
import hashlib
import threading
import time
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from croupier_app.web.results import ResultPages

FRESH_SECONDS = 2.0

T = TypeVar("T")
Maker = Callable[[ResultPages], bytes]


class _Page(NamedTuple):
    plain: bytes
    zipped: bytes
    tag: str


class RenderedPages:
    """The pages of one moment's results. Each is rendered once, when it is first needed.

    Without `keeps_bots`, a page whose key starts with "bots/" is not kept, which saves memory.
    """

    def __init__(self, pages: ResultPages, keeps_bots: bool = True) -> None:
        self.pages, self._keeps_bots = pages, keeps_bots
        self.asked: set[str] = set()
        self._bodies: dict[str, _Page] = {}
        self._locks: dict[str, threading.Lock] = {}

    def make(self, key: str, maker: Maker) -> _Page:
        with self._locks.setdefault(key, threading.Lock()):
            if not (page := self._bodies.get(key)):
                plain = maker(self.pages)
                tag = f'W/"{hashlib.sha256(plain).hexdigest()[:32]}"'
                page = _Page(plain, gzip.compress(plain, 5), tag)
                if self._keeps_bots or not key.startswith("bots/"):
                    self._bodies[key] = page
            return page

    async def answer(self, request: Request, key: str, maker: Maker, kind: str) -> Response:
        self.asked.add(key)
        body = self._bodies.get(key) or await run_in_threadpool(self.make, key, maker)
        headers = {"ETag": body.tag, "Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
        if request.headers.get("If-None-Match") == body.tag:
            return Response(None, 304, headers)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return Response(body.zipped, 200, headers | {"Content-Encoding": "gzip"}, kind)
        return Response(body.plain, 200, headers, kind)


class Cache(Generic[T]):
    """Keeps the value that `take` makes, and makes a new one when it is out of date.

    A change in `state` outdates the value at once. A change in `results` outdates it only once it
    has been kept for `rest` times the CPU time that it took to make, which leaves most of the
    processor to requests and games. For `stale_seconds` after that, or longer if the value is slow
    to make, the old one is still served while the new one is being made.
    """

    def __init__(
        self,
        take: Callable[[], T],
        results: Callable[[], object],
        state: Callable[[], object],
        rest: int = 40,
        stale_seconds: float = 5.0,
    ) -> None:
        self._take, self._results, self._state = take, results, state
        self._latest: T | None = None
        self._rest, self._stale_seconds, self._fresh_until = rest, stale_seconds, 0.0
        self._took = 0.0
        self._of_results: object = None
        self._of_state: object = None
        self._taking: asyncio.Task[T] | None = None

    async def current(self) -> T:
        state = self._state()
        latest = self._latest if self._of_state == state else None
        late = time.monotonic() - self._fresh_until
        if latest is not None and (late < 0 or self._of_results == self._results()):
            return latest
        under_way = self._taking if self._taking and not self._taking.done() else None
        self._taking = under_way or asyncio.create_task(self._renew())
        if latest is not None and late < max(self._stale_seconds, 10 * self._took):
            return latest
        made = await asyncio.shield(self._taking)
        # A renewal that was already under way may have begun before the state changed.
        return await self.current() if under_way and self._of_state != state else made

    async def _renew(self) -> T:
        results, state = self._results(), self._state()
        latest, seconds = await run_in_threadpool(self._timed_take)
        self._latest, self._of_results, self._of_state = latest, results, state
        usual, self._took = min(seconds, self._took), seconds  # The first take also loads code.
        self._fresh_until = time.monotonic() + max(FRESH_SECONDS, self._rest * usual)
        return latest

    def _timed_take(self) -> tuple[T, float]:
        began = time.thread_time()
        return self._take(), time.thread_time() - began

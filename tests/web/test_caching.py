import asyncio
import threading

from croupier_app.web.live.caching import Cache


def test_a_request_after_a_change_does_not_get_the_value_that_was_being_made_before_it():
    season, made = [1], []
    begun, may_end = threading.Event(), threading.Event()

    def take():
        made.append(seen := season[0])
        begun.set()
        may_end.wait()
        return seen

    async def ask():
        cache = Cache(take, lambda: None, lambda: season[0])
        before = asyncio.create_task(cache.current())
        await asyncio.to_thread(begun.wait)
        season[0] = 2
        after = [asyncio.create_task(cache.current()) for _ in range(3)]
        await asyncio.sleep(0)
        may_end.set()
        return await asyncio.gather(before, *after)

    assert asyncio.run(ask()) == [1, 2, 2, 2]
    assert made == [1, 2]

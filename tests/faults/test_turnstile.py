import asyncio

from croupier_server.games.turnstile import Turnstile


def test_bots_pass_in_order_and_none_takes_two_places():
    async def passed():
        turnstile, order = Turnstile(), []

        async def enter(bot):
            await turnstile.enter(bot)
            order.append(bot)

        for _ in range(1000):
            await turnstile.enter(0)
        places = 1
        while not turnstile.holds_reply():
            await turnstile.enter(places)
            places += 1
        waiting = [asyncio.create_task(enter(bot)) for bot in "ab"]
        await asyncio.sleep(0)
        assert order == []
        for bot in range(places):
            turnstile.leave(bot)
        await asyncio.gather(*waiting)
        return order

    assert asyncio.run(asyncio.wait_for(passed(), 30)) == ["a", "b"]


def test_a_crowd_has_one_reply_in_sixteen_judged_at_once():
    async def held():
        turnstile, bot = Turnstile(), 0
        while not turnstile.holds_reply():
            await turnstile.enter(bot := bot + 1)
        in_a_crowd = sum(turnstile.holds_reply() for _ in range(32))
        turnstile.leave(bot)
        return in_a_crowd, sum(turnstile.holds_reply() for _ in range(32))

    assert asyncio.run(asyncio.wait_for(held(), 30)) == (30, 0)

"""Kills a bot's process at random moments of a match."""

import asyncio
import os
import signal
from contextlib import suppress
from random import Random

from croupier import Rules
from croupier_server.referee.referee import Referee
from refereeing import RANDOM, play_on, seated, terms


def moves(records):
    return {(r.deal, r.rotation): (r.faces[:], r.counts[:], r.stops[:]) for r in records}


def killed_at_random(bot, kills):
    """The records of 80 deals against `random`, and the bot's log."""
    return asyncio.run(_play(bot, kills))


async def _play(bot, kills):
    rng, roomy = Random(1), terms(Rules(rounds=2), bank=10)
    async with Referee() as referee:
        [lane, _] = own = seated(referee, bot, roomy, shared=True)
        lanes = {bot.name: own, "random": seated(referee, RANDOM, roomy, shared=True)}
        finished, take = [], lane.take
        moments = sorted(rng.sample(range(10, 40), kills))

        def take_and_kill(most):
            if (batch := take(most)) and moments and len(finished) >= moments[0]:
                del moments[0]
                asyncio.get_running_loop().call_later(
                    rng.uniform(0, 0.003), kill, lane.link._process
                )
            return batch

        lane.take = take_and_kill
        records = await play_on(lanes, 80, on_deal=lambda number, _: finished.append(number))
    return records, lane.log.take().text()


def kill(process):
    for pid in process._cgroup.pids() if hasattr(process, "_cgroup") else process._family._members:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)

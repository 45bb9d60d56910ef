"""Matches between real bot processes, on a referee in this process."""

import asyncio
from textwrap import dedent
from types import SimpleNamespace

from croupier import Rules
from croupier.clock import Clock
from croupier.dice import new_secret
from croupier.wire import fault_name
from croupier_server.games.match import Match, spec_of
from croupier_server.program import Program, house_program
from croupier_server.referee.referee import Referee
from croupier_server.terms import Limits, Terms
from helpers import misbehaving

RANDOM = house_program("random", "random")
ONE_MOVE = Rules("single-throw", rounds=1)
SHORT = Rules(rounds=1)

_PRELUDE = """\
import json, os, sys, time
from croupier_bot import Bot, run

def compute(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass

class First(Bot):
    def act(self, turn):
        return turn.legal[0]

"""


def written(code, name="bot", **more):
    """A Python bot. It may use `compute(seconds)`, and `First`, which plays the first move."""
    return Program(name, "1", ("python", "-c", _PRELUDE + dedent(code)), **more)


def bad(name, *args):
    return Program(name, "1", tuple(misbehaving(name, *args)["command"]))


def terms(rules=SHORT, batch=1024, move=0.1, bank=1.0, **limits):
    return Terms(rules, Clock(60, move, bank), batch, Limits(**limits))


def seated(referee, program, terms, shared=False):
    """A lane for each seat. With `shared` one process has them all, which starts sooner."""
    lanes = [referee.launched(program, terms) for _ in range(1 if shared else terms.rules.seats)]
    return lanes * (terms.rules.seats // len(lanes))


async def play_on(lanes, deals, first=0, on_deal=lambda number, games: None):
    """`lanes` is by name. Returns the records, in the order in which deals finished."""
    spec, records = spec_of(next(iter(lanes.values()))[0].terms, dict.fromkeys(lanes, ""), 7), []
    spec.stage, spec.first_deal, spec.deals = "main", first, deals

    def keep(number, games):
        records.extend(games)
        on_deal(number, games)

    await Match(spec, new_secret(7), lanes, keep).play()
    return records


def match(program, deals, terms, shared=False):
    """The bot against `random`: the records, its lanes, and its output with the referee's notes."""

    async def play():
        async with Referee() as referee:
            own = seated(referee, program, terms, shared)
            lanes = {program.name: own, "random": seated(referee, RANDOM, terms, shared=True)}
            records = await play_on(lanes, deals)
        log = "".join(lane.log.take().text() for lane in own)
        return SimpleNamespace(records=records, kinds=kinds(records), lanes=own, log=log)

    return asyncio.run(play())


def kinds(records):
    return [fault_name(fault.kind) for record in records for fault in record.faults]

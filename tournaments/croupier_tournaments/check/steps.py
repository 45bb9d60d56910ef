"""The conformance check: named steps that a bot passes if it is fit for a tournament."""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterator
from itertools import groupby

from croupier.clock import Clock
from croupier.errors import InputError
from croupier.rules import CLASSIC, MAX_SEATS, MIN_SEATS, RULE_SETS, STANDARD, Rules
from croupier.text import printable
from croupier.v1 import game_pb2
from croupier.wire import fault_name
from croupier_server.blocking import iterate
from croupier_server.program import Program
from croupier_server.referee.launched_lane import EXIT_SECONDS, LaunchedLane
from croupier_server.referee.referee import Referee
from croupier_server.referee.self_play import Finding, Pace, Rehearsal
from croupier_server.terms import Limits, Terms
from croupier_server.transport.play_service import HUNG_UP
from croupier_tournaments.check.step import Step

__all__ = ["Step", "check"]

_PROCESSES_AT_ONCE = 4
_LOG_LINES = 15
# A quick bot plays all of these games. A slow one stops once it has used the seconds beside them.
_GAMES_ALONE, _SECONDS_ALONE = 3, 0.2
_GAMES_AT_ONCE, _SECONDS_AT_ONCE = 64, 1.0

_FIXES = {
    "starts": "Check the command, and that the bot dials CROUPIER_ADDRESS and sends a Hello with "
    "CROUPIER_TOKEN before any slow set-up.",
    "handshake": "Send Hello with CROUPIER_TOKEN and protocol 1, wait for Welcome, set up within "
    "the start-up time, then send Ready.",
    "batches": "The bot played games one at a time, but not many at once. Keep each game's state "
    "apart by its id, answer each turn once, and send the moves that you have every 10 ms or so.",
    "timing": "Think less for each move, and do slow set-up before Ready. If the tournament's "
    "clock is longer, check with that clock.",
    "limits": "Use less memory or fewer processes.",
    "clean exit": "Exit with status 0 when the stream ends with OK.",
}
_STDIO_FIXES = _FIXES | {
    "starts": "Check the command, and that the bot keeps reading lines until its input ends.",
    "handshake": "Answer each line with one line of JSON, and flush it.",
    "batches": "The bot played games one at a time, but not many at once. Keep each game's state "
    "apart by its id, and answer the lines in order, flushing each answer.",
    "clean exit": "Exit with status 0 when the input ends.",
}
_PLAY_FIXES = {
    game_pb2.FAULT_KIND_EXCEPTION: "Mend the code that failed in this position.",
    game_pb2.FAULT_KIND_ILLEGAL_MOVE: "Answer with one of the turn's legal moves.",
    game_pb2.FAULT_KIND_PROTOCOL_ERROR: "Answer each open turn once, and send nothing else.",
    game_pb2.FAULT_KIND_NO_START: "Make the bot's set-up work for these rules.",
}
_CRASH_FIX = "Keep the bot running until it has no more games; its log may say why it ended."
# These faults have a step of their own, wherever they show.
_OWN_STEPS = {
    game_pb2.FAULT_KIND_TIMEOUT: "timing",
    game_pb2.FAULT_KIND_RESOURCE_LIMIT: "limits",
}


def check(
    program: Program,
    clock: Clock = Clock(),  # noqa: B008  (frozen)
    limits: Limits = Limits(),  # noqa: B008
    *,
    rules: Rules | None = None,
) -> Iterator[Step]:
    """Yields each step as it ends, and stops when later ones would make no sense.

    The steps are "starts", "handshake", "rules NAME" for each rule set, "batches", "timing",
    "limits" and "clean exit". With `rules`, only those are played. Any thread may call this.
    """
    if program.remote:
        raise InputError(f'"{program.name}" dials in by itself: check its command or folder')
    variants = [rules] if rules else _every_variant()
    return iterate(_Check(program, clock, limits).steps(variants))


def _every_variant() -> list[Rules]:
    options = [Rules(STANDARD, 3, pass_leftovers=True), Rules(CLASSIC, 3, neutral_dice=True)]
    plain = [Rules(name, seats) for name in RULE_SETS for seats in range(MIN_SEATS, MAX_SEATS + 1)]
    return sorted(plain + options, key=lambda rules: RULE_SETS.index(rules.name))


def _described(rules: Rules) -> str:
    options = [option for option in ("pass_leftovers", "neutral_dice") if getattr(rules, option)]
    return " with ".join([f"{rules.seats} seats", *options])


class _Check:
    """A process is told its rules once, so each variant needs one. The first also plays batches."""

    def __init__(self, program: Program, clock: Clock, limits: Limits) -> None:
        self._program, self._clock, self._limits = program, clock, limits
        self._stdio = program.protocol == "stdio"
        self._fixes = _STDIO_FIXES if self._stdio else _FIXES
        self._referee = Referee()
        self._pace = Pace()
        self._room = asyncio.Semaphore(_PROCESSES_AT_ONCE)
        self._bad_exit: Step | None = None

    async def steps(self, variants: list[Rules]) -> AsyncGenerator[Step, None]:
        async with self._referee:
            lane = self._lane(variants[0])
            async for step in self._start(lane):
                yield step
                if not step.passed:
                    return
            first = Rehearsal(lane, self._pace)
            if failure := await self._alone(first):
                yield failure
                return
            others = {rules: asyncio.create_task(self._variant(rules)) for rules in variants[1:]}
            batches = asyncio.create_task(self._batches(first))
            try:
                for name, group in groupby(variants, key=lambda rules: rules.name):
                    tried = list(group)
                    failures = [await others[rules] for rules in tried if rules in others]
                    played = ", ".join(map(_described, tried))
                    step = next(filter(None, failures), Step(f"rules {name}", True, played))
                    yield step
                    if step.name in _OWN_STEPS.values():
                        return
                yield (step := await batches)
            finally:
                for task in (tasks := [batches, *others.values()]):
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
            if step.passed:
                for step in self._summaries():
                    yield step

    def _lane(self, rules: Rules) -> LaunchedLane:
        return self._referee.launched(self._program, Terms(rules, self._clock, limits=self._limits))

    async def _start(self, lane: LaunchedLane) -> AsyncGenerator[Step, None]:
        report = asyncio.create_task(lane.started())
        while not (lane.link or report.done()):
            await asyncio.sleep(0)
        link = lane.link
        offence = await report
        if self._stdio:
            ran = link and link.failure.done() and link.failure.result() is not HUNG_UP
            started = Step("starts", True, "the command runs")
        else:
            ran = (link and link.greeted) or "[croupier] refused a Hello" in lane.log.tail()
            started = Step("starts", True, "the bot dials in")
        if ran or not offence:
            yield started
        if offence:
            name = _OWN_STEPS.get(offence.kind, "handshake" if ran else "starts")
            yield _failed(name, f"the bot {offence.message}", self._fixes[name], lane.log.tail())
        else:
            said = "it answers a practice turn" if self._stdio else "Hello, Welcome, Ready"
            yield Step("handshake", True, said)

    async def _alone(self, rehearsal: Rehearsal) -> Step | None:
        rehearsal.allow(_SECONDS_ALONE)
        for _ in range(_GAMES_ALONE):
            await rehearsal.rehearse(1)
            if finding := rehearsal.finding:
                rules = rehearsal.terms.rules
                name = _OWN_STEPS.get(finding.offence.kind, f"rules {rules.name}")
                return self._fault(name, rules, finding)
            if rehearsal.time_is_up:
                break
        return None

    async def _variant(self, rules: Rules) -> Step | None:
        async with self._room:
            lane = self._lane(rules)
            if offence := await lane.started():
                name = _OWN_STEPS.get(offence.kind, f"rules {rules.name}")
                return self._fault(name, rules, Finding(offence, lane.log.tail()))
            rehearsal = Rehearsal(lane, self._pace)
            failure = await self._alone(rehearsal)
            await self._end(rehearsal)
            return failure

    async def _batches(self, rehearsal: Rehearsal) -> Step:
        rehearsal.allow(_SECONDS_AT_ONCE)
        await rehearsal.rehearse(_GAMES_AT_ONCE)
        finding = rehearsal.finding
        await self._end(rehearsal)
        if not finding:
            return Step("batches", True, f"{_GAMES_AT_ONCE} games at once")
        # Silence that ends when the turns come one at a time is a batch answered only at its end.
        kept_back = finding.offence.kind == game_pb2.FAULT_KIND_TIMEOUT and not finding.turn
        name = "batches" if kept_back else _OWN_STEPS.get(finding.offence.kind, "batches")
        return self._fault(name, rehearsal.terms.rules, finding)

    async def _end(self, rehearsal: Rehearsal) -> None:
        lane = rehearsal.lane
        lane.leave(rehearsal)
        await self._referee.close(lane)
        if not (rehearsal.finding or (lane.exit and lane.exit.clean)):
            ending = lane.exit.reason if lane.exit else f"did not exit within {EXIT_SECONDS:g} s"
            problem, fix = f"after its last game the bot {ending}", self._fixes["clean exit"]
            self._bad_exit = _failed("clean exit", problem, fix, lane.log.tail())

    def _summaries(self) -> Iterator[Step]:
        pace, clock, limits = self._pace, self._clock, self._limits
        yield Step(
            "timing",
            True,
            f"{1000 * pace.seconds / pace.moves:.2f} ms a move, {1000 * pace.slowest:.0f} ms at "
            f"most; the clock gives {1000 * clock.move:g} ms and a bank of {clock.bank:g} s",
        )
        yield Step("limits", True, f"within {limits.memory_mb} MB and {limits.processes} processes")
        yield self._bad_exit or Step("clean exit", True, "status 0")

    def _fault(self, name: str, rules: Rules, finding: Finding) -> Step:
        kind, message = finding.offence
        problem = f"{fault_name(kind)} in {rules.name}, {_described(rules)}: {message.rstrip()}"
        if finding.turn:
            problem += f"\nPosition: {json.dumps(finding.turn.to_json())}"
        fix = self._fixes.get(name) or _PLAY_FIXES.get(kind, _CRASH_FIX)
        if name == "batches" and finding.turn:
            fix += " Or this position is a rare one that the bot gets wrong."
        return _failed(name, problem, fix, finding.log_tail)


def _failed(name: str, problem: str, fix: str, log_tail: str) -> Step:
    note = f"[croupier] {problem}"
    lines = [line for line in log_tail.splitlines() if line != note][-_LOG_LINES:]
    log = ["The end of its log:", *(f"  {line}" for line in lines)] if lines else []
    return Step(name, False, printable("\n".join([problem, f"Fix: {fix}", *log])))

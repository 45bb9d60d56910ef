"""The conformance check: named steps that a bot passes if it is fit for a tournament."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from itertools import groupby

from croupier.clock import Clock
from croupier.errors import InputError
from croupier.rules import CLASSIC, MAX_SEATS, MIN_SEATS, RULE_SETS, STANDARD, Rules
from croupier_server.blocking import iterate
from croupier_server.program import Program
from croupier_server.referee.referee import Referee
from croupier_server.referee.self_play import Charged, SelfPlay
from croupier_server.terms import Limits, Terms
from croupier_tournaments.check.failures import (
    OWN_STEPS,
    bad_exit,
    described,
    failed_play,
    failed_start,
)
from croupier_tournaments.check.step import Step

_PROCESSES_AT_ONCE = 4
# How many games a step plays, and the seconds after which a slow bot may stop short of that.
_GAMES_ALONE, _SECONDS_ALONE = 3, 0.2
_GAMES_AT_ONCE, _SECONDS_AT_ONCE = 64, 1.0


def check(
    program: Program,
    clock: Clock = Clock(),  # noqa: B008  (frozen)
    limits: Limits = Limits(),  # noqa: B008
    *,
    rules: Rules | None = None,
) -> Iterator[Step]:
    """Yields each step as it ends, and stops early if a failure makes later steps pointless.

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


class _Check:
    """One run of the check. Each variant of the rules needs its own bot process, and the first
    variant's process also plays the "batches" step."""

    def __init__(self, program: Program, clock: Clock, limits: Limits) -> None:
        self._program, self._clock, self._limits = program, clock, limits
        self._referee = Referee()
        self._charged = Charged()
        self._room = asyncio.Semaphore(_PROCESSES_AT_ONCE)
        self._bad_exit: Step | None = None

    async def steps(self, variants: list[Rules]) -> AsyncGenerator[Step, None]:
        async with self._referee:
            first = self._self_play(variants[0])
            for step in await self._start(first):
                yield step
                if not step.passed:
                    return
            if failure := await self._alone(first):
                yield failure
                return
            others = {rules: asyncio.create_task(self._variant(rules)) for rules in variants[1:]}
            batches = asyncio.create_task(self._batches(first))
            try:
                for name, group in groupby(variants, key=lambda rules: rules.name):
                    tried = list(group)
                    failures = [await others[rules] for rules in tried if rules in others]
                    played = ", ".join(map(described, tried))
                    step = next(filter(None, failures), Step(f"rules {name}", True, played))
                    yield step
                    if step.name in OWN_STEPS.values():
                        return
                yield (step := await batches)
            finally:
                for task in (tasks := [batches, *others.values()]):
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
            if step.passed:
                for step in self._summaries():
                    yield step

    def _self_play(self, rules: Rules) -> SelfPlay:
        terms = Terms(rules, self._clock, limits=self._limits)
        return SelfPlay(self._referee, self._program, terms, self._charged)

    async def _start(self, play: SelfPlay) -> list[Step]:
        stdio = self._program.protocol == "stdio"
        started = Step("starts", True, "the command runs" if stdio else "the bot dials in")
        reached, finding = await play.start()
        if finding:
            failure = failed_start(self._program, finding, reached)
            return [started, failure] if reached else [failure]
        said = "it answers a practice turn" if stdio else "Hello, Welcome, Ready"
        return [started, Step("handshake", True, said)]

    async def _alone(self, play: SelfPlay) -> Step | None:
        rules, finding = play.terms.rules, await play.alone(_GAMES_ALONE, _SECONDS_ALONE)
        return finding and failed_play(self._program, f"rules {rules.name}", rules, finding)

    async def _variant(self, rules: Rules) -> Step | None:
        async with self._room:
            await (play := self._self_play(rules)).start()
            return await self._ended(play, await self._alone(play))

    async def _batches(self, play: SelfPlay) -> Step:
        finding = await play.together(_GAMES_AT_ONCE, _SECONDS_AT_ONCE)
        failure = finding and failed_play(self._program, "batches", play.terms.rules, finding)
        many = f"{play.most_at_once} games" if play.most_at_once > 1 else "1 game"
        if play.most_at_once < _GAMES_AT_ONCE:
            many = f"as its memory allows, {many}"
        return await self._ended(play, failure) or Step("batches", True, f"{many} at once")

    async def _ended(self, play: SelfPlay, failure: Step | None) -> Step | None:
        exit = await play.end()
        if not (failure or (exit and exit.clean)):
            self._bad_exit = bad_exit(self._program, exit, play.log_tail())
        return failure

    def _summaries(self) -> Iterator[Step]:
        charged, clock, limits = self._charged, self._clock, self._limits
        mean, slowest = 1000 * charged.seconds / charged.moves, 1000 * charged.slowest
        yield Step(
            "timing",
            True,
            f"{mean:.2f} ms a move, {slowest:.0f} ms at "
            f"most; the clock gives {1000 * clock.move:g} ms and a bank of {clock.bank:g} s",
        )
        yield Step("limits", True, f"within {limits.memory_mb} MB and {limits.processes} processes")
        yield self._bad_exit or Step("clean exit", True, "status 0")

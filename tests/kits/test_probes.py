"""What a kit promises its author, seen through a probe that takes the example's place.

A probe picks its move by a digest of all that it is shown. It raises an exception in its third turn
of each game whose seed is a multiple of 4. With PROBE_PAUSE_MS it raises none, and is slow.
"""

import asyncio
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from croupier.dice import Deal
from croupier.record import forced_moves
from croupier.replay import positions
from croupier.rules import Rules
from croupier.wire import fault_name
from croupier_server.games.match import Match, spec_of
from croupier_server.referee.referee import Referee
from croupier_server.terms import Limits, Terms
from croupier_tournaments.check.steps import check
from croupier_tournaments.kits.files import LANGUAGES

pytestmark = [pytest.mark.toolchains, pytest.mark.xdist_group("kits"), pytest.mark.timeout(1800)]

digest = runpy.run_path(str(Path(__file__).with_name("probes") / "bot.py"))["digest"]

RICH = Rules("classic", 3, rounds=8, neutral_dice=True)
HUGE_CARDS = Rules("standard", 2, rounds=3, deck=(10**12, 3 << 31, 5, 4, 3, 2, 1))


async def self_play(program, rules):
    """Copies of a bot, with one process each. Returns the records, and the logs by name."""
    terms = Terms(rules, limits=Limits(restarts=0))
    names = list("abc"[: rules.seats])
    spec = spec_of(terms, dict.fromkeys(names, ""), seed=1)
    spec.deals, records = 8, []
    async with Referee() as referee:
        lanes = {name: referee.launched(replace(program, name=name), terms) for name in names}
        seats = {name: [lane] * rules.seats for name, lane in lanes.items()}
        await Match(spec, bytes(32), seats, lambda _, games: records.extend(games)).play()
    assert all(lane.exit.clean for lane in lanes.values())
    return records, {name: lane.log.take().text().splitlines() for name, lane in lanes.items()}


@pytest.fixture(scope="module", params=LANGUAGES)
def probe(request, probes):
    return probes[request.param]


@pytest.fixture(scope="module")
def played(probe):
    return {rules: asyncio.run(self_play(probe, rules)) for rules in (RICH, HUGE_CARDS)}


@pytest.mark.parametrize("rules", [RICH, HUGE_CARDS], ids=["classic", "huge-cards"])
def test_the_author_sees_every_field_of_a_turn(played, rules):
    turns = []
    for record in played[rules][0]:
        for (turn, move), forced in zip(positions(record), forced_moves(record), strict=True):
            if not forced:
                seed = Deal(record.key).seed(turn.seat)
                assert move == turn.legal[digest(seed, rules, turn) % len(turn.legal)]
                turns.append(turn)
    assert any(turn.returned and any(turn.neutral_roll) for turn in turns) == rules.classic


def test_an_exception_costs_that_game_only(played):
    records, logs = played[RICH]
    for record in records:
        doomed = [seat for seat in range(3) if Deal(record.key).seed(seat) % 4 == 0]
        assert sorted(fault.seat for fault in record.faults) == doomed
        for fault in record.faults:
            assert fault_name(fault.kind) == "exception"
            assert "third turn" in fault.message
            assert record.movers[: fault.move].count(fault.seat) == 2
    assert 0 < sum(bool(record.faults) for record in records) < len(records)
    assert all(any("third turn" in line for line in log) for log in logs.values())


@pytest.mark.parametrize("probe", [name for name in LANGUAGES if name != "perl"], indirect=True)
def test_set_up_runs_once_and_each_game_is_told_its_end(played):
    records, logs = played[RICH]
    for name, log in logs.items():
        assert log.count("set up 100") == 1
        expected = []
        for record in records:
            seat = record.seats[:].index(name)
            seed, forfeited = Deal(record.key).seed(seat), seat in [f.seat for f in record.faults]
            expected.append(f"end {seed} {record.money[0]} {len(record.winners)} {forfeited:d}")
        assert sorted(line for line in log if line.startswith("end ")) == sorted(expected)


def test_a_slow_bot_answers_in_parts_and_is_ready_only_after_its_set_up(probe):
    """A batch takes 64 x 40 ms and the set-up 50 x 40 ms, each more than a bot may be silent."""
    slow = replace(probe, command=("env", "PROBE_PAUSE_MS=40", *probe.command))
    steps = list(check(slow, rules=Rules("single-throw", rounds=1)))
    assert [step for step in steps if not step.passed] == []
    assert steps[-1].name == "clean exit"

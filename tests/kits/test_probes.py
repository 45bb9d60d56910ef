"""What a kit promises its author, seen through a probe that takes the example's place.

A probe picks its move by a digest of all that it is shown. It raises an exception in its third turn
of each game whose seed is a multiple of 4. With PROBE_PAUSE_MS it raises none, and is slow.
Its parameters: `lag` is the ms that its constructor and `end` each take, and `spend` the share of
its time left that it uses. With `noting` it notes its time left and used, in ms, and `text`.
"""

import asyncio
import json
import os
import re
import runpy
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import grpc
import pytest

from croupier.clock import Clock
from croupier.dice import Deal
from croupier.record import forced_moves
from croupier.replay import positions
from croupier.rules import Rules
from croupier.v1 import play_pb2
from croupier.wire import clock_to_proto, fault_name, rules_to_proto
from croupier_server.games.match import Match, spec_of
from croupier_server.launchers.local import resolved
from croupier_server.referee.referee import Referee
from croupier_server.terms import Limits, Terms
from croupier_tournaments.bots.version import with_params
from croupier_tournaments.check.steps import check
from croupier_tournaments.kits.files import LANGUAGES
from killing import killed_at_random, moves
from kit_layout import SEARCH_EXAMPLES
from refereeing import ONE_MOVE, match, terms

pytestmark = [pytest.mark.toolchains, pytest.mark.xdist_group("kits"), pytest.mark.timeout(1800)]

digest = runpy.run_path(str(Path(__file__).with_name("probes") / "bot.py"))["digest"]

WITH_GRPC = [name for name in LANGUAGES if name != "perl"]
LONG_TEXT = "é🎲" * 150
RICH = Rules("classic", 3, rounds=8, neutral_dice=True)
HUGE_CARDS = Rules("standard", 2, rounds=3, deck=(10**12, 3 << 31, 5, 4, 3, 2, 1))


async def self_play(program, rules):
    """Copies of a bot, with one process each. Returns the records, and the logs by name."""
    strict = Terms(rules, limits=Limits(restarts=0))
    names = list("abc"[: rules.seats])
    spec = spec_of(strict, dict.fromkeys(names, ""), seed=1)
    spec.deals, records = 8, []
    async with Referee() as referee:
        lanes = {name: referee.launched(replace(program, name=name), strict) for name in names}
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


@pytest.mark.parametrize("probe", WITH_GRPC, indirect=True)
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
    steps = list(check(slow, rules=ONE_MOVE))
    assert [step for step in steps if not step.passed] == []
    assert steps[-1].name == "clean exit"


@pytest.mark.parametrize("probe", WITH_GRPC, indirect=True)
def test_ten_milliseconds_in_the_constructor_and_in_end_are_no_fault(probe):
    """For all the games, each of the two comes to more than a bot may be silent."""
    played = match(with_params(probe, {"lag": 10}), 40, terms(ONE_MOVE, bank=0.5), shared=True)
    assert (len(played.records), played.kinds) == (80, [])
    assert played.lanes[0].exit.clean, played.log
    assert played.log.count("new ") == played.log.count("end ") > 60


def test_a_bot_can_spend_nine_tenths_of_its_time_left(probe):
    clocked = terms(Rules("single-throw", rounds=2), move=0.2, bank=0.2)
    spender = with_params(probe, {"spend": 0.9, "noting": True, "text": ""})
    played = match(spender, 2, clocked, shared=True)
    assert played.kinds == []
    charged = measured = 0
    for record in played.records:
        times = [list(map(int, note.split())) for _, note in sorted(record.notes.items())]
        assert times[0][0] == 400
        assert all(200 <= left < 400 for left, _ in times[1:])
        measured += sum(used for _, used in times) / 1000
        charged += record.seconds[record.seats[:].index(probe.name)]
    assert charged == pytest.approx(measured, rel=0.1)


def test_a_bot_that_is_killed_gets_its_state_back(probe):
    """A probe counts its turns in each game, and raises in the third turn of some."""
    (calm, _), (records, log) = (killed_at_random(probe, kills) for kills in (0, 1))
    assert "[croupier] the bot " in log
    assert moves(records) == moves(calm)


def test_a_note_stays_with_its_move(probe):
    noting = with_params(probe, {"noting": True, "text": LONG_TEXT})
    for record in match(noting, 3, terms(ONE_MOVE), shared=True).records:
        seat = record.seats[:].index(probe.name)
        assert sorted(record.notes) == [i for i, by in enumerate(record.movers) if by == seat]
        for note in record.notes.values():
            assert len(note) == 200
            assert LONG_TEXT.startswith(note.split()[2])


@pytest.mark.parametrize("probe", SEARCH_EXAMPLES, indirect=True)
@pytest.mark.parametrize(("name", "value"), [("lag", "soon"), ("noting", "yes")])
def test_a_parameter_of_the_wrong_type_is_named(probe, name, value):
    played = match(with_params(probe, {name: value}), 1, terms(ONE_MOVE), shared=True)
    assert played.kinds
    assert re.search(f"(?i)CROUPIER_PARAMS: .*{name}", played.log)


def scripted(probe):
    """Plays two batches to a remote probe that sleeps 40 ms a move. Returns its notes and log."""

    def turn(game, time_left):
        return play_pb2.Turn(
            game=game,
            seed=game,
            round=1,
            time_left=time_left,
            roll=[1, 0, 0, 0, 0, 0],
            held=[1, 0],
            board=[0] * 12,
            legal_faces=[1],
            legal_counts=[1],
            legal_stops=[False],
            prize_counts=[0] * 6,
            money=[0, 0],
            cards_won=[0, 0],
        )

    ended = [play_pb2.Result(game=game, money=[0, 0]) for game in (1, 2)]
    batches = [
        play_pb2.Batch(turns=[turn(1, 1.1), turn(2, 0.25)]),
        play_pb2.Batch(turns=[turn(3, 0.5), turn(4, 0.75)], results=ended),
    ]
    welcome = play_pb2.Welcome(
        rules=rules_to_proto(ONE_MOVE), clock=clock_to_proto(Clock()), resume="again"
    )
    notes = []

    def play(requests, _):
        next(requests)
        yield play_pb2.PlayResponse(welcome=welcome)
        next(requests)
        for batch in batches:
            yield play_pb2.PlayResponse(batch=batch)
            wanted = len(notes) + len(batch.turns)
            while len(notes) < wanted:
                notes.extend(note.text for note in next(requests).moves.notes)

    method = grpc.stream_stream_rpc_method_handler(
        play, play_pb2.PlayRequest.FromString, play_pb2.PlayResponse.SerializeToString
    )
    service = grpc.method_handlers_generic_handler("croupier.v1.PlayService", {"Play": method})
    server = grpc.server(ThreadPoolExecutor(1), [service])
    settings = {
        "CROUPIER_ADDRESS": f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}",
        "CROUPIER_TOKEN": "any",
        "CROUPIER_PARAMS": json.dumps({"noting": True, "text": LONG_TEXT}),
        "PROBE_PAUSE_MS": "40",
    }
    server.start()
    try:
        done = subprocess.run(
            resolved(probe.command),
            cwd=probe.folder,
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )
    finally:
        server.stop(None)
    assert done.returncode == 0, done.stderr
    return notes, done.stderr.splitlines()


@pytest.mark.parametrize("probe", WITH_GRPC, indirect=True)
def test_a_finished_game_goes_before_a_new_one_comes_and_a_remote_bot_counts_its_sleep(probe):
    notes, log = scripted(probe)
    changes = [{"new": 1, "end": -1}.get(line[:3], 0) for line in log]
    assert (changes.count(1), changes.count(-1), max(accumulate(changes))) == (4, 2, 2)
    assert [len(note) for note in notes] == [200] * 4
    left, used = zip(*(map(int, note.split()[:2]) for note in notes), strict=True)
    assert left == (1100, 250, 500, 750)
    assert min(used) >= 40

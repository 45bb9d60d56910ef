import asyncio
from collections import Counter
from dataclasses import replace
from itertools import combinations
from textwrap import dedent

import psutil
import pytest

from croupier import Rules
from croupier.dice import Deal, new_secret
from croupier.moves import LEGAL_MOVES, forfeit_move
from croupier.proof import prove
from croupier.record import to_json
from croupier.wire import FAULT_KINDS
from croupier_server.games.match import Match, spec_of
from croupier_server.log import MAX_LOG
from croupier_server.program import Program, house_program
from croupier_server.referee.referee import Referee
from helpers import (
    by_name,
    croupier,
    export,
    house,
    misbehaving,
    play,
    standings,
    start,
    write_tournament,
)
from refereeing import ONE_MOVE, RANDOM, SHORT, bad, match, play_on, seated, terms, written

GOOD = [house("greedy"), house("random")]
QUICK = {"clock": {"move": 0.05, "bank": 0.2}, "limits": {"restarts": 1, "memory_mb": 150}}
ONE = "--workers", 1


def faults_of(games, name):
    return [f for game in games for f in game["faults"] if game["seats"][f["seat"]] == name]


@pytest.mark.slow
def test_beside_every_kind_of_fault_good_bots_are_untouched(tmp_path):
    wrongs = {
        "starts_once": "no_start",
        "crash": "crash",
        "exception": "exception",
        "hang": "timeout",
        "illegal": "illegal_move",
        "protocol": "protocol_error",
        "hog": "resource_limit",
    }
    assert set(wrongs.values()) == set(FAULT_KINDS)
    (tmp_path / "started").mkdir()
    quick = terms(Rules(), move=0.05, bank=0.2, restarts=1, memory_mb=150)
    good = [house_program(name, name) for name in ("greedy", "random")]

    def deals_at(table):
        """Each game of two failing bots costs several restarts, so they play only one deal."""
        return 1 if table.keys() <= wrongs.keys() else 2

    async def round_robin(bots):
        async with Referee() as referee:
            lanes = {bot.name: seated(referee, bot, quick) for bot in bots}
            tables = [{name: lanes[name] for name in pair} for pair in combinations(lanes, 2)]
            played = await asyncio.gather(*(play_on(table, deals_at(table)) for table in tables))
        return sorted((to_json(game) for games in played for game in games), key=str)

    others = [bad(name, *[tmp_path / "started"] * (name == "starts_once")) for name in wrongs]
    games = asyncio.run(round_robin(good + others))
    assert len(games) == 15 * 4 + 21 * 2
    among_good = [game for game in games if set(game["seats"]) == {"greedy", "random"}]
    assert among_good == asyncio.run(round_robin(good))
    assert faults_of(games, "greedy") == faults_of(games, "random") == []
    for name, kind in wrongs.items():
        assert {fault["kind"] for fault in faults_of(games, name)} == {kind}
    for game in games:
        out = {fault["seat"] for fault in game["faults"]}
        assert all(game["money"][seat] == 0 for seat in out)
        assert not out or game["winners"] == sorted({0, 1} - out)
        prove(game | {"stage": "main"}, new_secret(7))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind", "told"),
    [
        ("crash", "crash", ["exited with status 3", "about to crash"]),
        ("exception", "exception", ["ValueError: no idea what to do", "exception.py"]),
        ("illegal", "illegal_move", ["count=99", "is illegal"]),
        ("hang", "timeout", ["silent for more than"]),
    ],
)
def test_one_bad_position_costs_one_game_and_reaches_the_author(tmp_path, name, kind, told):
    done = play(tmp_path, [GOOD[0], misbehaving(name, 16)], *ONE, deals=20, clock=QUICK["clock"])
    games = export(tmp_path)
    assert f'Faults of "{name}": {len(faults_of(games, name))} {kind}' in done.stderr
    seeds = [Deal(bytes.fromhex(g["key"])).seed(g["seats"].index(name)) for g in games]
    assert [bool(game["faults"]) for game in games] == [seed % 16 == 0 for seed in seeds]
    game = next(game for game in games if game["faults"])
    (fault,) = game["faults"]
    assert fault["kind"] == kind
    moves = [move for round in game["rounds"] for move in round["moves"]]
    for move in moves:
        assert move.get("forced", False) == (move["seat"] == fault["seat"])
        if move.get("forced"):
            policy = forfeit_move(LEGAL_MOVES["standard"][tuple(move["roll"])])
            assert (move["face"], move["count"], move["stop"]) == policy
    report = croupier("logs", name, "--faults", 9, cwd=tmp_path).stdout
    report = report[report.index(f"{kind} in game {game['game']}, move {fault['move'] + 1}") :]
    assert f"roll={tuple(moves[fault['move']]['roll'])}" in report
    assert all(words in report for words in told)
    assert not any(words in str(games) for words in told)


@pytest.mark.slow
def test_a_bot_that_always_hangs_is_restarted_only_until_it_is_out():
    played = match(bad("hang"), 500, terms(move=0.05, bank=0, restarts=2), shared=True)
    assert played.kinds == ["timeout"] * len(played.records) and len(played.records) < 20
    assert played.lanes[0].out.message == "faulted in more than 2 games in a row (timeout)"
    assert 8 <= played.log.count("[croupier] the bot was silent") <= 24


@pytest.mark.parametrize("batch", [8, 1024])
@pytest.mark.slow
def test_rare_crashes_each_cost_one_game_however_many_they_are(batch):
    code = """
        for turn in map(json.loads, sys.stdin):
            if turn["game"] and turn["seed"] % 40 == 0:
                os._exit(1)
            print(json.dumps(turn["legal"][0]))
    """
    bot = Program("bot", "1", ("python", "-S", "-c", f"import json, os, sys\n{dedent(code)}"))
    played = match(replace(bot, protocol="stdio"), 200, terms(ONE_MOVE, batch, restarts=3))
    asked = [game for game in played.records if game.seats[:].index("bot") in game.movers]
    doomed = [Deal(game.key).seed(game.seats[:].index("bot")) % 40 == 0 for game in asked]
    assert [bool(game.faults) for game in asked] == doomed and sum(doomed) > 6


def test_a_bot_that_ends_after_every_move_is_not_restarted_for_each():
    code = """import json
for _ in "practice", "move":
    print(json.dumps(json.loads(input())["legal"][0]))
"""
    bot = Program("bot", "1", ("python", "-S", "-c", code), protocol="stdio")
    assert match(bot, 1, terms(restarts=10_000)).kinds == ["crash"] * 2


def test_a_match_stops_dealing_when_a_bot_is_out():
    crash = Program("crash", "1", ("python", "-S", "-c", "exit(3)"), protocol="stdio")

    async def play():
        async with Referee() as referee:
            strict, numbers = terms(SHORT, restarts=0), []
            lanes = {bot.name: seated(referee, bot, strict, True) for bot in (crash, RANDOM)}
            spec = spec_of(strict, dict.fromkeys(lanes, ""))
            spec.deals = 1000
            table = Match(spec, b"", lanes, lambda n, _: numbers.append(n))
            await table.play()
        return numbers, table.out

    numbers, out = asyncio.run(play())
    assert sorted(numbers)[:4] == [0, 1, 2, 3] and len(numbers) < 10 and list(out) == ["crash"]
    assert out["crash"].message == "faulted in more than 0 games in a row (no_start)"


@pytest.mark.slow
def test_a_bot_that_cannot_start_is_reported_before_play_and_not_rated(tmp_path):
    broken = [misbehaving("no_start"), {"name": "typo", "command": "pyhton bot.py"}]
    log = play(
        tmp_path, [*GOOD, *broken, misbehaving("never_ready")], clock={"startup": 1.5}
    ).stderr
    before_play = log[: log.index("0 of 10 games")]
    for words in ("no module named 'model'", "pyhton: No such file", "did not send Ready"):
        assert words in before_play
    table = standings(tmp_path)
    assert (table["games"], set(table["excluded"])) == (10, {"no_start", "typo", "never_ready"})
    file = write_tournament(tmp_path, [GOOD[0], broken[0]], name="too few")
    assert "need 2 bots, and 1 can play" in croupier("run", file, cwd=tmp_path, status=2).stderr


@pytest.mark.slow
def test_a_bot_that_is_mended_joins_in(tmp_path):
    needy = written("os.listdir('later'); run(First)")
    bots = [*GOOD, {"name": "needy", "command": needy.command}]
    play(tmp_path, bots, *ONE, deals=1)
    assert set(standings(tmp_path)["excluded"]) == {"needy"}
    (tmp_path / "later").mkdir()
    play(tmp_path, bots, *ONE, deals=1)
    assert (standings(tmp_path)["games"], standings(tmp_path)["excluded"]) == (6, {})


def test_breaking_the_protocol_hurts_only_the_breaker():
    ways = {
        "stray": "in which it has no open turn",
        "twice": "answered the same turn twice",
        "ragged": "differ in length",
        "garbage": "not a PlayRequest",
        "early": "sent Ready where Moves was due",
        "token": "token is wrong",
        "version": "this server speaks 1",
    }

    async def gauntlet():
        async with Referee() as referee:
            strict = terms(ONE_MOVE, restarts=0)
            good = seated(referee, RANDOM, strict, True)
            bots = [replace(bad("protocol", way), name=way) for way in ways]
            lanes = {bot.name: seated(referee, bot, strict, True) for bot in bots}
            tables = [play_on({"random": good, way: lanes[way]}, 1) for way in ways]
            return [
                to_json(game) for games in await asyncio.gather(*tables) for game in games
            ], lanes

    games, lanes = asyncio.run(gauntlet())
    assert faults_of(games, "random") == []
    for way, words in ways.items():
        assert len(faults_of(games, way)) == 2
        assert words in lanes[way][0].log.take().text()
    found = Counter(fault["kind"] for game in games for fault in game["faults"])
    assert found == {"protocol_error": 12, "no_start": 2}


@pytest.mark.slow
@pytest.mark.parametrize("way", ["flood", "huge"])
def test_a_flood_is_held_back(tmp_path, way):
    bots = [misbehaving("thinker", 0.05), misbehaving("protocol", way)]
    file = write_tournament(tmp_path, bots, deals=2, rounds=1, limits={"restarts": 1})
    peak = 0
    with start("run", file, *ONE, cwd=tmp_path) as runner:
        while runner.poll() is None:
            try:
                peak = max(
                    [peak, *(p.memory_info().rss for p in psutil.Process(runner.pid).children())]
                )
                psutil.Process(runner.pid).wait(0.1)
            except psutil.Error:
                continue
    assert 0 < peak < 120 << 20
    games = export(tmp_path, "--all")
    assert faults_of(games, "protocol") and not faults_of(games, "thinker")


@pytest.mark.slow
def test_fifty_megabytes_of_noise_is_no_fault_and_safe_to_show(tmp_path):
    done = play(tmp_path, [GOOD[1], misbehaving("noisy")], *ONE)
    assert by_name(standings(tmp_path))["noisy"]["faults"] == 0
    log = croupier("logs", "noisy", cwd=tmp_path).stdout
    assert f"[{100_000_000 - MAX_LOG:,} earlier bytes were not kept]" in log
    assert r"\x1b[2J" in log
    assert len(log) < 2 * MAX_LOG
    assert all(line.isprintable() for line in (log + done.stdout + done.stderr).split("\n"))

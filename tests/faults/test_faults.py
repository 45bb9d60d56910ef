from collections import Counter

import psutil
import pytest

from croupier.dice import Deal
from croupier.moves import LEGAL_MOVES, forfeit_move
from croupier.wire import FAULT_KINDS
from croupier_server.log import MAX_LOG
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

GOOD = [house("greedy"), house("random")]
QUICK = {"clock": {"move": 0.05, "bank": 0.2}, "limits": {"restarts": 1, "memory_mb": 150}}
ONE = "--workers", 1


def faults_of(games, name):
    return [f for game in games for f in game["faults"] if game["seats"][f["seat"]] == name]


@pytest.mark.slow
def test_beside_every_kind_of_fault_good_bots_are_untouched(tmp_path):
    kinds = {
        "starts_once": "no_start",
        "crash": "crash",
        "exception": "exception",
        "hang": "timeout",
        "illegal": "illegal_move",
        "protocol": "protocol_error",
        "hog": "resource_limit",
    }
    assert set(kinds.values()) == set(FAULT_KINDS)
    bad = [misbehaving(name, *["started"] * (name == "starts_once")) for name in kinds]
    done = play(tmp_path, [*GOOD, *bad], *ONE, deals=2, **QUICK)
    play(tmp_path / "alone", GOOD, deals=2, **QUICK)
    games = export(tmp_path)
    assert len(games) == 36 * 4
    assert [g for g in games if set(g["seats"]) == {"greedy", "random"}] == export(
        tmp_path / "alone"
    )
    assert faults_of(games, "greedy") == faults_of(games, "random") == []
    for name, kind in kinds.items():
        assert {fault["kind"] for fault in faults_of(games, name)} == {kind}
        assert f'Faults of "{name}": {len(faults_of(games, name))} {kind}' in done.stderr
    for game in games:
        out = {fault["seat"] for fault in game["faults"]}
        assert all(game["money"][seat] == 0 for seat in out)
        assert not out or game["winners"] == sorted({0, 1} - out)
    croupier("verify", cwd=tmp_path)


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
    play(tmp_path, [GOOD[0], misbehaving(name, 16)], *ONE, deals=20, clock=QUICK["clock"])
    games = export(tmp_path)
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


def test_a_bot_that_always_hangs_is_restarted_only_so_often(tmp_path):
    settings = QUICK | {"limits": {"restarts": 3}}
    play(tmp_path, [GOOD[1], misbehaving("hang")], *ONE, deals=500, **settings)
    assert by_name(standings(tmp_path))["hang"]["faults"] == 1000
    log = croupier("logs", "hang", "--faults", 0, cwd=tmp_path).stdout
    assert "forfeits the rest of the match" in log
    assert 4 <= log.count("[croupier] the bot was silent") <= 10


def test_a_bot_that_cannot_start_is_reported_before_play_and_not_rated(tmp_path):
    bad = [misbehaving("no_start"), {"name": "typo", "command": "pyhton bot.py"}]
    log = play(tmp_path, [*GOOD, *bad, misbehaving("never_ready")], clock={"startup": 1.5}).stderr
    before_play = log[: log.index("0 of 10 games")]
    for words in ("no module named 'model'", "pyhton: No such file", "did not send Ready"):
        assert words in before_play
    table = standings(tmp_path)
    assert (table["games"], set(table["excluded"])) == (10, {"no_start", "typo", "never_ready"})
    file = write_tournament(tmp_path, [GOOD[0], bad[0]], name="too few")
    assert "need 2 bots, and 1 can play" in croupier("run", file, cwd=tmp_path, status=2).stderr


def test_a_bot_that_is_mended_joins_in(tmp_path):
    bots = [*GOOD, misbehaving("starts_once", "later/folder")]
    play(tmp_path, bots, *ONE, deals=1)
    (tmp_path / "later").mkdir()
    play(tmp_path, bots, *ONE, deals=1)
    assert (standings(tmp_path)["games"], standings(tmp_path)["excluded"]) == (6, {})


def test_breaking_the_protocol_hurts_only_the_breaker(tmp_path):
    ways = {
        "stray": "in which it has no open turn",
        "twice": "answered the same turn twice",
        "ragged": "differ in length",
        "garbage": "not a PlayRequest",
        "early": "sent Ready where Moves was due",
        "token": "token is wrong",
        "version": "this server speaks 1",
    }
    bots = [GOOD[0], *(misbehaving("protocol", way) | {"name": way} for way in ways)]
    settings = {"format": "gauntlet", "challengers": ["greedy"], "limits": {"restarts": 0}}
    play(tmp_path, bots, *ONE, deals=1, **settings)
    games = export(tmp_path)
    assert Counter(f["kind"] for game in games for f in game["faults"]) == {"protocol_error": 10}
    assert faults_of(games, "greedy") == []
    assert set(standings(tmp_path)["excluded"]) == {"token", "version"}
    for way, words in ways.items():
        assert words in croupier("logs", way, cwd=tmp_path).stdout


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
    rows = by_name(standings(tmp_path))
    assert (rows["thinker"]["faults"], rows["protocol"]["faults"] > 0) == (0, True)


def test_fifty_megabytes_of_noise_is_no_fault_and_safe_to_show(tmp_path):
    done = play(tmp_path, [GOOD[1], misbehaving("noisy")], *ONE)
    assert by_name(standings(tmp_path))["noisy"]["faults"] == 0
    log = croupier("logs", "noisy", cwd=tmp_path).stdout
    assert f"[{100_000_000 - MAX_LOG:,} earlier bytes were not kept]" in log
    assert r"\x1b[2J" in log
    assert len(log) < 2 * MAX_LOG
    assert all(line.isprintable() for line in (log + done.stdout + done.stderr).split("\n"))

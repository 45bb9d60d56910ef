"""The protocol page and the .proto files are enough to write a client from."""

import json
import os
import subprocess
import sys
from pathlib import Path

from helpers import ROOT

CLIENT = Path(__file__).with_name("plain_client.py")
GAMES = 3 * 2  # The client's deals, times its seats.


def run_python(*args, **options):
    done = subprocess.run(
        [sys.executable, *args], capture_output=True, text=True, timeout=180, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def generate_stubs(out):
    proto = ROOT / "proto"
    files = sorted(proto.glob("croupier/v1/*.proto"))
    flags = [f"-I{proto}", f"--python_out={out}", f"--grpc_python_out={out}"]
    run_python("-m", "grpc_tools.protoc", *flags, *files)
    # As a namespace package, the stubs would lose to the installed `croupier`.
    (out / "croupier/__init__.py").touch()
    (out / "croupier/v1/__init__.py").touch()


def test_a_client_with_only_generated_stubs_plays_and_watches_a_match(server, tmp_path):
    stubs = tmp_path / "stubs"
    stubs.mkdir()
    generate_stubs(stubs)

    env = {**os.environ, "PYTHONPATH": str(stubs)}
    seen = json.loads(run_python(CLIENT, server.address, env=env, cwd=tmp_path))

    assert str(stubs / "croupier/v1/play_pb2.py") in seen["modules"]
    assert [path for path in seen["modules"] if not Path(path).is_relative_to(stubs)] == []

    results, games, scores = seen["results"], seen["games"], seen["scores"]
    assert seen["state"] == "MATCH_STATE_FINISHED"
    assert seen["games_played"] == seen["results_received"] == seen["games_watched"] == GAMES
    assert [result["fault"] for result in results] == [0] * GAMES
    assert [game["faults"] for game in games] == [0] * GAMES

    # No field links a Result to its GameRecord, so they are compared in sorted order.
    told = sorted((r["seat"], r["money"], r["winners"]) for r in results)
    watched = sorted((g["seats"].index("plain"), g["money"], g["winners"]) for g in games)
    assert told == watched

    totals = {name: {"wins": 0, "money": 0, "faults": 0} for name in ("plain", "greedy")}
    for game in games:
        for name, money in zip(game["seats"], game["money"], strict=True):
            totals[name]["money"] += money
        for seat in game["winners"]:
            totals[game["seats"][seat]]["wins"] += 1 / len(game["winners"])
    assert scores == totals
    assert scores["plain"]["money"] == sum(r["money"][r["seat"]] for r in results)
    assert scores["greedy"]["money"] + scores["plain"]["money"] > 0

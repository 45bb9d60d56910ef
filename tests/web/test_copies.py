"""The evidence of copying: from real code, real bots' choices and, on the site, the sandbox."""

import html
import re
import threading

import pytest

from croupier.clock import Clock
from croupier.rules import Rules
from croupier_server.program import Program, house_program
from croupier_server.terms import Terms
from croupier_tournaments.competition.copies.code import house_files
from croupier_tournaments.competition.copies.pairs import likenesses
from croupier_tournaments.competition.copies.traits import Subject, examine
from croupier_tournaments.kits.files import kit_files
from entries import manifest, write_zip
from helpers import wait_until
from hosting import Host, Visitor

KIT = kit_files("python", "a")
TERMS = Terms(Rules(), Clock(startup=60, move=1))
OWN_IDEA = """

def worth(turn, move):
    rivals = [dice for seat, dice in enumerate(turn.board[move.face - 1]) if seat != turn.seat]
    mine = turn.board[move.face - 1][turn.seat] + move.count
    if mine == max(rivals) and turn.round < 3:
        return -sum(turn.prizes[move.face - 1]) // 7
    margin = min(mine - max(rivals), 2) if mine > max(rivals) else 0
    spent = move.count ** 2 * 1500 + (9000 if move.stop else 0) * ("<b>" != "")
    return margin * max(turn.prizes[move.face - 1], default=0) - spent + move.face


Mine.act = lambda self, turn: max(turn.legal, key=lambda move: worth(turn, move))
"""
ORIGINAL = KIT["bot.py"].decode().replace("\n\nif __name__", OWN_IDEA + "\n\nif __name__")
DISGUISED = "# All our own work.\n" * 5 + re.sub(
    r"\b(worth|rivals|mine|margin|spent)\b", r"our_\1", ORIGINAL.replace(" + ", "  +  ")
)
# The same choices, by lines of JSON, with no code in common.
REWRITTEN = """
import json, sys
for line in sys.stdin:
    t = json.loads(line); best = None
    for m in t["legal"]:
        f, n = m["face"], m["count"]; row = t["board"][f - 1]; cards = t["prizes"][f - 1] + [0]
        lead = row[t["seat"]] + n - row[1 - t["seat"]]
        v = f - 1500 * n * n - 9000 * m["stop"] + cards[0] * sorted([0, lead, 2])[1]
        if not lead and t["round"] <= 2: v = -cards[0] // 7
        if best is None or v > best[0]: best = v, m
    print(json.dumps(best[1]), flush=True)
"""


def subject(name, source, protocol="grpc"):
    program = Program(name, "1", ("python", "-P", "-c", source), protocol=protocol)
    files = KIT | {"bot.py": source.encode(), "bot.toml": manifest(name)}
    return Subject(name, source, "python", lambda: files, lambda: program, team_id=1)


@pytest.mark.slow
def test_each_kind_of_copy_leaves_its_own_sign(tmp_path, monkeypatch):
    monkeypatch.setenv("CROUPIER_CACHE", str(tmp_path))
    kit, greedy = KIT["bot.py"].decode(), house_files("greedy")
    policy, bot = (
        greedy[f"croupier_bot/house/{name}.py"].decode() for name in ("policy", "greedy")
    )
    subjects = [
        subject("original", ORIGINAL),
        subject("twin", ORIGINAL),
        subject("disguised", DISGUISED),
        subject("rewritten", REWRITTEN, "stdio"),
        subject("pasted", policy + re.sub(r"from croupier_bot.house.*", "", bot)),
        subject("beginner", kit),
        subject("another beginner", kit + "# To do: win.\n"),
        subject("broken", "raise SystemExit"),
        Subject("greedy", "1", "python", lambda: greedy, lambda: house_program("greedy", "greedy")),
    ]
    *teams, house = (examine(each, TERMS, threading.Event()) for each in subjects)
    found = likenesses(teams, [house], teams[5])

    pairs = {(pair.one.name, pair.other.name): pair for pair in found.pairs}
    assert {
        names: (p.same_content, p.similar_code, p.same_choices) for names, p in pairs.items()
    } == {
        ("original", "twin"): (True, True, True),
        ("original", "disguised"): (False, True, True),
        ("twin", "disguised"): (False, True, True),
        ("pasted", "greedy"): (False, True, True),
        **{(name, "rewritten"): (False, False, True) for name in ("original", "twin", "disguised")},
    }
    assert found.pairs[0].same_files == ["bot.py"]
    ours, theirs = pairs["original", "disguised"].passages[0]
    assert "margin = min(" in ours.text and "our_margin = min(" in theirs.text
    assert (theirs.lines.first, theirs.lines.last) == (ours.lines.first + 5, ours.lines.last + 5)
    assert "def setup" not in ours.text
    assert [team.name for team in found.like_the_kit] == ["beginner", "another beginner"]
    assert [(bot.name, gap) for bot, gap in found.gaps] == [("broken", "it did not start")]

    never_run = subjects[0]._replace(program=lambda: pytest.fail("it was not kept"))
    assert examine(never_run, TERMS, threading.Event())[1:] == teams[0][1:]


@pytest.mark.docker
def test_only_the_organiser_sees_the_copies_and_a_kill_loses_none(tmp_path, python_image):
    # Outside the sandbox, the solver is there, and this bot would not start.
    guard = "import importlib.util\nassert not importlib.util.find_spec('croupier_solver')\n"
    ladder = {"house_bots": [], "games_per_bot": 1}
    with Host(
        tmp_path,
        docker=True,
        ladder=ladder,
        rules="classic",
        clock={"startup": 60.0, "move": 0.01, "bank": 5.0},
    ) as host:
        teams, organiser = [host.team("Owls"), host.team("Foxes")], host.organiser()
        assert Visitor(host).get("/organiser/copies").headers["Location"] == "/sign-in"
        assert teams[0].get("/organiser/copies").status_code == 403
        assert "No team has a bot yet" in organiser.get("/organiser/copies").text

        for team, source in zip(teams, (ORIGINAL, DISGUISED), strict=True):
            files = {"bot.toml": manifest(), "bot.py": (guard + source).encode()}
            sent = team.api("uploads", write_zip(tmp_path / "bot.zip", files).read_bytes())
            assert team.outcome(sent.json()["id"])["status"] == "accepted"
        wait_until(lambda: "Examining bot 2" in organiser.get("/organiser/copies").text)
        host.kill()
        host.start()
        wait_until(lambda: "Comparing" not in organiser.get("/organiser/copies").text, 400)

        page = organiser.get("/organiser/copies").text
        words = " ".join(html.unescape(re.sub("<.*?>", "", page)).split())
        assert re.search(r"Foxes and Owls Similar code: \d+% The same choice in 200 of 200", words)
        assert "our_margin = min(" in words
        assert "&lt;b&gt;" in page

import re

import pytest

from authoring.sample_bots import LAST, write_bot
from helpers import croupier

ANY_FACE = "1\n2\n3\n4\n5\n6\n" * 100


def lines_of(text, name):
    return re.findall(rf"^\d+\*? +\d {name} .*", text, re.MULTILINE)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "random blocker --rules single-throw --seat 2",
        "random random --rules classic --neutral-dice --rounds 2",
    ],
)
@pytest.mark.slow
def test_a_game_is_played_to_its_end(flags, tmp_path):
    text = croupier("play", "--seed", 1, *flags.split(), input=ANY_FACE, cwd=tmp_path).stdout
    assert lines_of(text, "you")
    assert re.search(r"^(Winner|Shared win): ", text.splitlines()[-1])
    assert "forfeits" not in text
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_mistakes_are_explained_and_asked_again():
    first = croupier("play", "--seed", 1, input="q\n").stdout
    dice = re.search(r"Throw of 0 you: (.*)", first)[1]
    face, absent = dice[0], min(set("123456") - set(dice))
    typed = ["", "seven", "?", absent, f"{face} 9", f"{face} 1 STOP"]
    text = croupier("play", "--seed", 1, input="\n".join(typed) + "\n").stdout
    assert text.count("That is not a move") == text.count('"q" quits') == 2
    assert f"You threw no {absent}." in text
    assert re.search(rf"You can place .*{dice.count(face)} on casino {face}\.", text)
    [mine] = lines_of(text, "you")
    assert f" 1 on {face}, stop " in mine
    assert lines_of(text, "greedy")
    assert text.endswith("You left the game.\n")


@pytest.mark.parametrize(
    ("act", "kind"), [("os._exit(1)", "crash"), ("time.sleep(600)", "timeout")]
)
@pytest.mark.slow
def test_a_bot_that_fails_forfeits_and_the_game_goes_on(tmp_path, act, kind):
    bot = write_bot(tmp_path, "bad", f"if turn.round == 2:\n    {act}\n{LAST}")
    text = croupier("play", bot, "--seed", 1, input=ANY_FACE).stdout
    assert text.count(f"forfeits ({kind})") == 1
    assert text.endswith(" $0\nWinner: you (seat 0)\n")


@pytest.mark.parametrize(
    ("flags", "problem"),
    [("--seat 2", "0 to 1"), ("random " * 5, "2 to 5"), ("--deck 1,x", "whole numbers")],
)
def test_a_bad_call_is_refused(flags, problem):
    assert problem in croupier("play", *flags.split(), status=2).stderr

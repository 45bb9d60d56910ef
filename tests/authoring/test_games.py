import json

import pytest

from authoring.reading import read
from croupier.errors import InputError


def faulted(game):
    return [game["seats"][fault["seat"]] for fault in game["faults"]]


def winners(game):
    return [game["seats"][seat] for seat in game["winners"]]


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ("--bot Greedy --opponent flaky", lambda g: {*g["seats"]} == {"greedy", "flaky"}),
        ("--bot greedy --result win", lambda g: winners(g) == ["greedy"]),
        ("--bot flaky --result loss", lambda g: "flaky" in {*g["seats"]} - {*winners(g)}),
        ("--fault any", faulted),
        ("--bot flaky --fault exception", faulted),
    ],
)
def test_filters_find_just_the_games_that_match(played, flags, wanted):
    _, games = played
    found = read(played, "games", "--format", "ids", "-n", 0, *flags.split()).stdout.split()
    assert found
    assert sorted(found) == sorted(game["game"] for game in games if wanted(game))


def test_the_table_is_cut_to_the_limit_and_says_so(played):
    done = read(played, "games", "--fault", "any", "--limit", 3)
    assert done.stdout.count("flaky: exception") == 3
    assert "flaky $0, [red]random $" in done.stdout
    assert "first 3" in done.stderr


def test_json_has_the_result_and_the_fault_message(played):
    _, games = played
    done = read(played, "games", "--fault", "any", "-n", 1, "--format", "json")
    [found] = json.loads(done.stdout)
    [game] = [game for game in games if game["game"] == found["game"]]
    assert all(found[key] == game[key] for key in ("seats", "money", "winners"))
    assert "KeyError" in found["faults"][0]["message"]


def test_finding_nothing_is_no_error(played):
    done = read(played, "games", "--bot", "greedy", "--fault", "any", "--format", "json")
    assert (json.loads(done.stdout), done.stderr) == ([], "No game matches.\n")


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("--bot gredy", 'Did you mean "greedy"'),
        ("--fault timout", 'Did you mean "timeout"'),
        ("--result win", "say which"),
    ],
)
def test_a_bad_filter_is_refused(played, flags, problem):
    with pytest.raises(InputError, match=problem):
        read(played, "games", *flags.split())

import json
from random import Random

import pytest

from croupier_tournaments.results.analysis import mean_interval
from helpers import by_name, croupier, export, house, play, standings

QUITTER = """
from croupier_bot import Bot, run

class Quitter(Bot):
    def act(self, turn):
        if turn.round >= {round}:
            raise RuntimeError("no more")
        return turn.legal[0]

run(Quitter)
"""


def analyze(folder, *args):
    return json.loads(croupier("analyze", *args, "--format", "json", cwd=folder).stdout)


def choices(game, name, rounds=None):
    """The bot's moves that had an alternative, by their number in the game."""
    moves = [move for round in game["rounds"][:rounds] for move in round["moves"]]
    return {
        number: move
        for number, move in enumerate(moves, 1)
        if game["seats"][move["seat"]] == name and sum(move["roll"]) > 1
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analyze")
    play(folder, [house("expert"), house("greedy"), house("random")], "--workers", 1, deals=3)
    return folder


@pytest.fixture(scope="module")
def found(folder):
    return {name: analyze(folder, name) for name in ("expert", "greedy", "random")}


def test_expert_loses_nothing(folder, found):
    expert = found["expert"]
    assert by_name(standings(folder))["expert"]["faults"] == 0
    assert (expert["games"], expert["mistakes"], expert["worst"]) == (12, 0, [])
    assert expert["loss_per_decision"] == expert["loss_low"] == expert["loss_high"] == 0


def test_bots_are_ordered_as_their_results_are(folder, found):
    by_loss = sorted(found, key=lambda name: found[name]["loss_per_decision"])
    assert by_loss == list(by_name(standings(folder))) == ["expert", "greedy", "random"]
    assert (
        0 < found["greedy"]["loss_low"] < found["greedy"]["loss_high"] < found["random"]["loss_low"]
    )


def test_the_worst_moves_are_real_and_come_worst_first(folder, found):
    games = {game["game"]: choices(game, "random") for game in export(folder)}
    worst = found["random"]["worst"]
    assert found["random"]["decisions"] == sum(map(len, games.values()))
    assert len(worst) == 5
    assert worst == sorted(worst, key=lambda mistake: -mistake["loss"])
    for mistake in worst:
        move, better = games[mistake["game"]][mistake["move"]], mistake["better"]
        assert mistake["played"].items() <= move.items()
        assert mistake["position"]["roll"] == move["roll"]
        assert better != mistake["played"]
        assert better["count"] <= move["roll"][better["face"] - 1]


def test_the_table_says_what_was_left_out(folder):
    shown = croupier("analyze", "GREEDY", "--games", 2, "--worst", 2, cwd=folder).stdout
    assert "greedy in test: 2 of 12 games" in shown
    assert "too few deals for an interval" in shown
    assert shown.count("Better: ") == 2
    assert "does not model later rounds" in " ".join(shown.split())


def test_an_unknown_bot_is_refused(folder):
    assert 'Did you mean "greedy"' in croupier("analyze", "gredy", cwd=folder, status=2).stderr


def test_other_rules_are_refused(tmp_path):
    play(tmp_path, [house("greedy"), house("random")], "--workers", 1, rules="classic", deals=1)
    refusal = croupier("analyze", "greedy", cwd=tmp_path, status=2).stderr
    assert 'these games are "classic" with 2 seats' in refusal


def test_moves_made_after_a_forfeit_are_left_out(tmp_path):
    bots = [
        {"name": name, "command": ["python", "-c", QUITTER.format(round=round)]}
        for name, round in (("[b]late", 2), ("early", 1))
    ]
    play(tmp_path, bots, "--workers", 1, deals=2)
    made = sum(len(choices(game, "[b]late", rounds=1)) for game in export(tmp_path))
    assert analyze(tmp_path, "[b]late")["decisions"] == made > 0
    assert "after a forfeit" in croupier("analyze", "early", cwd=tmp_path).stdout


def test_the_interval_holds_the_mean_although_a_deals_losses_go_together():
    rng, held = Random(1), 0
    for _ in range(1000):
        luck = [rng.uniform(0, 2) for _ in range(20)]
        low, high = mean_interval([[x * rng.expovariate(1) for _ in range(10)] for x in luck])
        held += low <= 1 <= high
    assert 925 <= held <= 970

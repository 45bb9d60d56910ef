from random import Random

import pytest

from authoring.test_tune import write
from croupier import Rules
from croupier_app.cli.game_options import programs_of
from croupier_server.terms import Terms
from croupier_tournaments import compare_bots
from croupier_tournaments.compare.sprt import Decision, Sprt, expected_score
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.tournament.observer import Observer
from croupier_tournaments.tune.space import space_of
from croupier_tournaments.tune.tuning import Tuning
from helpers import croupier

THINKER = """
import time
from croupier_bot import run
from croupier_bot.house.blocker import Blocker

class Thinker(Blocker):
    def act(self, turn):
        until = time.process_time() + 0.002
        while time.process_time() < until:
            pass
        return super().act(turn)

run(Thinker)
"""


@pytest.mark.slow
@pytest.mark.parametrize(("elo", "wrong"), [(0, Decision.STRONGER), (40, Decision.NOT_STRONGER)])
def test_the_error_rates_hold_for_scores_that_leave_0_to_1_on_one_side(elo, wrong):
    rng, errors = Random(1), 0
    for _ in range(100):
        test = Sprt(0, 40)
        while test.decision is None:  # cutting these at 1 would cost 15 Elo
            outlier = 0.7 if rng.random() < 0.1 else 0
            test.add_adjusted(expected_score(elo) + outlier - 0.07 + rng.gauss(0, 0.03))
        errors += test.decision is wrong
    assert errors <= 9


def test_scores_above_1_give_a_finite_difference():
    test = Sprt()
    for _ in range(100):
        test.add_adjusted(1.1)
    assert test.decision is Decision.STRONGER
    assert 400 < test.difference.low <= test.difference.elo <= test.difference.high < 1400


@pytest.mark.slow
def test_compare_takes_the_luck_out_for_slow_bots_alone_and_says_so(tmp_path):
    (bot := tmp_path / "thinker.py").write_text(THINKER)
    settings = {"rules": "classic", "max_deals": 8, "seed": 1, "workers": 1, "progress": False}
    real = compare_bots(bot, "greedy", luck=False, **settings)
    adjusted = compare_bots(bot, "greedy", **settings)
    quick = compare_bots("blocker", "greedy", rounds=1, **settings)
    assert (real.luck, adjusted.luck, quick.luck) == (False, True, False)
    assert adjusted.new["win_share"] == real.new["win_share"]
    assert adjusted.elo != real.elo
    flags = "--field", "random", "--max-deals", 3, "--rules", "classic", "--workers", 1
    shown = croupier("compare", bot, bot, *flags, cwd=tmp_path, status=4).stdout
    assert "Luck:    taken out" in shown
    assert "Elo:     +0 " in shown


@pytest.mark.slow
def test_tune_takes_the_luck_out_of_its_search_and_its_test(tmp_path, monkeypatch):
    monkeypatch.setattr("croupier_tournaments.compare.adjusting._SLOW_GAME", 0)
    folder = write(tmp_path, 'style = ["shy", "eager"]')
    bot, rival = programs_of([str(folder), "random"], None, str(tmp_path / "none.db"))
    tuning = Tuning(bot, space_of(folder), [rival], Terms(Rules(rounds=1)), games=400, seed=1)
    with LocalPool(1) as pool:
        tuned = tuning.run(pool, Observer())
    assert (tuned.best, tuned.test.luck) == ({"style": "eager"}, True)

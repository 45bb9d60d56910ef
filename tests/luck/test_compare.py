import pytest

from authoring.test_tune import write
from croupier import Rules
from croupier_app.cli.game_options import programs_of
from croupier_server.terms import Terms
from croupier_tournaments import compare_bots
from croupier_tournaments.compare.adjusting import Adjuster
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
def test_a_tuning_takes_the_luck_out_of_every_score_alike_also_when_resumed(tmp_path, monkeypatch):
    folder = write(tmp_path, 'style = ["shy", "eager"]')
    bot, rival = programs_of([str(folder), "random"], None, str(tmp_path / "none.db"))
    adjusted, wins = set(), Adjuster.wins

    def watched(self, part, number, bot):
        adjusted.add((dict(part.lineup)[bot], number))
        return wins(self, part, number, bot)

    class Interrupting(Observer):
        def progress(self, stage, done, total):
            if done:
                raise KeyboardInterrupt

    def run(observer):
        tuning = Tuning(bot, space_of(folder), [rival], Terms(Rules(rounds=1)), games=400, seed=1)
        return tuning.run(pool, observer)

    monkeypatch.setattr(Adjuster, "wins", watched)
    with LocalPool(1) as pool:
        monkeypatch.setattr("croupier_tournaments.compare.adjusting._SLOW_GAME", 0)
        with pytest.raises(KeyboardInterrupt):
            run(Interrupting())
        first = len(adjusted)
        monkeypatch.setattr("croupier_tournaments.compare.adjusting._SLOW_GAME", 1000)
        tuned = run(Observer())
    assert first == 10  # the deals of the starting values
    assert sum(number == 0 for _, number in adjusted) == 2
    assert tuned.best == {"style": "eager"}

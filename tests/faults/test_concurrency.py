"""A bot that waits for something else works on many turns at once, each on its own wall clock."""

import re

import pytest

from croupier.errors import InputError
from croupier_tournaments import run_tournament
from helpers import house
from refereeing import ONE_MOVE, SHORT, match, terms, written

WAITS = """
    import asyncio
    class Waits(Bot):
        now = most = 0
        {asynchronous} def act(self, turn):
            waiting.append(None)
            Waits.most = max(Waits.most, len(waiting))
            {sleep}(0.05)
            waiting.pop()
            if self.seed % 16 == 0:
                raise ValueError("no answer")
            self.note(turn.roll)
            return self.rng.choice(turn.legal)
    waiting = []
    run(Waits)
    print("at once", Waits.most)
"""
IN_THREADS = WAITS.format(asynchronous="", sleep="time.sleep").replace("     def", "    def")
AS_TASKS = WAITS.format(asynchronous="async", sleep="await asyncio.sleep")


def games(records):
    return {
        (r.deal, r.rotation): (r.faces[:], r.counts[:], dict(r.notes), [f.move for f in r.faults])
        for r in records
    }


@pytest.fixture(scope="module")
def one_at_a_time():
    played = match(written(AS_TASKS.replace("0.05", "0")), 30, terms(SHORT, move=5), shared=True)
    assert "at once 1\n" in played.log and set(played.kinds) == {"exception"}
    return games(played.records)


@pytest.mark.parametrize("code", [IN_THREADS, AS_TASKS], ids=["threads", "async"])
def test_it_gets_that_many_turns_at_once_and_plays_the_same_games(code, one_at_a_time):
    played = match(written(code, concurrency=16), 30, terms(SHORT, move=5), shared=True)
    assert 8 < int(re.search(r"at once (\d+)", played.log)[1]) <= 16
    assert games(played.records) == one_at_a_time


def test_each_turn_is_charged_its_own_wait_and_a_slow_one_costs_no_other_game():
    code = """
        class Waits(Bot):
            def act(self, turn):
                time.sleep(1.2 if self.seed % 8 == 0 else 0.1)
                self.note(self.seed % 8)
                return turn.legal[0]
        run(Waits)
    """
    played = match(written(code, concurrency=32), 16, terms(ONE_MOVE, move=5), shared=True)
    asked = [game for game in played.records if game.notes]
    seconds = [game.seconds[game.seats[:].index("bot")] for game in asked]
    slow = ["0" in game.notes.values() for game in asked]
    assert min(seconds) >= 0.1 and any(slow) and [each > 1.1 for each in seconds] == slow


@pytest.mark.slow
def test_an_entry_sets_it(tmp_path):
    bot = {"name": "waits", "command": written(IN_THREADS).command, "concurrency": 8}
    settings = {"bots": [house("random"), bot], "deals": 20, "rounds": 1, "clock": {"move": 5.0}}
    results = run_tournament(settings, db=tmp_path / "c.db", workers=1, progress=False)
    [row] = (row for row in results.standings if row["name"] == "waits")
    assert row["games"] == 40 and row["seconds"] / row["decisions"] > 0.045
    bot["concurrency"] = 0
    with pytest.raises(InputError, match="concurrency"):
        run_tournament(settings, db=tmp_path / "c.db")

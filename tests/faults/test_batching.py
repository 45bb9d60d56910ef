"""An honest bot is never faulted by the way that games are batched."""

import asyncio
import re
from collections import Counter

import pytest

from croupier import Rules
from croupier_server.games import window
from croupier_server.referee.referee import Referee
from refereeing import ONE_MOVE, RANDOM, kinds, match, play_on, seated, terms, written

KEEPER = """
    class Keeper(First):
        held = most = 0
        def __init__(self):
            self.table = bytearray(b"x") * ({megabytes} << 20)
            Keeper.held += 1
            Keeper.most = max(Keeper.most, Keeper.held)
        def end(self, result):
            Keeper.held -= 1
    run(Keeper)
    print("held", Keeper.most, "left", Keeper.held)
"""


@pytest.fixture
def only_memory_counts(monkeypatch):
    """On a busy machine, windows would otherwise stay small so that games finish in time."""
    monkeypatch.setattr(window, "GAME_SECONDS", 1e6)


def most_held(log):
    held = re.findall(r"held (\d+) left 0", log)
    assert held and "[croupier]" not in log, log
    return max(map(int, held))


@pytest.mark.parametrize(
    ("megabytes", "deals", "least", "most"), [(0, 700, 256, 2048), (3, 100, 8, 30), (70, 4, 1, 1)]
)
def test_open_games_follow_the_memory_that_a_bot_uses(
    only_memory_counts, megabytes, deals, least, most
):
    bot = written(KEEPER.format(megabytes=megabytes))
    played = match(bot, deals, terms(memory_mb=160), shared=True)
    assert (len(played.records), played.kinds) == (2 * deals, [])
    assert least <= most_held(played.log) <= most


@pytest.mark.docker
@pytest.mark.xdist_group("docker")
@pytest.mark.parametrize(("megabytes", "deals", "most"), [(3, 100, 60), (200, 3, 1)])
def test_so_do_those_of_a_container(only_memory_counts, python_image, megabytes, deals, most):
    bot = written(KEEPER.format(megabytes=megabytes), image=python_image)
    played = match(bot, deals, terms(memory_mb=300), shared=True)
    assert (len(played.records), played.kinds) == (2 * deals, [])
    assert most // 3 <= most_held(played.log) <= most


def test_what_the_first_game_loads_for_all_does_not_keep_a_bot_at_one(only_memory_counts):
    bot = written("""
        class Lazy(First):
            model = None
            def __init__(self):
                Lazy.model = Lazy.model or bytearray(b"x") * (40 << 20)
        run(Lazy)
    """)
    assert match(bot, 40, terms(memory_mb=170), shared=True).lanes[0].window.fits > 4


def test_games_that_suddenly_need_more_memory_cost_a_restart_and_no_fault():
    bot = written("""
        class Late(First):
            games = 0
            def __init__(self):
                Late.games += 1
                if Late.games > 9:
                    self.table = bytearray(b"x") * (30 << 20)
                    time.sleep(0.03)
        run(Late)
    """)
    played = match(bot, 12, terms(memory_mb=150, restarts=0), shared=True)
    assert (len(played.records), played.kinds) == (24, [])
    assert "so it gets fewer games at once" in played.log


def test_a_stdio_bot_is_told_each_result_so_that_it_can_free_the_game():
    code = """
        tables = {}
        for turn in map(json.loads, sys.stdin):
            if result := turn.get("result"):
                del tables[result["game"]]
                print("over", result["money"], result["winners"], file=sys.stderr)
            if turn["game"] not in tables:
                tables[turn["game"]] = bytearray(b"x") * (20 << 20)
            print(json.dumps(turn["legal"][0]))
        print("left", len(tables) - 1, file=sys.stderr)  # without the practice game
    """
    played = match(written(code, protocol="stdio"), 10, terms(memory_mb=150), True)
    told = Counter(re.findall("over (.*)", played.log))
    real = Counter(f"{list(game.money)} {list(game.winners)}" for game in played.records)
    (left,) = map(int, re.findall(r"left (\d+)", played.log))
    assert played.kinds == [] and "[croupier]" not in played.log
    assert told <= real and told.total() == 20 - left and left <= 4


def test_a_stdio_bot_that_never_frees_a_game_is_restarted_without_a_fault():
    code = """
        tables = {}
        for turn in map(json.loads, sys.stdin):
            if turn["game"] not in tables:
                tables[turn["game"]] = bytearray(b"x") * (20 << 20)
                time.sleep(0.06)
            print(json.dumps(turn["legal"][0]))
    """
    played = match(written(code, protocol="stdio"), 6, terms(memory_mb=150, restarts=0), True)
    assert (len(played.records), played.kinds) == (12, [])
    assert "so it gets fewer games at once" in played.log


@pytest.mark.slow
def test_tables_that_share_bots_with_room_for_one_game_all_finish():
    async def play():
        tight = terms(Rules(seats=3, rounds=1), memory_mb=170)
        async with Referee() as referee:
            lanes = {
                name: seated(referee, written(KEEPER.format(megabytes=60), name), tight, True)
                for name in "abcd"
            }
            tables = [{name: lanes[name] for name in lanes if name != absent} for absent in lanes]
            async with asyncio.timeout(200):
                played = await asyncio.gather(*(play_on(table, 2) for table in tables))
        return played, [own[0].window.fits for own in lanes.values()]

    played, fits = asyncio.run(play())
    assert [(len(records), kinds(records)) for records in played] == [(6, [])] * 4
    assert fits == [1] * 4


@pytest.mark.parametrize("method", ["end(self, result)", "__init__(self)"])
@pytest.mark.slow
def test_ten_milliseconds_a_game_is_neither_a_hang_nor_a_timeout(method):
    bot = written(f"""
        class Learner(First):
            games = 0
            def {method}:
                compute(0.01)
                Learner.games += 1
        run(Learner)
        print("learnt from", Learner.games)
    """)
    played = match(bot, 45, terms(move=0.05, bank=0.1), shared=True)
    assert (played.kinds, played.log) == ([], "learnt from 90\n")
    assert played.lanes[0].exit.clean


def test_numerical_libraries_get_as_many_threads_as_in_the_sandbox(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "64")
    bot = written("""
        before = len(os.listdir("/proc/self/task"))
        import numpy
        print(len(os.listdir("/proc/self/task")) - before, os.environ["OMP_NUM_THREADS"])
        run(First)
    """)
    assert match(bot, 1, terms(ONE_MOVE), shared=True).log == "0 1\n"


@pytest.mark.slow
def test_a_slow_bot_finishes_deals_early_and_holds_up_no_other_table():
    async def play():
        slow = written("""
            class Slow(First):
                def act(self, turn):
                    time.sleep(0.3)
                    return turn.legal[0]
            run(Slow)
        """)
        patient, finished = terms(move=1), []
        async with Referee() as referee:
            a, b, z = (seated(referee, bot, patient, True) for bot in (RANDOM, RANDOM, slow))
            first_slow_deal = asyncio.Event()
            for lanes in a, b, z:
                await lanes[0].started()
            slow_table = asyncio.create_task(
                play_on({"a": a, "z": z}, 1000, on_deal=lambda *_: first_slow_deal.set())
            )
            await asyncio.sleep(0.01)
            await play_on({"a": a, "b": b}, 50, on_deal=lambda number, _: finished.append(number))
            assert not first_slow_deal.is_set()
            await asyncio.wait_for(first_slow_deal.wait(), 60)
            slow_table.cancel()
            z[0].hurried = True
        return finished

    assert sorted(asyncio.run(play())) == list(range(50))

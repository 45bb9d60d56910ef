"""Work is shared out so that no bot holds up the others, and few processes are needed."""

from collections import Counter
from itertools import combinations

import psutil
import pytest

from croupier import Rules
from croupier.clock import Clock
from croupier_server.program import Program, house_program
from croupier_server.terms import Terms
from croupier_tournaments.runner.backlog import Backlog
from croupier_tournaments.runner.credit import Credit
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.orders import Use
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.sums.spans import Demand
from helpers import wait_until

WAITER = """\
import os, sys, time
from pathlib import Path
from croupier_bot import Bot, run

class Waiter(Bot):
    def act(self, turn):
        while not Path("go").exists():
            time.sleep(0.05)
        return turn.legal[0]

Path(f"pid.{os.getpid()}").touch()
run(Waiter)
"""


def test_other_tables_finish_while_a_bot_waits_and_its_processes_end_when_it_is_dismissed(tmp_path):
    (tmp_path / "bot.py").write_text(WAITER)
    programs = {name: house_program(name, "random") for name in "bc"}
    programs["a"] = Program("a", "1", ("python", "bot.py"), tmp_path)
    terms = Terms(Rules(rounds=1), Clock(startup=120, move=3600))
    deals = Counter()
    with LocalPool(1) as pool:
        loop, dismissed = PlayLoop(pool, terms, bytes(32)), False
        loop.demand(programs, "main", (Demand(each, range(300)) for each in combinations("abc", 2)))
        for report in loop.play():
            deals.update(part.lineup[0][0] for part in report.parts for _ in part.numbers)
            pids = [int(file.suffix[1:]) for file in tmp_path.glob("pid.*")]
            if deals["b"] == 300 and len(pids) == 2 and not dismissed:
                assert (deals["a"], loop.wait().bot) == (0, "a")
                loop.dismiss(dismissed := ("a", "1"))
                (tmp_path / "go").touch()
        assert deals["b"] == 300 and deals["a"] in (1, 2)
        wait_until(lambda: not any(map(psutil.pid_exists, pids)))
        assert loop.wait() is None


@pytest.mark.slow
def test_as_many_bots_are_kept_as_their_measured_memory_allows(tmp_path):
    (tmp_path / "bot.py").write_text("import sys\nhoard = b'x' * int(sys.argv[1])\n" + WAITER)
    kept = []
    with LocalPool(1) as pool:
        pool.memory = 2000 << 20
        for size in 0, 200 << 20:
            loop = PlayLoop(pool, Terms(clock=Clock(startup=120)), bytes(32))
            loop.start([Program("a", "1", ("python", "bot.py", str(size)), tmp_path)])
            kept.append(loop.resident)
            loop.finish()
    assert kept[0] > 12
    assert kept[1] in (3, 4)


def dealt_in_turn(seconds, deals, resident, workers=1):
    """Each worker's deals, in order, if it finishes all that it has before it gets more.
    `seconds` is the time that each bot takes for a game."""
    credit, bots = Credit(seats=2), {f"{n:02}": each for n, each in enumerate(seconds)}
    for name, each in bots.items():
        credit.learn(Use((name, ""), each, 1, 0, False))
    backlog = Backlog(credit)
    tables = combinations(bots, 2)
    backlog.add((tuple((name, "") for name in table), range(deals)) for table in tables)
    while backlog.waiting:
        for worker in range(workers):
            yield worker, backlog.deal(str(worker), worker / workers, resident)
            del backlog.workloads[str(worker)]


@pytest.mark.parametrize("seconds", [0.01, 3])
def test_tables_advance_together_where_the_field_fits(seconds):
    reached = Counter()
    for _, dealt in dealt_in_turn([seconds] * 4, 500, resident=4):
        for table, [numbers] in dealt.items():
            assert numbers.start == reached[table]
            reached[table] = numbers.stop
        assert max(reached.values()) <= 20 + 1.6 * min(reached.values())
    assert list(reached.values()) == [500] * 6


def test_a_worker_has_few_deals_of_slow_bots_and_many_of_quick_ones_beside_them():
    _, dealt = next(dealt_in_turn([10, 0.001, 0.001], 5000, resident=3))
    deals = {table[0][0] + table[1][0]: sum(map(len, spans)) for table, spans in dealt.items()}
    assert deals.pop("0102") > 1000 and sum(deals.values()) == 1
    _, dealt = next(dealt_in_turn([10] * 60, 10, resident=60))
    assert len(dealt) == 4


def test_each_worker_has_a_stretch_of_a_field_that_does_not_fit_and_so_starts_few_bots():
    running, starts, deals = [[] for _ in range(4)], 0, 0
    for worker, dealt in dealt_in_turn([0.001] * 60, 10, resident=16, workers=4):
        bots = dict.fromkeys(bot for table in dealt for bot in table)
        assert len(bots) <= 16
        starts += len(bots.keys() - running[worker])
        running[worker] = [*(bot for bot in running[worker] if bot not in bots), *bots][-16:]
        deals += sum(len(span) for spans in dealt.values() for span in spans)
    assert deals == 17_700 and starts < 1.5 * 250, starts  # one worker alone needs 250

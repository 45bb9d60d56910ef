"""Work is shared out so that no bot holds up the others, and few processes are needed."""

from collections import Counter
from itertools import combinations

import psutil
import pytest

from croupier import Rules
from croupier.clock import Clock
from croupier_server.program import Program, house_program
from croupier_server.terms import Terms
from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.runner.backlog import Backlog
from croupier_tournaments.runner.dispatch import Dispatcher, Session
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.schedule.stage import StageTables
from croupier_tournaments.sums.spans import Demand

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
        session = Session(Dispatcher(pool, terms, bytes(32), judged=True), "main", programs)
        session.backlog.read_from(Demand(table, range(300)) for table in combinations("abc", 2))
        for report in session.reports():
            deals.update(part.lineup[0][0] for part in report.parts for _ in part.numbers)
            pids = [int(file.suffix[1:]) for file in tmp_path.glob("pid.*")]
            if deals["b"] == 300 and len(pids) == 2 and "a" in session.programs:
                assert (deals["a"], session.wait().bot) == (0, "a")
                session.dismiss("a")
                (tmp_path / "go").touch()
        assert deals == {"a": 1, "b": 300}
        assert not any(map(psutil.pid_exists, pids))
        assert session.wait() is None


@pytest.mark.slow
def test_as_many_bots_are_kept_as_their_measured_memory_allows(tmp_path):
    (tmp_path / "bot.py").write_text("import sys\nhoard = b'x' * int(sys.argv[1])\n" + WAITER)
    kept = []
    with LocalPool(1) as pool:
        pool.memory = 2000 << 20
        for size in 0, 200 << 20:
            dispatcher = Dispatcher(pool, Terms(clock=Clock(startup=120)), bytes(32))
            list(dispatcher.start([Program("a", "1", ("python", "bot.py", str(size)), tmp_path)]))
            kept.append(dispatcher.resident)
    assert kept[0] > 12
    assert kept[1] in (3, 4)


def tables_of(bots, deals, resident):
    names = [f"{number:02}" for number in range(bots)]
    return StageTables(Schedule(deals=deals), names, 2, b"", resident, [])


def test_tables_advance_together_where_the_field_fits():
    reached = Counter()
    for table, numbers in tables_of(4, 500, resident=4).demands({}):
        assert numbers.start == reached[table]
        reached[table] = numbers.stop
        assert numbers.stop <= 1 + 1.25 * (min(reached.values()) if len(reached) == 6 else 0)
    assert set(reached.values()) == {500}
    assert {each.numbers for each in tables_of(4, 500, resident=3).demands({})} == {range(500)}


def test_each_worker_has_a_stretch_of_a_big_field_and_so_needs_fewer_bots():
    backlog = Backlog(workers=4)
    backlog.read_from(tables_of(60, 10, resident=60).demands({}))
    bots = [set() for _ in range(4)]
    for turn in range(1770):
        waiting = next(backlog.for_worker(turn % 4))
        waiting.numbers = range(0)
        bots[turn % 4].update(waiting.table)
    assert not backlog.tables()
    assert sum(map(len, bots)) <= 180

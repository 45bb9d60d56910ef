"""What grows with a tournament, and what must not: memory, the store, standings and schedules.

    python benchmarks/scale.py [--against OTHER_CROUPIER] [--field BOTS]

With --against, that command plays the big field too, and this one may take 10% longer at
most. With --field, only a round-robin of that many bots is played.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import psutil

from common import (
    CROUPIER,
    croupier,
    judge,
    print_machine,
    print_table,
    running,
    scratch,
    standings,
    timed,
    write_tournament,
)
from croupier import Rules
from croupier.clock import Clock
from croupier_tournaments.schedule.balanced import balanced
from croupier_tournaments.store import Stage, Store
from filling import fill

SIXTY = {f"bot-{number:02}": ("random", "greedy")[number % 2] for number in range(60)}


def footprint(games: int) -> tuple[float, float, float]:
    """The peak resident MB of the runner and of its largest worker, and the bytes a game."""
    with scratch() as folder:
        file = write_tournament(folder, {"a": "random", "b": "random"}, deals=games // 2)
        peaks: Counter[int] = Counter()
        with running(folder, "run", file) as command:
            runner = psutil.Process(command.pid)
            while command.poll() is None:
                with suppress(psutil.Error):
                    for process in (runner, *runner.children()):
                        peaks[process.pid] = max(peaks[process.pid], process.memory_info().rss)
                time.sleep(0.02)
        if standings(folder)["games"] != games:
            sys.exit((folder / "stderr.txt").read_text())
        stored = sum(path.stat().st_size for path in folder.glob("croupier.db*"))
    return peaks.pop(runner.pid) / 1e6, max(peaks.values()) / 1e6, stored / games


class Field(NamedTuple):
    seconds: float
    cpu_seconds: float
    workers_cpu_seconds: float
    processes: int
    """Of bots, as seen by a look twice a second."""
    bytes_a_game: float


def big_field(command: str, bots: int) -> Field:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with scratch() as folder:
        file = write_tournament(folder, dict(list(SIXTY.items())[:bots]), deals=10)
        began, cpu, keepers, workers = time.perf_counter(), spent(), set(), {}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with psutil.Popen([command, "run", file], cwd=folder, **quiet) as runner:
            while True:
                with suppress(psutil.Error):
                    for worker in runner.children():
                        workers[worker.pid] = sum(worker.cpu_times()[:2])
                        keepers.update(keeper.pid for keeper in worker.children())
                with suppress(psutil.TimeoutExpired):
                    runner.wait(0.5)
                    break
        seconds, cpu = time.perf_counter() - began, spent() - cpu
        size, table = (folder / "croupier.db").stat().st_size, standings(folder)
        if table["games"] != bots * (bots - 1) * 10 or any(r["faults"] for r in table["standings"]):
            sys.exit(f"Games or faults are amiss:\n{croupier(folder, 'games', '--fault', 'any')}")
        return Field(seconds, cpu, sum(workers.values()), len(keepers), size / table["games"])


def compare_fields(bots: int, other: str | None) -> tuple[Field, dict[str, bool]]:
    fields = {command: big_field(command, bots) for command in filter(None, (CROUPIER, other))}
    print_table(
        f"A round-robin of {bots} bots, {bots * (bots - 1) * 10:,} games",
        ["Command", "Seconds", "CPU seconds", "The workers' own", "Bot processes", "Bytes a game"],
        [[command, *map(round, field)] for command, field in fields.items()],
    )
    ours = fields[CROUPIER]
    level = not other or ours.seconds <= 1.1 * fields[other].seconds
    return ours, {"the field under 3 minutes": ours.seconds < 180, "no slower": level}


def standings_of_a_million() -> float:
    with scratch() as folder:
        with Store.open(folder / "croupier.db", create=True) as store:
            tournament = store.create_tournament("million", Rules(), Clock())
            store.enter(tournament, SIXTY)
            store.save_stage(tournament, Stage("main", 0, "round-robin"))
            fill(store, tournament, "main")
        return median(timed(folder, "standings") for _ in range(3))


def planning() -> tuple[float, int]:
    """The seconds, and how far apart the bots' numbers of tables are. 60 each is the default."""
    began = time.perf_counter()
    tables = list(balanced([f"bot-{number}" for number in range(1000)], 5, 60, b"key"))
    seconds, counts = time.perf_counter() - began, Counter(n for table in tables for n in table)
    return seconds, max(counts.values()) - min(counts[f"bot-{n}"] for n in range(1000))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure what grows with a tournament.")
    parser.add_argument("--against", type=os.path.abspath, metavar="OTHER_CROUPIER")
    parser.add_argument("--field", type=int, choices=range(2, 61), metavar="BOTS")
    options = parser.parse_args()
    print_machine()
    field, targets = compare_fields(options.field or len(SIXTY), options.against)
    if options.field:
        judge(targets)
        return
    small, large = footprint(20_000), footprint(200_000)
    print_table(
        "Two `random` bots",
        ["Games", "Runner's peak (MB)", "A worker's peak (MB)", "Bytes stored a game"],
        [[games, *map(round, row)] for games, row in (("20,000", small), ("200,000", large))],
    )
    with scratch() as folder:
        help_seconds = median(timed(folder, "--help") for _ in range(11))
    million, (plan, spread) = standings_of_a_million(), planning()
    print_table(
        "Times",
        ["What", "Seconds"],
        [
            ["`croupier --help`", f"{help_seconds:.2f}"],
            ["`croupier standings` for a million games among 60 bots", f"{million:.2f}"],
            [f"Planning five seats for 1,000 bots (tables differ by {spread})", f"{plan:.1f}"],
        ],
    )
    judge(
        {
            "memory within 20%": all(b < 1.2 * a for a, b in zip(small[:2], large, strict=False)),
            "memory under 300 MB": max(large[:2]) < 300,
            "a stored game under 1 KB": max(large[2], field.bytes_a_game) < 1000,
            "--help under 0.3 s": help_seconds < 0.3,
            **targets,
            "standings under 5 s": million < 5,
            "planning under 10 s, and even": plan < 10 and spread <= 1,
        }
    )


if __name__ == "__main__":
    main()

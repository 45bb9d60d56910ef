"""Decisions a second: Croupier end to end, beside its floor, a peer and the bare rules.

    python benchmarks/throughput.py PEER_PYTHON [--repeats N]

`make bench` runs this, and arrays.py after it.
The cases take turns, so that a slow spell of the machine falls on all.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from common import judge, print_machine, print_table, scratch, standings, timed
from croupier import Rules, State
from croupier.wire import MAX_BATCH
from croupier_server.machine import cores

HERE = Path(__file__).parent
SECONDS = 5
ONE_AT_A_TIME = 'house = "random"'
BATCH_BOT = f"command = {json.dumps([sys.executable, str(HERE / 'bots' / 'random_batch.py')])}"


def end_to_end(bot: str, batch: int, games: int) -> float:
    """The whole command, for two copies of the bot: starting, playing, storing and standings."""
    entries = [f'[[bots]]\nname = "{name}"\n{bot}' for name in "ab"]
    with scratch() as folder:
        text = "\n".join([f"deals = {games // 2}", f"batch = {batch}", *entries])
        (folder / "bench.toml").write_text(text, encoding="utf-8")
        seconds, table = timed(folder, "run", "bench.toml"), standings(folder)
    if table["games"] != games or any(row["faults"] for row in table["standings"]):
        sys.exit(f"The run did not play {games:,} games without a fault: {table}")
    return float(table["decisions"] / seconds)


def floor(batch: int) -> float:
    """A server for each core, all at once. Starting is not counted."""
    command = [sys.executable, str(HERE / "echo.py"), str(batch), str(SECONDS)]
    with ExitStack() as stack:
        servers = [
            stack.enter_context(
                subprocess.Popen(command, 0, None, subprocess.PIPE, subprocess.PIPE)
            )
            for _ in range(cores())
        ]
        pipes = [(each.stdin, each.stdout) for each in servers if each.stdin and each.stdout]
        for _, said in pipes:
            said.readline()
        for told, _ in pipes:
            told.write(b"go\n")
        return sum(float(said.readline()) for _, said in pipes)


def peer(python: str) -> float:
    output = subprocess.check_output([python, str(HERE / "peer.py"), str(SECONDS)], text=True)
    return float(output.splitlines()[-1])


def forward_model() -> float:
    """Whole random playouts from a first turn, each with its own order of the unseen cards."""
    rng, start = Random(1), State(Rules())
    start.throw_random(rng)
    turn, moves, began = start.turn(), 0, time.perf_counter()
    while time.perf_counter() < began + SECONDS:
        state = State.from_turn(turn, rng)
        while True:
            state.apply(rng.choice(state.legal))
            moves += 1
            if state.over:
                break
            state.throw_random(rng)
    return moves / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure decisions a second.")
    parser.add_argument("peer_python", help="A Python that has kaggle-environments.")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    cases: dict[str, Callable[[], float]] = {
        "Croupier, batched": partial(end_to_end, ONE_AT_A_TIME, MAX_BATCH, 200_000),
        "Croupier, batch bots": partial(end_to_end, BATCH_BOT, MAX_BATCH, 200_000),
        "gRPC echo, batched": partial(floor, MAX_BATCH),
        "Croupier, `batch = 1`": partial(end_to_end, ONE_AT_A_TIME, 1, 10_000),
        "gRPC echo, one turn a message": partial(floor, 1),
        "kaggle-environments, connectx": partial(peer, options.peer_python),
        "The forward model, one core": forward_model,
    }
    print_machine()
    runs = [[measure() for measure in cases.values()] for _ in range(options.repeats)]
    rates = dict(zip(cases, zip(*runs, strict=True), strict=True))
    print_table(
        f"Decisions a second, in {options.repeats} runs",
        ["Case", "Median", "Lowest", "Highest"],
        [
            [case, *(f"{figure(each):,.0f}" for figure in (median, min, max))]
            for case, each in rates.items()
        ],
    )
    batched, many, batched_floor, single, single_floor, kaggle, model = map(median, rates.values())
    print(f"\nBatched, Croupier is at {batched / batched_floor:.0%} of its floor.")
    ratios = {
        "Two `random` bots, one `act` at a time, against the peer": (batched / kaggle, 150),
        "Two random batch bots, against the peer": (many / kaggle, 250),
        "`batch = 1`, against its floor": (single / single_floor, 0.8),
    }
    rows = [(case, f"{ratio:.2f}", target) for case, (ratio, target) in ratios.items()]
    print_table("Ratios of the medians", ["Case", "Times", "Target"], rows)
    arrays = subprocess.run([sys.executable, str(HERE / "arrays.py")], check=False)
    judge(
        {case: ratio >= target for case, (ratio, target) in ratios.items()}
        | {"the forward model at 250,000 moves a second": model >= 250_000}
        | {"the targets for arrays, above": arrays.returncode == 0}
    )


if __name__ == "__main__":
    main()

"""What arrays gain for search, training and a neural policy, as medians of 3 ratios."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import median

import numpy as np

from common import judge, print_machine, print_table, scratch, standings, timed
from croupier import Rules, State
from croupier_bot import training
from croupier_bot.arrays import playouts

BOTS = Path(__file__).with_name("bots")
RUNS = 3
GAMES_AT_ONCE = 1024


def playouts_on_state(games: int = 5_000) -> float:
    """Games a second, as are the next."""
    rng, start = Random(1), State(Rules())
    start.throw_random(rng)
    turn, began = start.turn(), time.process_time()
    for _ in range(games):
        state = State.from_turn(turn, rng)
        state.apply(rng.choice(state.legal))
        while not state.over:
            state.throw_random(rng)
            state.apply(rng.choice(state.legal))
        state.outcome()
    return games / (time.process_time() - began)


def playouts_on_arrays(calls: int = 10, each: int = 256) -> float:
    rng, start = Random(1), State(Rules())
    start.throw_random(rng)
    turn, began = start.turn(), time.process_time()
    for _ in range(calls):
        playouts(turn, each, rng)
    return calls * each * len(turn.legal) / (time.process_time() - began)


def pettingzoo_steps(games: int = 200) -> float:
    """Moves a second, as are the next. Both take the first action that the mask allows."""
    env, moves, began = training.env(Rules()), 0, time.process_time()
    for game in range(games):
        env.reset(seed=game)
        for _ in env.agent_iter():
            seen, _, over, _, _ = env.last()
            env.step(None if over else seen["action_mask"].argmax())
            moves += not over
    return moves / (time.process_time() - began)


def vector_steps(steps: int = 300) -> float:
    env, moves, began = training.vector_env(GAMES_AT_ONCE, Rules()), 0, time.process_time()
    seen, _ = env.reset(seed=1)
    over = np.zeros(GAMES_AT_ONCE, np.bool_)
    for _ in range(steps):
        moves += GAMES_AT_ONCE - int(over.sum())  # a game that is over only starts again
        seen, _, over, _, _ = env.step(seen["action_mask"].argmax(axis=1))
    return moves / (time.process_time() - began)


def network_games(method: str, deals: int) -> float:
    """Games a second in `croupier run` between two copies of the network, start-up included."""
    command = f'command = ["{sys.executable}", "{BOTS / "network.py"}", "{method}"]'
    entries = [f'[[bots]]\nname = "{name}"\n{command}' for name in "ab"]
    with scratch() as folder:
        text = "\n".join(['name = "network"', f"deals = {deals}", "seed = 1", *entries])
        (folder / "bench.toml").write_text(text, encoding="utf-8")
        seconds = timed(folder, "run", "bench.toml")
        rows = standings(folder)["standings"]
    if any(row["faults"] or row["games"] != 2 * deals for row in rows):
        sys.exit(f"the network did not play every game without a fault: {rows}")
    return 2 * deals / seconds


CASES: dict[str, tuple[Callable[[], float], Callable[[], float], int]] = {
    "Random playouts a second: `State`, arrays": (playouts_on_state, playouts_on_arrays, 5),
    "Moves a second: PettingZoo, vector environment": (pettingzoo_steps, vector_steps, 30),
    "A 3-layer policy's games a second: `act`, `act_many`": (
        lambda: network_games("act", 5_000),
        lambda: network_games("act_many", 30_000),
        5,
    ),
}


def main() -> None:
    print_machine()
    rows, targets = [], {}
    for name, (one_at_a_time, on_arrays, target) in CASES.items():
        runs = [(one_at_a_time(), on_arrays()) for _ in range(RUNS)]
        ratio = median(many / one for one, many in runs)
        rates = [f"{median(column):,.0f}" for column in zip(*runs, strict=True)]
        rows.append((name, *rates, f"{ratio:.1f}", target))
        targets[f"{name}, {target} times"] = ratio >= target
    print_table("Arrays", ("Case", "One at a time", "On arrays", "Times", "Target"), rows)
    judge(targets)


if __name__ == "__main__":
    main()

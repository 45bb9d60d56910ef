"""Steps a second of the vector environment against house bots, in one core's CPU time.

The agent plays as `blocker` does, and its own time is not counted. Exits with 1 if any figure
misses its target.
"""

import os
import time
from concurrent.futures import ProcessPoolExecutor

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from common import judge, print_machine, print_table
from croupier import Rules
from croupier.rules import CLASSIC, SINGLE_THROW, STANDARD
from croupier_bot import training
from croupier_bot.training.house import house_policy
from croupier_bot.training.opponents import Mix
from croupier_solver.evaluator.training import GENERATIONS

STEPS = 25  # in each game, so that the games are no longer all in their first round
GAMES_AT_ONCE = 256
# `expert` moves in one game at a time, so more games would only lengthen the run.
GAMES_AGAINST_EXPERT = {STANDARD: 64, SINGLE_THROW: 16, CLASSIC: 4}
COLUMNS: dict[str, tuple[Mix, int]] = {
    "`blocker`": ("blocker", 10_000),
    "A mix of the simple bots": (["random", "greedy", "blocker"], 10_000),
    "`expert`": ("expert", 1_000),
}
"""Each has its opponent and its target."""


def steps_a_second(rules: Rules, opponent: Mix) -> float:
    size = GAMES_AGAINST_EXPERT[rules.name] if opponent == "expert" else GAMES_AT_ONCE
    env = training.vector_env(size, rules, opponent=opponent, autoreset_mode="SameStep")
    agent, used = house_policy("blocker", rules, size), 0.0
    env.reset(seed=1)
    for _ in range(STEPS):
        actions = training.action_of(turns := env.turns(), np.asarray(agent(turns)))
        began = time.process_time()
        env.step(actions)
        used += time.process_time() - began
    return STEPS * size / used


def main() -> None:
    print_machine()
    # `expert` solves each layout of two-seat standard once, and keeps it in the user's cache. An
    # earlier run, in a process of its own, puts these games' layouts there.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(steps_a_second, Rules(), "expert").result()
    rows, targets = [], {}
    for rules in GENERATIONS:
        rows.append([rules.in_words.replace(", 4 rounds", "")])
        for heading, (opponent, target) in COLUMNS.items():
            rate = steps_a_second(rules, opponent)
            rows[-1].append(f"{rate:,.0f}")
            targets[f"{target:,} against {heading} in {rules.in_words}"] = rate >= target
    print_table("Steps a second", ["Game", *COLUMNS], rows)
    judge(targets)


if __name__ == "__main__":
    main()

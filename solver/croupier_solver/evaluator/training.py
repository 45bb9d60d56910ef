"""Trains the weights by self-play: `python -m croupier_solver.evaluator.training [FILE...]`.

Each weights file has its own seed and number of games, so any file can be retrained alone.
"""

import argparse
import zlib
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from croupier import Rules
from croupier.arrays.states import States
from croupier.arrays.turns import turns_of
from croupier.rules import CLASSIC, SINGLE_THROW, STANDARD
from croupier_solver.chance import reuse_memory
from croupier_solver.evaluator.learning import Soap, gradients, random_weights
from croupier_solver.evaluator.network import WEIGHTS, Weights, weights_file
from croupier_solver.evaluator.positions import Positions
from croupier_solver.evaluator.search import Evaluator
from croupier_solver.evaluator.self_play import Lessons, last_rounds, whole_games

GENERATIONS = {
    **{Rules(STANDARD, seats): each for seats, each in {2: 250, 3: 40, 4: 400, 5: 24}.items()},
    **{Rules(CLASSIC, seats): each for seats, each in {2: 160, 3: 40, 4: 400, 5: 24}.items()},
    **{Rules(SINGLE_THROW, seats): 60 for seats in range(2, 6)},
    **{Rules(STANDARD, seats, pass_leftovers=True): 40 for seats in range(2, 6)},
    **{Rules(CLASSIC, seats, neutral_dice=True): 10 for seats in range(2, 5)},
}
"""How many generations each set of rules is trained for. The most played rules get the most."""

_GAMES = 100  # in each generation
_LAST_ROUNDS = 3  # extra last rounds, played for each whole game
_GENERATIONS_KEPT = 8
_USES = 2  # how often a position is learnt from, on average
_BATCH = 384
_RATE = 0.004


def train(rules: Rules, generations: int, games: int = _GAMES) -> tuple[Weights, list[float]]:
    """The weights, and each generation's `Lessons.error`."""
    rng = np.random.default_rng(zlib.crc32(weights_file(rules).encode()))
    states, slot = States(rules, 1), np.arange(1)
    states.start_random(slot, rng)
    weights = random_weights(Positions.of(turns_of(states, slot)), rng)
    evaluator, steppers, errors = Evaluator(weights), list(map(Soap, weights)), []
    kept: deque[Lessons] = deque(maxlen=2 * _GENERATIONS_KEPT)
    for generation in range(generations):
        whole = whole_games(evaluator, rules, games, rng)
        last = last_rounds(evaluator, whole.after, _LAST_ROUNDS * games, rng)
        kept += whole, last
        errors.append(whole.error)
        after = Positions.joined([lessons.after for lessons in kept])
        targets = np.concatenate([lessons.targets for lessons in kept])
        rate = _RATE * min(1, 1.5 * (1 - generation / generations))
        steps = _USES * (len(whole.targets) + len(last.targets)) // _BATCH
        for rows in rng.integers(len(targets), size=(steps, _BATCH)):
            slopes = gradients(weights, after.take(rows), targets[rows])
            for stepper, slope in zip(steppers, slopes, strict=True):
                stepper.step(slope, rate)
    return weights, errors


def _make(folder: Path, rules: Rules) -> None:
    reuse_memory()
    began, file = process_time(), weights_file(rules)
    with threadpool_limits(1):
        weights, errors = train(rules, GENERATIONS[rules])
    weights.save(folder / file)
    seconds = process_time() - began
    print(f"{file}: squared error {fmean(errors[-3:]):.4f} a game, {seconds:.0f} s", flush=True)


def main() -> None:
    by_file = {weights_file(rules): rules for rules in GENERATIONS}
    parser = argparse.ArgumentParser(description="Train the evaluator's weights by self-play.")
    parser.add_argument("files", nargs="*", metavar="FILE", help="such as classic-2.npz; or all")
    parser.add_argument("--into", type=Path, default=WEIGHTS, help="by default, the shipped ones")
    options = parser.parse_args()
    if unknown := set(options.files) - by_file.keys():
        parser.error(f"no such file: {min(unknown)}. They are {', '.join(by_file)}")
    options.into.mkdir(parents=True, exist_ok=True)
    chosen = [by_file[file] for file in options.files or by_file]
    chosen.sort(key=GENERATIONS.__getitem__, reverse=True)  # longest first, to balance the cores
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(_make, options.into), chosen))


if __name__ == "__main__":
    main()

"""What the adaptive format saves in a simulated field of 60 bots, and whether it stays honest.

    python benchmarks/adaptive.py [--runs N]

Results are drawn from known ratings, and go through the real schedule and standings. Every row
has the same fields. Exits with 1 if a target is missed.
"""

import argparse
import os
from itertools import pairwise
from math import comb

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from common import judge, print_table
from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.schedule import adaptive, stage
from drawn_stage import Outcome, planned_once, simulate

BOTS, SAVING = 60, 5
GAMES = {2: 56_640, 4: 43_200}  # by seats: numbers that even play divides into whole tables
CHANCES = [0, 0.01, 0.1, 0.5, 0.9, 0.99, 1.01]  # the edges of the bins of `chance_first`


def even_play(seats: int, games: int) -> Schedule:
    """A round-robin at two seats. At four it would have too many tables, so 60 for each bot."""
    if seats == 2:
        return Schedule(deals=games // (2 * comb(BOTS, 2)))
    return Schedule(format="balanced", games_per_bot=games * seats // BOTS)


def means(outcomes: list[Outcome]) -> Outcome:
    return Outcome(*np.mean([outcome[:-1] for outcome in outcomes], axis=0), [])


def calibration(outcomes: list[Outcome]) -> bool:
    """Whether, in each bin, the number of bots that were best is within three standard errors."""
    chances, best = np.array([each for outcome in outcomes for each in outcome.chances]).T
    rows, holds = [], True
    for low, high in pairwise(CHANCES):
        said = chances[inside := (low <= chances) & (chances < high)]
        found, error = best[inside].sum(), np.sqrt((said * (1 - said)).sum())
        holds &= abs(found - said.sum()) <= 3 * error + 1
        rows.append(
            [f"{low:.0%} to {min(high, 1):.0%}", len(said), f"{said.sum():.1f}", int(found)]
        )
    print_table("Adaptive play", ["`chance_first`", "Bots", "Expected best", "Were best"], rows)
    return holds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    seeds, rows, targets, adapted = range(parser.parse_args().runs), [], {}, []
    adaptive.balanced = stage.balanced = planned_once
    for seats, games in GAMES.items():
        schedules = [Schedule(format="adaptive", games=games)]
        schedules += [even_play(seats, games), even_play(seats, SAVING * games)]
        outcomes = [[simulate(each, BOTS, seats, seed) for seed in seeds] for each in schedules]
        adapted += outcomes[0]
        ours, even, longer = figures = list(map(means, outcomes))
        for schedule, mean in zip(schedules, figures, strict=True):
            held = mean.ratings_held, mean.podium_ratings_held, mean.ranks_held
            cells = [f"{mean.games:,.0f}", f"{mean.podium:.1%}", f"{mean.rank_error:.2f}"]
            rows.append([seats, schedule.format, *cells, *map("{:.1%}".format, held)])
        targets |= {
            f"{seats} seats: the podium is right 90% of the time": ours.podium >= 0.9,
            f"{seats} seats: even play needs {SAVING} times the games": longer.podium <= 0.9,
            f"{seats} seats: the error in rank": ours.rank_error <= 1.6 * even.rank_error,
            f"{seats} seats: intervals hold": min(ours.ratings_held, ours.ranks_held) >= 0.94,
        }
    headings = ["Seats", "Format", "Games", "Podium right", "Error in rank", "Ratings held"]
    print_table(f"{len(seeds)} runs a row", [*headings, "On the podium", "Ranks held"], rows)
    judge(targets | {"`chance_first` is calibrated": calibration(adapted)})


if __name__ == "__main__":
    main()

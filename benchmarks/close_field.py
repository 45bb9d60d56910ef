"""The games and CPU time in which a field of real, close bots gets its podium right.

    python benchmarks/close_field.py [--deals N] [--runs N] [--pool FILE]

Six `expert`s, which slip more or less often, play a round-robin once. Its luck-adjusted standings
are the reference. Each schedule then draws its deals from those games, with replacement, since a
raw round-robin needs more games than could be played for each run. Exits with 1 if the target is
missed.
"""

import argparse
import os
import time
from itertools import combinations
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from common import judge, print_table
from croupier import Rules
from croupier_bot.house.expert import Expert
from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.results.ratings import ELO
from croupier_tournaments.sums.luck import ONE_WIN, adjusted_wins
from drawn_stage import DrawnStage, Source, podium_is_right
from luck_games import BOTS, play_deals, slipping

SLIPS = [0, 0.02, 0.04, 0.06, 0.08, 0.10]  # each bot's share of moves that are `blocker`'s
PAIRS = list(combinations(range(len(SLIPS)), 2))
RIGHT, SAVING = 0.9, 20


def play_pool(deals: int) -> dict[str, np.ndarray]:
    """Real and adjusted wins as `[pair, deal, position]`, and the CPU seconds of a game."""
    BOTS.update({str(share): slipping(Expert, share) for share in SLIPS})
    adjusted_wins(play_deals(Rules(), ["0", "0"], range(1)))  # so that loading is not timed
    real, adjusted, seconds = [], [], np.zeros(2)
    for at, pair in enumerate(PAIRS):
        began, numbers = time.process_time(), range(at * deals, (at + 1) * deals)
        played = play_deals(Rules(), [str(SLIPS[bot]) for bot in pair], numbers)
        between = time.process_time()
        adjusted.append(np.array(adjusted_wins(played)) / ONE_WIN)
        seconds += between - began, time.process_time() - between
        real.append(wins := np.zeros((deals, 2)))
        for deal, records in zip(wins, played, strict=True):
            for record in records:
                deal[[int(record.seats[s][0]) for s in record.winners]] += 1 / len(record.winners)
    a_game = seconds / (2 * deals * len(PAIRS))
    return {"real": np.array(real), "adjusted": np.array(adjusted), "seconds": a_game}


def resampled(pool: np.ndarray, rng: np.random.Generator) -> Source:
    pair_of = np.zeros((len(SLIPS), len(SLIPS)), int)
    pair_of[tuple(np.transpose(PAIRS))] = range(len(PAIRS))
    return lambda tables: pool[pair_of[*tables.T], rng.integers(pool.shape[1], size=len(tables))]


def games_needed(pool: np.ndarray, adaptive: bool, truth: np.ndarray, runs: int) -> float:
    """Doubles the budget until the podium is right often enough, and interpolates the last step.
    The result is in games played, which an adaptive stage may keep below its budget."""
    deals, before = 4, (0.0, 0.0)
    while deals < 100_000:
        budget = {"format": "adaptive", "games": 2 * deals * len(PAIRS)}
        schedule, outcomes = Schedule(**budget) if adaptive else Schedule(deals=deals), []
        for seed in range(runs):
            source = resampled(pool, np.random.default_rng(seed))
            rows = DrawnStage(len(SLIPS), 2, source).play(schedule, str(seed).encode())
            outcomes.append((podium_is_right(rows, truth), sum(row.games for row in rows) / 2))
        right, games = np.mean(outcomes, axis=0)
        if right >= RIGHT:
            return float(np.interp(RIGHT, [before[0], right], [before[1], games]))
        deals, before = 2 * deals, (right, games)
    return float("nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=50, help="for each pair of the pool")
    parser.add_argument("--runs", type=int, default=100, help="for each schedule and budget")
    parser.add_argument("--pool", type=Path, help="an .npz file that keeps the games' results")
    options = parser.parse_args()
    kept = options.pool and options.pool.exists()
    pool = dict(np.load(options.pool)) if kept else play_pool(options.deals)
    if options.pool and not kept:
        np.savez(options.pool, **pool)
    adjusted, (playing, adjusting) = pool["adjusted"], pool["seconds"]

    whole = DrawnStage(len(SLIPS), 2, lambda _: adjusted.reshape(-1, 2))
    reference = sorted(whole.play(Schedule(deals=adjusted.shape[1])), key=lambda row: row.name)
    truth = np.array([row.rating for row in reference])
    cells = [[f"{row.rating:.0f} ± {row.rating_high - row.rating:.0f}" for row in reference]]
    print_table(f"The reference: {adjusted.size:,} games", [f"{s:.0%}" for s in SLIPS], cells)
    print(f"\nCPU time a game: {playing * 1e3:.1f} ms to play, {adjusting * 1e3:.1f} ms for luck")

    # A pair's mean over so few deals is off by chance, which no number of draws would mend. So its
    # deals keep their scatter, and are shifted to the mean that the reference's ratings give.
    odds = np.exp(truth / ELO)[np.array(PAIRS)][:, None]
    expected = 2 * odds / odds.sum(2, keepdims=True)
    real, adjusted = (w - w.mean(1, keepdims=True) + expected for w in (pool["real"], adjusted))

    needed = {
        "Round-robin, raw": (games_needed(real, False, truth, options.runs), 0),
        "Round-robin, adjusted": (games_needed(adjusted, False, truth, options.runs), adjusting),
        "Adaptive, adjusted": (games_needed(adjusted, True, truth, options.runs), adjusting),
    }
    raw, rows = needed["Round-robin, raw"][0], []
    for name, (games, luck) in needed.items():
        cpu = games * (playing + luck)
        savings = f"{raw / games:.1f}", f"{raw * playing / cpu:.1f}"
        rows.append([name, f"{games:,.0f}", f"{cpu:,.0f} s", *savings])
    headings = ["Schedule", "Games", "CPU time", "Saving in games", "In CPU time"]
    print_table(f"For a podium that is right {RIGHT:.0%} of the time", headings, rows)
    judge({f"{SAVING} times fewer games": raw / needed["Adaptive, adjusted"][0] >= SAVING})


if __name__ == "__main__":
    main()

"""What taking out the luck gains, that it is fair, what it costs, and how strong `master` is.

    python benchmarks/luck.py [--only PART]... [--size SHARE]

Prints the figures of docs/house-bots.md. Exits with 1 if a target is missed.
`--size 0.1` plays a tenth of the games, so its figures may miss a target by chance.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from common import (
    croupier,
    judge,
    print_machine,
    print_table,
    scratch,
    standings,
    write_tournament,
)
from croupier import Rules
from croupier_solver.evaluator.luck import throws
from croupier_solver.evaluator.replay import Replay
from croupier_tournaments.compare.verdict import SequentialTest, expected_score
from croupier_tournaments.results.adjusted import Adjusted
from croupier_tournaments.sums.luck import ONE_WIN, Luck, adjusted_wins
from luck_games import play_deals

Targets = Iterator[tuple[str, bool]]
STANDARD, CLASSIC = Rules(), Rules("classic")
STANDARD_4, CLASSIC_4 = Rules(seats=4), Rules("classic", 4)
DEALS_A_JOB = 50


class Event(NamedTuple):
    rules: Rules
    bots: tuple[str, ...]
    """As in luck_games.py. Figures are the first one's, unless they say otherwise."""
    deals: int

    @property
    def strong(self) -> bool:
        return self.bots[:2] in (EXPERTS, MASTERS)

    def __str__(self) -> str:
        return f"`{self.rules.name}`: {self.rules.seats} seats, {' and '.join(self.bots[:2])}"


EXPERTS, MASTERS = ("expert", "slipping expert"), ("master", "slipping master")
CLOSE = [Event(rules, EXPERTS, 300) for rules in (STANDARD, CLASSIC)]
GAINS = {
    **dict.fromkeys(CLOSE, 6),
    Event(STANDARD_4, MASTERS * 2, 400): 4,
    Event(STANDARD_4, EXPERTS * 2, 600): 4,
    Event(CLASSIC_4, EXPERTS * 2, 200): 4,
    **{Event(rules, ("blocker", "greedy"), 1500): 2 for rules in (STANDARD, CLASSIC)},
}
FAIRNESS = [
    Event(STANDARD, ("random", "worst"), 10_000),
    Event(CLASSIC, ("greedy", "quitter"), 10_000),
]
DUELS = {STANDARD: 150, CLASSIC: 150, STANDARD_4: 50, CLASSIC_4: 200}


class Played(NamedTuple):
    real: np.ndarray
    """`[deal][bot]`: its share of the deal's games."""
    adjusted: np.ndarray
    tenths: np.ndarray
    """`[job][tenth]`: positions; and sums of their chances, wins, and wins less later luck."""
    seconds: np.ndarray
    """`[job]`: of CPU for the luck."""
    moves: np.ndarray


def play_job(event: Event, numbers: range) -> Played:
    deals, seats = play_deals(event.rules, event.bots, numbers), event.rules.seats
    records = [record for deal in deals for record in deal]
    adjusted_wins(deals[:1])  # loads the evaluator
    began = time.process_time()
    adjusted = np.array(adjusted_wins(deals)) / (ONE_WIN * seats)
    seconds = time.process_time() - began
    won = np.array([np.isin(range(seats), r.winners) / max(len(r.winners), 1) for r in records])
    by_bot = np.take_along_axis(won, np.argsort([record.seats for record in records]), axis=1)
    tenths = np.zeros((10, 4))
    if event.strong:
        replay = Replay.of(records)
        chances, luck = throws(replay)
        later = np.vstack([luck[::-1].cumsum(axis=0)[::-1], np.zeros(seats)])
        later = later[:-1] - later[np.searchsorted(replay.game, replay.game, "right")]
        columns = np.ones_like(chances), chances, won[replay.game], won[replay.game] - later
        np.add.at(tenths, (chances * 10).astype(int).clip(0, 9), np.stack(columns, axis=-1))
    real, moves = by_bot.reshape(-1, seats, seats).mean(1), sum(len(r.movers) for r in records)
    return Played(real, adjusted, tenths[None], np.array([seconds]), np.array([moves]))


class Games:
    """Plays an event when it is first asked for."""

    def __init__(self, size: float) -> None:
        self.size, self._played = size, dict[Event, Played]()

    def __getitem__(self, event: Event) -> Played:
        if event not in self._played:
            deals, step = range(self.scaled(event.deals)), 2 * DEALS_A_JOB // event.rules.seats
            jobs = [deals[first : first + step] for first in deals[::step]]
            with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
                parts = list(pool.map(partial(play_job, event), jobs))
            self._played[event] = Played(*map(np.concatenate, zip(*parts, strict=True)))
        return self._played[event]

    def scaled(self, count: int) -> int:
        return max(4, round(count * self.size))


def variance(games: Games) -> Targets:
    rows, rng = [], np.random.default_rng(1)
    for event, least in GAINS.items():
        real, adjusted, _, seconds, _ = games[event]
        draws = np.vstack([np.arange(len(real)), rng.integers(len(real), size=(500, len(real)))])
        gain, *others = real[draws].var(axis=1).sum(1) / adjusted[draws].var(axis=1).sum(1)
        low, high = np.quantile(others, [0.025, 0.975])
        cost, share = 1000 * seconds.sum() / real.size, adjusted[:, 0].mean()
        times = f"{gain:.1f} ({low:.1f} to {high:.1f})"
        rows.append([event, f"{len(real):,}", f"{share:.1%}", times, f"{cost:.1f} ms"])
        yield f"{event}: {least} times less variance", gain >= least
        yield f"{event}: under 10 ms a game", cost < 10
    headings = ["Table", "Deals", "First bot's share", "Times less (95% interval)", "CPU a game"]
    print_table("The variance of a deal's win share", headings, rows)


def calibration(games: Games) -> Targets:
    """Judged by the wins less their later luck, which have the same mean and far less noise."""
    rows = []
    for event in (event for event in GAINS if event.strong):
        positions, chances, *wins = games[event].tenths.sum(axis=0).T
        gaps = [100 * np.abs((each - chances) / positions.clip(1)).max() for each in wins]
        rows.append([event, f"{games[event].real.size:,}", *(f"{gap:.1f}" for gap in gaps)])
        yield f"{event}: chances within 3 points in each tenth", gaps[1] <= 3
    headings = ["Table", "Games", "From the wins", "From the wins less their later luck"]
    print_table("Predicted chances: the worst tenth's gap, in points", headings, rows)


def fairness(games: Games) -> Targets:
    rows = []
    for event in FAIRNESS:
        real, adjusted, *_ = games[event]
        luck = (real - adjusted)[:, 0]
        mean, error = luck.mean(), luck.std(ddof=1) / len(luck) ** 0.5
        rows.append([event, f"{real.size:,}", f"{mean:+.5f}", f"{error:.5f}"])
        yield f"{event}: mean luck within 3 standard errors of zero", abs(mean) <= 3 * error
    print_table("Mean luck, in wins a game", ["Table", "Games", "Mean", "Standard error"], rows)

    real, adjusted, *_ = games[FAIRNESS[-1]]
    wins, held = (adjusted * 2 * ONE_WIN).round().astype(int).tolist(), []
    for first in range(0, len(wins) - 19, 20):
        sums = Luck.of(wins[first : first + 20])
        _, low, high = Adjusted(2, np.array([[0, 1]]), [sums]).shares()[0]
        held.append(low <= real[:, 0].mean() <= high)
    print(f"\n{np.mean(held):.1%} of {len(held)} intervals from 20 deals held the real win share")
    yield "intervals hold the win share 94% of the time or more", np.mean(held) >= 0.94


def compare(games: Games) -> Targets:
    """Sequential tests on deals drawn from the close bots', either way round, and weighted so
    that the difference is `elo0` or `elo1`. A deal takes 2 ms a move and its measured luck."""
    rows, rng = [], np.random.default_rng(1)
    for event in CLOSE:
        real, adjusted, _, seconds, moves = games[event]
        playing, runs = 0.002 * moves.sum() / len(real), games.scaled(100)
        times = []
        for scores, cost in (real, playing), (adjusted, playing + seconds.sum() / len(real)):
            deals, wrong = [], 0
            for elo, right in [(0, "not stronger"), (20, "stronger")] * runs:
                test = sequential_test(scores[:, 0], expected_score(elo), rng)
                deals.append(len(test.scores))
                wrong += test.verdict != right
            times.append(np.mean(deals) * cost)
            kind, rate = "real" if scores is real else "adjusted", wrong / len(deals)
            rows.append([event, kind, f"{np.mean(deals):.0f}", f"{times[-1]:.0f} s", f"{rate:.1%}"])
        most = 0.05 + 2 * (0.05 * 0.95 / len(deals)) ** 0.5
        yield f"{event}: compare takes a third of the time", times[1] <= times[0] / 3
        yield f"{event}: compare keeps its error rates", rate <= most
    print_table("`compare`", ["Table", "Scores", "Mean deals", "CPU", "Wrong verdicts"], rows)


def sequential_test(scores: np.ndarray, mean: float, rng: np.random.Generator) -> SequentialTest:
    both, test = np.concatenate([scores, 1 - scores]), SequentialTest()
    tilt, weights = 0.0, np.ones_like(both)
    while abs(gap := mean - np.average(both, weights=weights)) > 1e-6:  # Newton's method
        tilt += np.clip(gap / np.cov(both, aweights=weights), -1, 1)
        weights = np.exp(tilt * (both - 0.5))
    while not test.settled:
        for score in rng.choice(both, 10, p=weights / weights.sum()):
            test.scores.append(score)
            if test.settled:
                break
    return test


def master(games: Games) -> Targets:
    rows = []
    for rules, deals in DUELS.items():
        bots = {"master": "master"} | {f"expert-{n}": "expert" for n in range(1, rules.seats)}
        with scratch() as folder:
            settings = {"rules": rules.name, "seats": rules.seats, "deals": games.scaled(deals)}
            croupier(folder, "run", write_tournament(folder, bots, **settings, seed=1, luck=True))
            row = next(row for row in standings(folder)["standings"] if row["name"] == "master")
        share, low, high = (row[f"adjusted_{key}"] for key in ("win_share", "low", "high"))
        rows.append(
            [
                *(f"`{rules.name}`", rules.seats, row["games"], f"{row['win_share']:.1%}"),
                f"{share:.1%} ({low:.1%} to {high:.1%})",
                *(row["faults"], f"{1000 * row['seconds'] / row['decisions']:.1f} ms"),
            ]
        )
        name, end = f"{rules.name} with {rules.seats} seats", high if rules == STANDARD else low
        yield (
            f"master holds its own in {name}",
            end > 1 / len(bots),
        )
        yield f"master has no faults in {name}", not row["faults"]
    headings = ["Rules", "Seats", "Games", "Won", "Adjusted (95% interval)", "Faults", "A move"]
    print_table("`master`, with `expert` in every other seat", headings, rows)


PARTS: dict[str, Callable[[Games], Targets]] = {
    part.__name__: part for part in (variance, calibration, compare, fairness, master)
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure luck-adjusted results, and master.")
    parser.add_argument("--only", action="append", choices=PARTS)
    parser.add_argument("--size", type=float, default=1, help="the share of the games to play")
    options = parser.parse_args()
    print_machine()
    games = Games(options.size)
    judge({target: met for name in options.only or PARTS for target, met in PARTS[name](games)})


if __name__ == "__main__":
    main()

"""How strong the house bots are, in real tournaments under the default clock.

    python benchmarks/strength.py [--only NAME]... [--workers N]

Prints the tables of docs/house-bots.md. Exits with 1 if a bot faults or `expert` misses a target.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from math import sqrt
from pathlib import Path
from typing import Any, NamedTuple

from common import croupier, print_machine, print_table, scratch, standings, write_tournament

RIVALS = ("rollout", "blocker", "greedy", "random")
BOTS = ("expert", *RIVALS)
LEAST_AGAINST_GREEDY = 0.75


class Event(NamedTuple):
    """A round-robin of all the house bots."""

    rules: str
    seats: int
    deals: int

    @property
    def name(self) -> str:
        return f"{self.rules}-{self.seats}"


DUEL = Event("standard", 2, 200)
EVENTS = (
    DUEL,
    Event("standard", 4, 25),
    Event("classic", 2, 50),
    Event("classic", 4, 25),
    Event("single-throw", 3, 50),
)


def play(folder: Path, event: Event, workers: int | None) -> list[dict[str, Any]]:
    file = write_tournament(folder, {bot: bot for bot in BOTS}, **event._asdict(), seed=2012)
    croupier(folder, "run", file, *(["--workers", str(workers)] if workers else []))
    return list(standings(folder)["standings"])


def wilson(share: float, samples: int) -> tuple[float, float]:
    """A 95% interval. It errs on the wide side for samples that lie between 0 and 1."""
    z = 1.96
    centre = share + z * z / (2 * samples)
    margin = z * sqrt(share * (1 - share) / samples + (z / (2 * samples)) ** 2)
    low, high = ((centre + sign * margin) / (1 + z * z / samples) for sign in (-1, 1))
    return low, high


def report_standings(event: Event, rows: list[dict[str, Any]]) -> Iterator[str]:
    """Prints the standings, and yields each target that was missed."""
    print_table(
        f"`{event.rules}`, {event.seats} seats, {rows[0]['games']:,} games a bot",
        ["Bot", "Wins", "Rating (95% interval)", "Mean money", "Faults", "CPU a move"],
        [
            [
                f"`{row['name']}`",
                f"{row['win_share']:.1%}",
                f"{row['rating']:.0f} ({row['rating_low']:.0f} to {row['rating_high']:.0f})",
                f"${row['mean_money']:,.0f}",
                row["faults"],
                f"{1000 * row['seconds'] / row['decisions']:.2f} ms",
            ]
            for row in rows
        ],
    )
    if [row["name"] for row in rows if row["rank"] == 1] != ["expert"]:
        yield f"expert is not first in {event.name}"
    yield from (f"{row['name']} faulted in {event.name}" for row in rows if row["faults"])


def report_duels(folder: Path) -> Iterator[str]:
    """Prints how `expert` did against each rival, and yields each target that was missed."""
    shares: dict[str, list[float]] = defaultdict(list)
    for game in map(json.loads, croupier(folder, "export").splitlines()):
        if "expert" in game["seats"]:
            seat, winners = game["seats"].index("expert"), game["winners"]
            shares[game["seats"][1 - seat]].append(1 / len(winners) if seat in winners else 0)
    rows = []
    for rival in RIVALS:
        share = sum(shares[rival]) / len(shares[rival])
        low, high = wilson(share, DUEL.deals)  # a deal's two games are one sample
        rows.append([f"`{rival}`", len(shares[rival]), f"{share:.1%}", f"{low:.1%} to {high:.1%}"])
        if low <= 0.5 or (rival == "greedy" and share < LEAST_AGAINST_GREEDY):
            yield f"expert wins only {share:.1%} against {rival}"
    print_table("`expert` against each", ["Rival", "Games", "Wins", "95% interval"], rows)


def report_losses(folder: Path) -> None:
    reviews = (json.loads(croupier(folder, "analyze", bot, "--format", "json")) for bot in BOTS)
    print_table(
        "`croupier analyze`",
        ["Bot", "Loss a decision (95% interval)", "Loss a game", "Best move"],
        [
            [
                f"`{r['bot']}`",
                f"${r['loss_per_decision']:,.0f} (${r['loss_low']:,.0f} to ${r['loss_high']:,.0f})",
                f"${r['loss_per_game']:,.0f}",
                f"{1 - r['mistakes'] / r['decisions']:.0%}",
            ]
            for r in reviews
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the house bots' strength.")
    parser.add_argument("--only", action="append", choices=[event.name for event in EVENTS])
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    print_machine()
    missed: list[str] = []
    for event in EVENTS:
        if options.only and event.name not in options.only:
            continue
        with scratch() as folder:
            missed += report_standings(event, play(folder, event, options.workers))
            if event is DUEL:
                missed += report_duels(folder)
                report_losses(folder)
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()

"""Rates results that a test has made up, with no store."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from croupier_tournaments.results.ratings import fit_deals, tabulate


class DealResults(NamedTuple):
    """A row for `tabulate`."""

    table: tuple[int, ...]
    winners: tuple[int, ...]
    deals: int


def fit(bots, results, centre=()):
    """The results may repeat, and may differ in their numbers of seats and games."""
    merged, by_shape = Counter(), defaultdict(list)
    for table, winners, deals in results:
        merged[table, winners] += deals
    for (table, winners), deals in merged.items():
        by_shape[len(table), len(winners)].append((*table, *winners, deals))
    groups = [tabulate(seats, np.array(rows)) for (seats, _), rows in sorted(by_shape.items())]
    return fit_deals(bots, [each for group in groups for each in group], centre)


def rate(bots, results, centre=()):
    return fit(bots, results, centre).intervals()

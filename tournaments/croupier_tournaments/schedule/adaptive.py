"""The adaptive format, which spends a budget where games decide something.

It draws one heat at a time. The first heats are for the whole field, evenly, until the field has
had its share of the budget. The rest are for the bots whose places are in doubt. Each heat follows
from the key and the results so far, and under a budget of games from nothing else.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from math import ceil

import numpy as np
from numpy.random import RandomState

from croupier.dice import keyed
from croupier_tournaments.config.tournament import MAX_DEALS
from croupier_tournaments.results.ranks import TOLERANCE, draw_ratings, place_misses
from croupier_tournaments.results.ratings import Fit
from croupier_tournaments.schedule.balanced import balanced
from croupier_tournaments.schedule.pairing import Floats, doubts, pair
from croupier_tournaments.schedule.stage import Heat, StageResults, StageTables
from croupier_tournaments.schedule.tables import Table, as_table
from croupier_tournaments.sums.spans import Demand, Spans

SETTLED = 0.99  # the chance that the places are right, at which play stops

_CHOICES = 16  # A heat for the places spends at most 1 / _CHOICES of the budget.
_GROWTH = 4  # The most by which a heat multiplies the last, while the pace or the field is unknown.
# The fewest deals that a table should have, since its bots may have to be started.
_TABLE_DEALS = 4
_TABLES_EACH = 20  # The most tables that a heat has for each bot.


def chance_right(fit: Fit, places: int) -> float:
    """The chance that each of the first places has a bot within TOLERANCE of its true holder."""
    misses = place_misses(draw_ratings(fit), np.argsort(-fit.ratings, kind="stable")[:places])
    return float((misses <= TOLERANCE).all(1).mean())


@dataclass
class AdaptiveTables(StageTables):
    """An adaptive stage's tables. Its heats also have "deals" (for each table), "even" (whether the
    heat is for the whole field) and "seconds" (the time from its draw to the next heat's)."""

    has_budget = True

    _over: bool = False
    _early_seconds: float = 0.0  # The seconds spent before the first heat was drawn.

    def top_up(self) -> None:
        """Does nothing, since a newcomer catches up in the next heat."""

    @property
    def goes_on(self) -> bool:
        return not self._over

    def spend(self, seconds: float) -> None:
        if self.heats:
            self.heats[-1] = self.heats[-1] | {"seconds": self.heats[-1]["seconds"] + seconds}
        else:
            self._early_seconds += seconds

    @property
    def seconds_left(self) -> float | None:
        if not self.schedule.hours:
            return None
        return max(0.0, self._budget - self._cost(self.heats) - self.schedule.spare_seconds)

    def outlook(self, done: int, drawn: int) -> int:
        if self._over:
            return drawn
        if (left := self.seconds_left) is None:
            return drawn + self.seats * self._deals_left()
        return max(drawn, round(done * (1 + left / max(self._cost(self.heats), 1))))

    def games(self, played: Mapping[Table, Spans]) -> tuple[int, int]:
        done, drawn = super().games(played)
        return done, done if self.seconds_left == 0 else drawn

    def demands(self, played: Mapping[Table, Spans]) -> Iterator[Demand]:
        return iter(()) if self.seconds_left == 0 else super().demands(played)

    def next_heat(self, results: StageResults) -> bool:
        playable = len(self.names) >= self.seats and self._deals_left() > 0
        self._over = not (playable and self._choose(results.fit(self.names)))
        return not self._over

    def problem(self, played: Mapping[Table, Spans]) -> str:
        names = set(self.names)
        idle = min(names.difference(chain(*filter(names.issuperset, played))), default="")
        budget = "hours" if self.schedule.hours else "games"
        return idle and f'its budget is spent, and "{idle}" has no game. Raise {budget} to go on.'

    def _choose(self, fit: Fit) -> bool:
        """Draws the next heat, unless all that was asked is settled."""
        bots, even = len(self.names), [heat for heat in self.heats if heat["even"]]
        places = self.schedule.places_among(bots)
        owed_to_field = self.schedule.share_for_field * self._budget - self._cost(even)
        if not self.heats:
            self._for_field(self._first_deals)
        elif (lacking := self._lacking(even)).any():
            deals = min(ceil(max(lacking.max(), lacking.sum() / self.seats)), self._deals_left())
            self._by_weight(fit, lacking + lacking.max() / bots, deals)
        elif chance_right(fit, bots if owed_to_field > 0 else places) >= SETTLED:
            return False
        elif owed_to_field > 0:
            self._for_field(min(self._bought(owed_to_field, True), _GROWTH * _deals(even)))
        else:
            # Seats that the contenders cannot fill go to the strongest of the others.
            fillers = 1e-3 / (fit.ratings[:, None] < fit.ratings + TOLERANCE).sum(1) ** 2
            deals = min(self._bought(self._budget / _CHOICES, False), self._deals_left())
            self._by_weight(fit, doubts(fit, places).sum(1) + fillers, deals)
        return True

    def _lacking(self, even: list[Heat]) -> Floats:
        """How many deals each bot lacks of an even share, or 0 if it has at least half of that
        share. A bot falls short if it came late, or if its opponents were put out."""
        if all(heat["entrants"] == self.names for heat in self.heats):
            return np.zeros(len(self.names))
        fair = sum(_deals([heat]) * self.seats / len(heat["entrants"]) for heat in even)
        had: Counter[str] = Counter()
        for table, deals in self._targets({}):
            had.update(dict.fromkeys(table, deals))
        return np.array([fair - had[name] if had[name] < fair / 2 else 0.0 for name in self.names])

    def _for_field(self, deals: int) -> None:
        """Gives every bot the same number of tables and deals, as nearly as the seats allow."""
        bots, seats, left = len(self.names), self.seats, self._deals_left()
        deals = min(deals, left)
        each = min(max(2, deals * seats // (bots * _TABLE_DEALS)), _TABLES_EACH)
        if bots - 1 <= each and seats == 2:
            each -= each % (bots - 1)  # so that every pair meets equally often
        tables = list(balanced(self.names, seats, each, self._heat_key))[:left]
        times = min(ceil(deals / len(tables)), left // len(tables))
        self._add_heat({table: n * times for table, n in Counter(tables).items()}, even=True)

    def _by_weight(self, fit: Fit, weights: Floats, deals: int) -> None:
        count = min(ceil(deals / _TABLE_DEALS), _TABLES_EACH * len(self.names) // self.seats)
        rng = RandomState(list(self._heat_key))  # its stream is the same in every NumPy
        groups = pair(fit, weights, self.seats, count, rng)
        seated = [as_table(group, self.names) for group in groups.elements()]
        self._add_heat(Counter(seated * (deals // count) + seated[: deals % count]), even=False)

    def _add_heat(self, deals: Mapping[Table, int], even: bool) -> None:
        self._add(deals, deals=list(deals.values()), even=even, seconds=self._early_seconds)
        self._early_seconds = 0.0

    def _targets(self, played: Mapping[Table, Spans]) -> Iterator[tuple[Table, int]]:
        names, targets = set(self.names), Counter[Table]()
        for heat in self.heats:
            for table, deals in zip(heat["tables"], heat["deals"], strict=True):
                if names.issuperset(table):
                    targets[tuple(table)] += deals
        return iter(targets.items())

    @property
    def _heat_key(self) -> bytes:
        return keyed(self.key, str(len(self.heats)))

    @property
    def _first_deals(self) -> int:
        return ceil(len(self.names) / self.seats) * _TABLE_DEALS**2

    @property
    def _budget(self) -> float:
        """The stage's budget, in games or in seconds, like `_cost`."""
        return self.schedule.games or 3600 * (self.schedule.hours or 0)

    def _cost(self, heats: list[Heat]) -> float:
        """The games or seconds that these heats cost. A drawn game counts even if a bot at its
        table is put out first, since timing decides how many such games are played, and timing must
        not change the next heat."""
        if self.schedule.games:
            return self.seats * _deals(heats)
        return float(sum(heat["seconds"] for heat in heats))

    def _deals_left(self) -> int:
        if self.schedule.games:
            return max(0, self.schedule.games // self.seats - _deals(self.heats))
        return MAX_DEALS if self.seconds_left else 0

    def _bought(self, cost: float, even: bool) -> int:
        """The deals that a part of the budget buys. The contenders may be much slower than the
        field, so a heat's pace is taken from the last heat of its own kind."""
        if self.schedule.games:
            return ceil(cost / self.seats)
        if not (last := [heat for heat in self.heats if heat["even"] == even][-1:]):
            return self._first_deals
        return ceil(_deals(last) * min(_GROWTH, cost / max(self._cost(last), 1e-3)))


def _deals(heats: list[Heat]) -> int:
    return sum(sum(heat["deals"]) for heat in heats)

"""A sequential test of whether one bot is stronger than another. docs/ratings.md has the method."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from math import log, log10
from typing import NamedTuple

from croupier.errors import SettingError

MAX_ELO = 1000

_STEPS = 200  # of an adjusted score: the test takes time for each different one
_HALF_CHI_SQUARE = 3.841459 / 2  # the log-likelihood's fall at the ends of a 95% interval


class Decision(StrEnum):
    STRONGER = "stronger"
    """The difference is above `elo0`."""
    NOT_STRONGER = "not stronger"
    """The difference is below `elo1`."""


class Difference(NamedTuple):
    """An Elo difference with its 95% interval."""

    elo: float
    low: float
    high: float


class Sprt:
    """Tests "the difference is `elo0`" against "it is `elo1`", one deal at a time.

    `alpha` is the chance of STRONGER at `elo0`, and `beta` that of NOT_STRONGER at `elo1`. Add
    deals in an order that does not depend on their results, such as by number.
    """

    def __init__(
        self, elo0: float = 0, elo1: float = 20, alpha: float = 0.05, beta: float = 0.05
    ) -> None:
        for key, elo in ("elo0", elo0), ("elo1", elo1):
            if not abs(elo) <= MAX_ELO:
                raise SettingError(key, f"must be -{MAX_ELO} to {MAX_ELO}, not {elo}")
        if elo1 <= elo0:
            raise SettingError("elo1", f"must be above elo0 ({elo0}), not {elo1}")
        for key, chance in ("alpha", alpha), ("beta", beta):
            if not 0 < chance < 0.5:
                raise SettingError(key, f"must be above 0 and below 0.5, not {chance}")
        self.elo0, self.elo1, self.alpha, self.beta = elo0, elo1, alpha, beta
        self.bounds = log(beta / (1 - alpha)), log((1 - beta) / alpha)
        self.deals = 0
        self.llr = 0.0
        """The log-likelihood ratio of `elo1` to `elo0`."""
        self.decision: Decision | None = None
        """Set when `llr` first leaves `bounds`. Later deals do not change it."""
        self._scores: Counter[float] = Counter()

    def add(self, score: float) -> None:
        """Count a deal: 1 if the new bot won it outright, 0.5 for no difference, 0 if it lost."""
        if not 0 <= score <= 1:
            raise ValueError(f"a score is 0 to 1, not {score}")
        self._count(score)

    def add_adjusted(self, score: float) -> None:
        """As `add`, with the luck taken out. That can leave 0 to 1, and cutting would bias it."""
        self._count(round(score * _STEPS) / _STEPS)

    def _count(self, score: float) -> None:
        self._scores[score] += 1
        self.deals += 1
        null, alternative = expected_score(self.elo0), expected_score(self.elo1)
        self.llr = _evidence(self._scores, null) - _evidence(self._scores, alternative)
        if self.decision is None and not self.bounds[0] < self.llr < self.bounds[1]:
            self.decision = Decision.STRONGER if self.llr > 0 else Decision.NOT_STRONGER

    @property
    def difference(self) -> Difference:
        """One won and one lost deal are added, so that it is finite and never has zero width."""
        scores = self._scores + Counter([0.0, 1.0])
        mean = sum(score * deals for score, deals in scores.items()) / scores.total()
        least = 1 / scores.total()  # only adjusted scores can reach these limits
        mean, limits = min(max(mean, least), 1 - least), (least / 20, 1 - least / 20)
        low, high = (_interval_end(scores, mean, limit) for limit in limits)
        return Difference(_elo(mean), _elo(low), _elo(high))


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def _elo(score: float) -> float:
    return 400 * log10(score / (1 - score))


def _evidence(scores: Mapping[float, int], mean: float) -> float:
    """How far the scores' log-likelihood falls if their distribution must have this mean.

    Any distribution on [0, 1] is allowed, so a result that has not come up yet still counts as
    possible. By duality the fall is the largest log-wealth from staking, on every deal, one fixed
    share on a win and the rest on a loss, at odds that are fair under `mean`. Adjusted scores
    that have gone past 0 or 1 widen the range.
    """
    worst, best = min(0, *scores), max(1, *scores)
    payouts = [
        ((s - worst) / (mean - worst), (best - s) / (best - mean), deals)
        for s, deals in scores.items()
    ]
    low, share, high = 0.0, mean, 1.0
    while high - low > 1e-12:  # Newton's method, kept inside a shrinking bracket
        slope = curvature = 0.0
        for win, loss, deals in payouts:
            gain = (win - loss) / (share * win + (1 - share) * loss)
            slope += deals * gain
            curvature += deals * gain * gain
        if slope * slope <= 1e-10 * curvature:
            break
        low, high = (share, high) if slope > 0 else (low, share)
        share += slope / curvature
        if not low < share < high:
            share = (low + high) / 2
    return sum([deals * log(share * win + (1 - share) * loss) for win, loss, deals in payouts])


def _interval_end(scores: Mapping[float, int], inside: float, outside: float) -> float:
    for _ in range(45):
        middle = (inside + outside) / 2
        if _evidence(scores, middle) < _HALF_CHI_SQUARE:
            inside = middle
        else:
            outside = middle
    return inside

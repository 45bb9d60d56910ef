"""Whether one bot is stronger than another, from the scores of their deals.

The verdict is read from the interval of the difference, so the two cannot disagree.
docs/ratings.md gives the method.
"""

from abc import ABC, abstractmethod
from array import array
from math import ceil, copysign, floor, log, log10
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier.errors import SettingError
from croupier_tournaments.results.intervals import CONFIDENCE, Evidence, Interval, share_interval

MAX_ELO = 1000
"""The largest absolute value of `elo0` or `elo1`."""
UNBOUNDED_ELO = 2000.0
"""Stands for no limit at the end of an interval, since JSON has no infinity."""
FEWEST_DEALS = 50
"""Play lasts this many deals even if the verdict is clear, so that the Elo estimate is of use."""

# At `elo0` and `elo1`, this much of the interval's risk goes to the end that gives the verdict.
# An even split would be as valid, but would take more deals.
_LEAN = 0.9

Verdict = Literal["stronger", "not stronger", "undecided", "no verdict"]


class Difference(NamedTuple):
    """An Elo difference with its interval."""

    elo: float
    low: float
    high: float


UNKNOWN = Difference(0.0, -UNBOUNDED_ELO, UNBOUNDED_ELO)


class Test(ABC):
    """Collects the scores of a comparison.

    "stronger" means that the difference is above `elo0`, and is wrong with a chance below `alpha`.
    "not stronger" means that it is below `elo1`, and is wrong with a chance below `beta`.
    """

    elo0, elo1, alpha, beta, confidence = 0.0, 20.0, 0.05, 0.05, CONFIDENCE

    def __init__(self) -> None:
        self.scores = array("d")
        """A score for each deal: 1 if the new bot won it outright, 0.5 for no difference and 0 if
        the new bot lost. The order of the deals must not depend on their results."""

    @property
    def settled(self) -> bool:
        """Whether play can stop early."""
        return False

    @property
    def verdict(self) -> Verdict:
        _, low, high = self.difference
        if low > self.elo0:
            return "stronger"
        return "not stronger" if high < self.elo1 else "undecided"

    @property
    def difference(self) -> Difference:
        """The estimate adds one won and one lost deal, so that it is finite after a clean sweep."""
        if not self.scores:
            return UNKNOWN
        # Round the interval inwards, so that an end just past `elo0` or `elo1` stays past it.
        low, high = map(_elo, self._interval())
        low, high = ceil(100 * low) / 100, floor(100 * high) / 100
        deals = len(self.scores)
        mean = (min(max(sum(self.scores), 0), deals) + 1) / (deals + 2)
        return Difference(min(max(round(_elo(mean), 2), low), high), low, high)

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("elo0", "elo1", "alpha", "beta", "confidence")}

    @abstractmethod
    def _interval(self) -> Interval:
        """The interval of the mean score."""


class FixedTest(Test):
    """A test with a number of deals that is set beforehand, which allows a narrower interval."""

    def _interval(self) -> Interval:
        scores = np.array(self.scores)
        return share_interval(len(scores), float(scores.mean()), float(scores.var()))


class SequentialTest(Test):
    """A test whose interval is valid whenever play stops, so play can stop at the first verdict."""

    def __init__(
        self, elo0: float = 0, elo1: float = 20, alpha: float = 0.05, beta: float = 0.05
    ) -> None:
        super().__init__()
        for key, elo in ("elo0", elo0), ("elo1", elo1):
            if not abs(elo) <= MAX_ELO:
                raise SettingError(key, f"must be -{MAX_ELO} to {MAX_ELO}, not {elo}")
        if elo1 <= elo0:
            raise SettingError("elo1", f"must be above elo0 ({elo0}), not {elo1}")
        for key, chance in ("alpha", alpha), ("beta", beta):
            if not 0 < chance < 0.5:
                raise SettingError(key, f"must be above 0 and below 0.5, not {chance}")
        self.elo0, self.elo1, self.alpha, self.beta = elo0, elo1, alpha, beta
        self.confidence = 1 - max(alpha, beta)
        self._rivals = Interval(expected_score(elo0), expected_score(elo1))

    @property
    def settled(self) -> bool:
        deals = len(self.scores)
        # Checking reads every score, so a long test checks only when it has grown by 0.5%.
        if deals < FEWEST_DEALS or deals % (1 + deals // 200):
            return False
        return bool(self.progress()[:, -1].max() > 1)

    @property
    def bounds(self) -> tuple[float, float]:
        """The evidence needed for "not stronger", as a negative number, and for "stronger"."""
        return log(_LEAN * self.beta), -log(_LEAN * self.alpha)

    @property
    def llr(self) -> float:
        """The evidence for the verdict that is nearer, on the scale of `bounds`."""
        if not self.scores:
            return 0.0
        no, yes = self.progress()[:, -1].clip(0).tolist()
        return float(yes * self.bounds[1] if yes >= min(no, 1) else no * self.bounds[0])

    def progress(self) -> NDArray[np.float64]:
        """`[verdict, deal]`: the evidence for each verdict so far, as a share of its bound."""
        evidence, (no, yes) = Evidence(self.scores, self._rivals), self.bounds
        low, high = self._rivals
        return np.array([evidence.below(high) / -no, evidence.above(low) / yes])

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"llr": self.llr, "bounds": list(self.bounds)}

    def _interval(self) -> Interval:
        """At any true mean, the chance that the interval misses is at most 1 - `confidence`."""
        rivals, rest = self._rivals, (1 - _LEAN) * min(self.alpha, self.beta)
        return Evidence(self.scores, rivals).interval(
            too_high=lambda mean: float(np.interp(mean, rivals, (_LEAN * self.alpha, rest))),
            too_low=lambda mean: float(np.interp(mean, rivals, (rest, _LEAN * self.beta))),
        )


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def _elo(score: float) -> float:
    if not 0 < score < 1:
        return copysign(UNBOUNDED_ELO, score - 0.5)
    return min(max(400 * log10(score / (1 - score)), -UNBOUNDED_ELO), UNBOUNDED_ELO)

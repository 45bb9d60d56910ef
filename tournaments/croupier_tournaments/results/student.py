"""Student's t distribution, for intervals from few deals."""

from functools import lru_cache
from math import cos, pi, sin, sqrt, tan

import numpy as np

CONFIDENCE = 0.95


@lru_cache(maxsize=1024)
def standard_errors(freedom: int) -> float:
    """How many a 95% interval has to each side, with that many degrees of freedom."""
    odd = freedom % 2
    steps = np.arange(2 + odd, freedom - 1, 2)
    ratios = (steps - 1) / steps

    def within(angle: float) -> float:
        """The chance that |t| < sqrt(freedom) tan(angle), which is a finite series."""
        series = (freedom > 1) + float(np.cumprod(ratios * cos(angle) ** 2).sum())
        return (angle + sin(angle) * cos(angle) * series) * 2 / pi if odd else sin(angle) * series

    low, high = 0.0, pi / 2
    while low < (angle := (low + high) / 2) < high:
        low, high = (angle, high) if within(angle) < CONFIDENCE else (low, angle)
    return sqrt(freedom) * tan(angle)

"""A cache for hot paths."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V]):
    """Makes each value when it is first looked up. A hit costs less than a `functools.cache` call.

    It forgets nothing, so use it only where the keys are few.
    """

    def __init__(self, make: Callable[[K], V]) -> None:
        self._make = make

    def __missing__(self, key: K) -> V:
        value = self[key] = self._make(key)
        return value

"""Arrays with a row for each game."""

from copy import copy
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating[Any]]


class BySlot:
    """A base for classes whose array attributes are all contiguous, with a row for each slot."""

    def grow(self, size: int) -> None:
        """Add slots, filled with zeros, until there are `size`."""
        for name, old in self._arrays():
            new = np.zeros((size, *old.shape[1:]), old.dtype)
            new[: len(old)] = old
            setattr(self, name, new)

    def take(self, slots: Ints) -> Self:
        """An independent copy that has only `slots`, renumbered from 0. Slots may repeat."""
        other = copy(self)
        for name, array in self._arrays():
            setattr(other, name, array.take(slots, axis=0))
        return other

    def _arrays(self) -> list[tuple[str, NDArray[Any]]]:
        return [(name, each) for name, each in vars(self).items() if isinstance(each, np.ndarray)]


class Vacancies:
    """Hands out the free slots of a BySlot that starts empty, and grows it when they run out."""

    def __init__(self, owner: BySlot) -> None:
        self._owner = owner
        self._size = 0
        self._free: list[int] = []

    def fill(self, count: int) -> Ints:
        if (lacking := count - len(self._free)) > 0:
            size = self._size + max(lacking, self._size // 2)
            self._owner.grow(size)
            self._free += range(size - 1, self._size - 1, -1)
            self._size = size
        kept = len(self._free) - count
        slots = np.array(self._free[kept:][::-1], np.int64)
        del self._free[kept:]
        return slots

    def vacate(self, slots: list[int]) -> None:
        self._free += slots

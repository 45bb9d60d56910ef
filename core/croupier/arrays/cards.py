"""Piles of cards for many games, and which colours win a casino's cards."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from croupier.arrays.slots import Bools, BySlot, Ints
from croupier.rules import CASINOS, CLASSIC_MINIMUM, Rules


def most_prizes(rules: Rules) -> int:
    """The most cards that can lie on one casino."""
    return CLASSIC_MINIMUM // rules.deck[0] if rules.classic else 1


class Kinds:
    """Numbers the different amounts from 1, lowest first. Kind 0 is no card, and worth 0."""

    def __init__(self, cards: Iterable[int]) -> None:
        self.amounts: Ints = np.array(sorted({0, *cards}), np.int64)

    def of(self, amounts: Sequence[int] | Ints) -> Ints:
        return self.amounts.searchsorted(amounts)

    def copies(self, kinds: Ints) -> Ints:
        """How many of each kind a row has, as `[row, kind - 1]`."""
        rows, width = len(kinds), len(self.amounts)
        cells = kinds + np.arange(0, rows * width, width)[:, None]
        return np.bincount(cells.ravel("K"), minlength=rows * width).reshape(rows, width)[:, 1:]


@lru_cache(maxsize=16)
def kinds_of(rules: Rules) -> Kinds:
    return Kinds(rules.deck)


class Piles(BySlot):
    """The draw piles. A row holds the deck from the top down, then returned cards, then zeros."""

    def __init__(self, rules: Rules, size: int, kinds: Kinds) -> None:
        self.kinds = kinds
        self._deck, self._depth = len(rules.deck), most_prizes(rules)
        room = CASINOS * self._depth * (rules.rounds * rules.classic + 1)
        self.unseen = np.zeros((size, len(kinds.amounts) - 1), np.int16)
        """How many cards of each amount have not been dealt, as `[slot, kind - 1]`."""
        self._cards = np.zeros((size, self._deck + room), np.int16)
        self._top = np.zeros(size, np.int64)
        self._bottom = np.zeros(size, np.int64)

    def stack(self, slots: Ints, unseen: Ints, returned: Sequence[int] = ()) -> None:
        """Sets up piles from a row of `unseen` kinds each, with the same `returned` amounts."""
        top, bottom = self._deck - unseen.shape[1], self._deck + len(returned)
        rows = np.zeros((len(slots), self._cards.shape[1]), np.int16)
        rows[:, top : self._deck] = unseen
        rows[:, self._deck : bottom] = self.kinds.of(returned)
        self._cards[slots], self._top[slots], self._bottom[slots] = rows, top, bottom
        self.unseen[slots] = self.kinds.copies(unseen)

    def returned(self, slots: Ints) -> Ints:
        """The kinds of the cards under each pile, in order, padded with 0."""
        first = np.maximum(self._top[slots], self._deck)
        places = first[:, None] + np.arange((self._bottom[slots] - first).max(initial=0))
        kinds: Ints = self._cards[slots[:, None], np.minimum(places, self._cards.shape[1] - 1)]
        return kinds

    def deal_cards(self, slots: Ints, prizes: Ints) -> None:
        """Deals to each empty casino while cards last, updating `prizes[casino, game]` in place."""
        top, empty = self._top[slots], prizes == 0
        wanted = empty.cumsum(axis=0)
        kinds = self._cards.take(wanted + (slots * self._cards.shape[1] + top - 1)) * empty
        prizes += self.kinds.amounts.take(kinds)
        self._top[slots] = np.minimum(top + wanted[-1], self._deck)
        self._mark_seen(slots, kinds.T)

    def deal_notes(self, slots: Ints) -> Ints:
        """Deals each casino up to CLASSIC_MINIMUM. Returns amounts as `[game, casino, rank]`."""
        start, top = slots * self._cards.shape[1], self._top[slots]
        place, ranks = start + top, np.arange(self._depth)[:, None]
        prizes = np.empty((len(slots), CASINOS, self._depth), np.int64)
        for casino in range(CASINOS):
            notes = self.kinds.amounts.take(self._cards.take(place + ranks))
            notes *= notes.cumsum(axis=0) - notes < CLASSIC_MINIMUM
            prizes[:, casino] = notes.T
            place += (notes > 0).sum(axis=0)
        self._top[slots] = place - start
        fresh = np.minimum(place - start, self._deck) - top
        steps = np.arange(fresh.max(initial=0))[:, None]
        self._mark_seen(slots, (self._cards.take(start + top + steps) * (steps < fresh)).T)
        prizes.sort()
        return prizes[..., ::-1]

    def put_under(self, slots: Ints, amounts: Ints) -> None:
        """Puts cards under the piles. `amounts` has a row for each slot, in which 0 is no card."""
        rows, columns = amounts.nonzero()
        counts = np.bincount(rows, minlength=len(slots))
        self._bottom[slots] = bottom = self._bottom[slots] + counts
        places = np.arange(len(rows)) + (bottom - counts.cumsum())[rows]
        self._cards[slots[rows], places] = self.kinds.of(amounts[rows, columns])

    def _mark_seen(self, slots: Ints, kinds: Ints) -> None:
        self.unseen[slots] = self.unseen.take(slots, axis=0) - self.kinds.copies(kinds)


def sole_leaders(dice: Ints) -> Bools:
    """Which colours have more dice than any other. The first axis runs over the colours."""
    leads: Bools = dice == dice.max(axis=0)
    leads &= leads.sum(axis=0, dtype=np.int8) == 1
    return leads


def classic_claims(dice: Ints) -> tuple[Bools, Ints]:
    """Which colours have a claim, and how many claims beat each. The first axis is the colour."""
    claims = ((dice[:, None] == dice).sum(axis=0, dtype=np.int8) == 1) & (dice > 0)
    return claims, ((dice * claims)[:, None] > dice).sum(axis=0, dtype=np.int8)

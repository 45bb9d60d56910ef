"""The array form of `Deal`: the same throws and deck orders, for many deals at once."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from croupier.arrays.rolls import FACE_BITS
from croupier.arrays.slots import BySlot, Ints, Vacancies
from croupier.dice import SPARE, UNBIASED, Deal, faces_of, padded_hmac, throw_text
from croupier.rules import DICE, Rules

_WEIGHTS = 1 << FACE_BITS * np.arange(2 * DICE)


class KeyedDice(BySlot):
    """Has a row for each deal in play, so that a throw is hashed once for all its rotations.

    A throw's *place* is its index in the flattened `_dice`. A seat's throws in a round have
    consecutive places.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._hand = DICE + rules.neutral_per_seat  # also a seat's most throws in a round
        throwers = [*range(rules.seats), *[SPARE] * bool(rules.neutral_spare)]
        self._round_length = len(throwers) * self._hand
        self._texts = [
            throw_text(*throw)
            for throw in product(range(1, rules.rounds + 1), throwers, range(self._hand))
        ]
        self._vacancies = Vacancies(self)
        self._rows: dict[Deal, int] = {}
        self._users = np.zeros(0, np.int64)
        self._dice = np.zeros((0, len(self._texts)), np.int64)  # 0 until a throw is derived
        self._pads = np.zeros((0, 2), "V64")
        self.deals = np.zeros(0, object)
        self.orders = np.zeros((0, len(rules.deck)), np.int16)
        self.seeds = np.zeros((0, rules.seats), np.int64)

    def hold(self, deals: Sequence[Deal]) -> Ints:
        """Returns each deal's row, which stays reserved until every hold on it is released."""
        if new := [deal for deal in dict.fromkeys(deals) if deal not in self._rows]:
            rows, cards = self._vacancies.fill(len(new)), len(self._rules.deck)
            self._rows.update(zip(new, rows.tolist(), strict=True))
            self.deals[rows], self._pads[rows] = new, [deal.pads for deal in new]
            self._dice[rows] = 0
            lots = np.frombuffer(b"".join([deal.lots(cards) for deal in new]), ">u8")
            self.orders[rows] = lots.reshape(-1, cards).argsort(kind="stable")
            self.seeds[rows] = [list(map(deal.seed, range(self._rules.seats))) for deal in new]
        rows = np.array([self._rows[deal] for deal in deals], np.int64)
        np.add.at(self._users, rows, 1)
        return rows

    def release(self, rows: Ints) -> None:
        np.subtract.at(self._users, rows, 1)
        unused = list(set(rows[self._users[rows] == 0].tolist()))
        for deal in self.deals[unused]:
            del self._rows[deal]
        self.deals[unused] = None
        self._vacancies.vacate(unused)

    def first_places(self, rows: Ints, rounds: Ints) -> Ints:
        """The places of each seat's first throw in those rounds, and then of any spare dice."""
        first = rows * len(self._texts) + (rounds - 1) * self._round_length
        return first[:, None] + np.arange(0, self._round_length, self._hand)

    def at(self, places: Ints) -> Ints:
        """The packed dice of the throws at `places`. A throw is derived when first needed."""
        dice = self._dice.take(places)
        if len(unknown := places[dice == 0]):
            marks = np.arange(len(unknown))
            self._dice.put(unknown, marks)  # Deduplicates: a repeated place keeps one mark.
            self._derive(unknown[self._dice.take(unknown) == marks])
            dice = self._dice.take(places)
        return dice

    def _derive(self, places: Ints) -> None:
        rows, throws = np.divmod(places, len(self._texts))
        texts = map(self._texts.__getitem__, throws.tolist())
        digests = b"".join(map(padded_hmac, *self._pads[rows].T.tolist(), texts))
        biased = np.flatnonzero(np.frombuffer(digests, np.uint8) >= UNBIASED)
        starts = np.arange(0, len(digests), len(digests) // len(places))
        starts -= biased.searchsorted(starts)
        faces = np.frombuffer(faces_of(digests), np.int8)[starts[:, None] + np.arange(self._hand)]
        self._dice.put(places, faces @ _WEIGHTS[: self._hand])

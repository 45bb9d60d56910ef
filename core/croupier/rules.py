"""The three rule sets and their options."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from croupier.errors import SettingError
from croupier.text import not_one_of

STANDARD, SINGLE_THROW, CLASSIC = RULE_SETS = ("standard", "single-throw", "classic")
CASINOS = 6
DICE = 8
MIN_SEATS, MAX_SEATS = 2, 5
MAX_ROUNDS = 20
MAX_CARDS = 500
MAX_AMOUNT = 10**12  # a game's total then stays exact in a JSON number


def _cards(copies_by_thousands: Mapping[int, int]) -> tuple[int, ...]:
    return tuple(k * 1000 for k, copies in copies_by_thousands.items() for _ in range(copies))


_STANDARD_DECK = _cards({10: 2, 20: 2, 30: 2, 40: 2, 50: 4, 60: 4, 70: 2, 80: 2, 90: 2, 100: 2})
_CLASSIC_DECK = _cards({10: 6, 20: 8, 30: 8, 40: 6, 50: 6, 60: 5, 70: 5, 80: 5, 90: 5})


@dataclass(frozen=True)
class Rules:
    """A rule set with its options. `deck` is kept sorted, and defaults to the rule set's own."""

    name: str = STANDARD
    seats: int = 2
    rounds: int = 4
    deck: tuple[int, ...] = ()
    pass_leftovers: bool = False
    neutral_dice: bool = False

    def __post_init__(self) -> None:
        if self.name not in RULE_SETS:
            raise SettingError("rules", not_one_of(self.name, RULE_SETS))
        object.__setattr__(self, "deck", tuple(sorted(self.deck)) or self._usual_deck)
        if not MIN_SEATS <= self.seats <= MAX_SEATS:
            raise SettingError("seats", f"must be {MIN_SEATS} to {MAX_SEATS}, not {self.seats}")
        if not 1 <= self.rounds <= MAX_ROUNDS:
            raise SettingError("rounds", f"must be 1 to {MAX_ROUNDS}, not {self.rounds}")
        if not CASINOS <= len(self.deck) <= MAX_CARDS:
            raise SettingError(
                "deck", f"must have {CASINOS} to {MAX_CARDS} cards, not {len(self.deck)}"
            )
        if self.deck[0] < 1 or self.deck[-1] > MAX_AMOUNT:
            raise SettingError("deck", f"every amount must be 1 to {MAX_AMOUNT:,}")
        if self.classic and self.custom_deck:
            raise SettingError("deck", f'is allowed only in "{STANDARD}" and "{SINGLE_THROW}"')
        if self.pass_leftovers and self.name != STANDARD:
            raise SettingError("pass_leftovers", f'is allowed only in "{STANDARD}"')
        if self.neutral_dice and (not self.classic or self.seats == MAX_SEATS):
            raise SettingError("neutral_dice", f'is allowed only in "{CLASSIC}" with 2 to 4 seats')

    @property
    def _usual_deck(self) -> tuple[int, ...]:
        return _CLASSIC_DECK if self.classic else _STANDARD_DECK

    @property
    def custom_deck(self) -> bool:
        return self.deck != self._usual_deck

    @cached_property
    def classic(self) -> bool:
        return self.name == CLASSIC

    @cached_property
    def shared_pool(self) -> bool:
        """Whether a seat gets only the dice that the one before it left."""
        return self.pass_leftovers or self.name == SINGLE_THROW

    @cached_property
    def colours(self) -> int:
        """How many colours of dice there are: one a seat, and the neutral one last."""
        return self.seats + self.neutral_dice

    @cached_property
    def neutral_per_seat(self) -> int:
        return DICE // self.seats if self.neutral_dice else 0

    @cached_property
    def first_hands(self) -> tuple[bytes, ...]:
        """By the seat that starts a round: the dice that each seat then holds."""
        hand, seats = DICE + self.neutral_per_seat, range(self.seats)
        return tuple(
            bytes(hand if seat == starter or not self.shared_pool else 0 for seat in seats)
            for starter in seats
        )

    @cached_property
    def neutral_spare(self) -> int:
        """Neutral dice that no seat holds: they are thrown and placed as a round starts."""
        return DICE % self.seats if self.neutral_dice else 0

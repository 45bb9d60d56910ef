"""The three rule sets and their options."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any

from croupier.errors import SettingError
from croupier.text import not_one_of

STANDARD, SINGLE_THROW, CLASSIC = RULE_SETS = ("standard", "single-throw", "classic")
CASINOS = 6
DICE = 8
CLASSIC_MINIMUM = 50_000  # "classic" deals to a casino until it holds this much
MIN_SEATS, MAX_SEATS = 2, 5
ROUNDS, MAX_ROUNDS = 4, 20
MAX_CARDS = 500
MAX_AMOUNT = 10**12  # a game's total then stays exact in a JSON number


def _cards(copies_by_thousands: Mapping[int, int]) -> tuple[int, ...]:
    return tuple(k * 1000 for k, copies in copies_by_thousands.items() for _ in range(copies))


_STANDARD_DECK = _cards({10: 2, 20: 2, 30: 2, 40: 2, 50: 4, 60: 4, 70: 2, 80: 2, 90: 2, 100: 2})
_CLASSIC_DECK = _cards({10: 6, 20: 8, 30: 8, 40: 6, 50: 6, 60: 5, 70: 5, 80: 5, 90: 5})


class _Derived:
    """Values derived from the rules' options. Every move reads them, so they are in fast slots."""

    __slots__ = (
        *("classic", "colours", "first_hands"),
        *("neutral_per_seat", "neutral_spare", "shared_pool"),
    )

    classic: bool
    shared_pool: bool
    """Whether a seat gets only the dice that the previous seat did not place."""
    colours: int
    """How many colours of dice there are: one a seat, and the neutral one last."""
    neutral_per_seat: int
    neutral_spare: int
    """Neutral dice that no seat holds: they are thrown and placed as a round starts."""
    first_hands: tuple[tuple[int, ...], ...]
    """`[starter][seat]`: the dice that each seat holds at the start of a round."""


@dataclass(frozen=True, slots=True)
class Rules(_Derived):
    """A rule set with its options. `deck` is kept sorted, and defaults to the rule set's own."""

    name: str = STANDARD
    seats: int = MIN_SEATS
    rounds: int = ROUNDS
    deck: tuple[int, ...] = ()
    pass_leftovers: bool = False
    neutral_dice: bool = False

    def __post_init__(self) -> None:
        if self.name not in RULE_SETS:
            raise SettingError("rules", not_one_of(self.name, RULE_SETS))
        self._set(classic=self.name == CLASSIC)
        self._set(deck=tuple(sorted(self.deck)) or self._usual_deck)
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
        self._derive()

    def _derive(self) -> None:
        shared, seats = self.pass_leftovers or self.name == SINGLE_THROW, range(self.seats)
        neutral, spare = divmod(DICE, self.seats) if self.neutral_dice else (0, 0)
        self._set(
            shared_pool=shared,
            colours=self.seats + self.neutral_dice,
            neutral_per_seat=neutral,
            neutral_spare=spare,
            first_hands=tuple(
                tuple(DICE + neutral if seat == starter or not shared else 0 for seat in seats)
                for starter in seats
            ),
        )

    def _set(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules, astuple(self)

    @property
    def _usual_deck(self) -> tuple[int, ...]:
        return _CLASSIC_DECK if self.classic else _STANDARD_DECK

    @property
    def custom_deck(self) -> bool:
        return self.deck != self._usual_deck

    @property
    def in_words(self) -> str:
        """The rules as a phrase, such as "classic, 3 seats, 4 rounds, neutral dice"."""
        options = ["custom deck"] * self.custom_deck
        options += ["leftover dice passed on"] * self.pass_leftovers
        options += ["neutral dice"] * self.neutral_dice
        rounds = f"{self.rounds} round{'s' * (self.rounds != 1)}"
        return ", ".join([self.name, f"{self.seats} seats", rounds, *options])

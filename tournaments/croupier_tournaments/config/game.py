"""The keys that name a game: in the [game] table of bot.toml, and at the top of other files."""

import json
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import model_validator

from croupier.clock import Clock
from croupier.errors import SettingError
from croupier.rules import MIN_SEATS, ROUNDS, STANDARD, Rules
from croupier_server.terms import Terms
from croupier_tournaments.config.validation import Keyword, Settings


class ClockSection(Settings):
    startup: float = Clock.startup
    move: float = Clock.move
    bank: float = Clock.bank


class GameSection(Settings):
    """The rules and the clock. It has no limits, because a stranger's bot must not widen its
    own sandbox."""

    rules: Annotated[str, Keyword] = STANDARD
    seats: int = MIN_SEATS
    rounds: int = ROUNDS
    deck: list[int] | None = None
    pass_leftovers: bool = False
    neutral_dice: bool = False
    clock: ClockSection = ClockSection()

    def terms(self) -> Terms:
        if self.deck == []:
            raise SettingError("deck", "must have 6 or more cards, or be left out")
        options = self.model_dump(include={"seats", "rounds", "pass_leftovers", "neutral_dice"})
        rules = replace(Rules(self.rules), deck=tuple(self.deck or ()), **options)
        return Terms(rules, Clock(**dict(self.clock)))

    @model_validator(mode="after")
    def _terms_are_allowed(self) -> Self:
        self.terms()
        return self


def game_table(rules: Rules, clock: Clock) -> str:
    """The text of the [game] table that ends a kit's bot.toml."""
    keys: dict[str, Any] = {"rules": rules.name, "seats": rules.seats, "rounds": rules.rounds}
    options = {
        "deck": rules.custom_deck and rules.deck,
        "pass_leftovers": rules.pass_leftovers,
        "neutral_dice": rules.neutral_dice,
    }
    keys |= {key: value for key, value in options.items() if value}
    lines = [
        "",
        "# The game that check, compare, tune, league and play use for this bot.",
        "[game]",
        *(f"{key} = {json.dumps(value)}" for key, value in keys.items()),
        f"clock = {{ startup = {clock.startup}, move = {clock.move}, bank = {clock.bank} }}",
    ]
    return "\n".join(lines) + "\n"

"""The tournament file: what it may say. docs/tournament-file.md describes each key."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from croupier.errors import InputError, SettingError
from croupier.text import keyword
from croupier_server.terms import Limits, Terms
from croupier_tournaments.config.bot import BotSection, Sandbox
from croupier_tournaments.config.game import GameSection
from croupier_tournaments.config.validation import Keyword, Name, Settings

HOUSE_TOURNAMENT = Path(__file__).with_name("house.toml")
FIRST_STAGE = "main"
MAX_BOTS = 2000
MAX_DEALS = 10_000_000
MAX_HOURS = 24 * 30
PODIUM = 3
_BALANCED_TABLES = 60  # Roughly how many tables each bot gets when `deals` is not given.

Format = Literal["round-robin", "balanced", "gauntlet", "swiss", "adaptive"]
_FORMAT_KEYS = {
    "games_per_bot": "balanced",
    "challengers": "gauntlet",
    "swiss_rounds": "swiss",
    **dict.fromkeys(["games", "hours", "places", "field_share"], "adaptive"),
}


def _places(value: object) -> object:
    if isinstance(value, str) and keyword(value) == "all":
        return "all"
    if value is None or (type(value) is int and 1 <= value <= MAX_BOTS):
        return value
    raise InputError(f'must be a whole number from 1 to {MAX_BOTS:,}, or "all", not {value!r:.100}')


class LimitsSection(Settings):
    memory_mb: int = Limits.memory_mb
    processes: int = Limits.processes
    cpus: float = Limits.cpus
    restarts: int = Limits.restarts
    grace: float = Limits.grace


class GameSettings(GameSection):
    """The keys that say how a game is played."""

    batch: int = Terms.batch
    limits: LimitsSection = LimitsSection()

    def terms(self) -> Terms:
        return replace(super().terms(), batch=self.batch, limits=Limits(**dict(self.limits)))


class Schedule(Settings):
    """The keys that say who meets whom in a stage, and how often."""

    format: Annotated[Format, Keyword] = "round-robin"
    deals: Annotated[int, Field(ge=1, le=MAX_DEALS)] | None = None
    games_per_bot: Annotated[int, Field(ge=1, le=MAX_DEALS)] | None = None
    challengers: Annotated[list[Name], Field(min_length=1)] | None = None
    swiss_rounds: Annotated[int, Field(ge=1, le=100)] | None = None
    games: Annotated[int, Field(ge=1, le=MAX_DEALS)] | None = None
    hours: Annotated[float, Field(ge=0.001, le=MAX_HOURS)] | None = None
    places: Annotated[int | Literal["all"] | None, BeforeValidator(_places)] = None
    field_share: Annotated[float, Field(ge=0, le=1)] | None = None

    def places_among(self, bots: int) -> int:
        return bots if self.places == "all" else min(bots, self.places or PODIUM)

    @property
    def share_for_field(self) -> float:
        return 0.5 if self.field_share is None else self.field_share

    @property
    def spare_seconds(self) -> float:
        """Play stops this long before `hours` runs out, to leave time to stop the bots.

        It is also the most time that can pass unsaved, so each interruption is charged this much.
        """
        return 2 + 3600 * (self.hours or 0) / 1000

    def deals_a_table(self, seats: int) -> int:
        if self.games_per_bot and not self.deals:
            return max(1, self.games_per_bot // (seats * _BALANCED_TABLES))
        return self.deals or 100

    @model_validator(mode="after")
    def _keys_suit_the_format(self) -> Self:
        for key, format in _FORMAT_KEYS.items():
            if getattr(self, key) is not None and self.format != format:
                raise SettingError(key, f'is allowed only with format = "{format}"')
            if not getattr(self, key) and self.format == format in ("balanced", "gauntlet"):
                raise SettingError(key, f'is missing: format = "{format}" needs it')
        if self.format == "adaptive":
            if self.deals:
                raise SettingError(
                    "deals", 'are chosen by format = "adaptive": give games or hours'
                )
            if not (self.games or self.hours):
                raise SettingError("games", 'is missing: format = "adaptive" needs games or hours')
            if self.games and self.hours:
                raise SettingError("hours", "cannot be given with games: a stage has one budget")
        return self


class Scoring(Settings):
    """The keys that say whether the dice's luck is taken out of the results."""

    luck: bool | None = None
    """Whether to compute luck-adjusted wins. None keeps the tournament's stored setting."""
    rank_by: Annotated[Literal["real", "adjusted"], Keyword] | None = None
    """None means "adjusted" if luck is on, but a tournament that has games keeps its setting."""

    @model_validator(mode="after")
    def _ranks_have_their_luck(self) -> Self:
        if self.rank_by == "adjusted" and self.luck is False:
            raise SettingError("rank_by", 'cannot be "adjusted" with luck = false')
        return self


class LaterStage(Schedule):
    name: Name = "final"
    top: Annotated[int, Field(ge=2, le=MAX_BOTS)]


class TournamentFile(Scoring, Schedule, GameSettings):
    name: Name | None = None
    seed: Annotated[int, Field(ge=-(1 << 63), lt=1 << 63)] | None = None
    sandbox: Sandbox | None = None
    all_registered: bool = False
    stages: list[LaterStage] = Field(default=[], max_length=20)
    bots: list[BotSection] = Field(default=[], max_length=MAX_BOTS)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        stages = [FIRST_STAGE, *(stage.name for stage in self.stages)]
        for key, names in (("bots", [bot.name for bot in self.bots]), ("stages", stages)):
            counts = Counter(name.casefold() for name in names)
            if twice := next((name for name in names if counts[name.casefold()] > 1), None):
                problem = f'two are named "{twice}", letter case aside: give each its own name'
                raise SettingError(key, problem)
        if len(self.bots) < self.seats and not self.all_registered:
            problem = f"{self.seats} seats need {self.seats} [[bots]] or more, not {len(self.bots)}"
            raise SettingError("bots", problem)
        for number, stage in enumerate(self.stages, 1):
            if stage.top < self.seats:
                raise SettingError(f"stages[{number}].top", f"must be seats ({self.seats}) or more")
            if stage.format == "gauntlet":
                raise SettingError(f"stages[{number}].format", "only the first can be a gauntlet")
        for number, bot in enumerate(self.bots, 1):
            if bot.command and (bot.sandbox or self.sandbox) == "docker":
                raise SettingError(
                    f"bots[{number}].command",
                    "a command runs on this machine, not in Docker. Enter the bot by path, "
                    'or give this entry sandbox = "none" if you trust it.',
                )
        return self

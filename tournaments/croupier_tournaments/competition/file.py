"""The competition file: what it may say. docs/hosting.md describes each key."""

from datetime import UTC, datetime, tzinfo
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from croupier.clock import Clock
from croupier.errors import InputError, SettingError
from croupier.rules import MAX_SEATS
from croupier.text import MAX_NAME, keyword, not_one_of
from croupier_server.program import HOUSE_BOTS
from croupier_tournaments.competition.provider_section import ProviderSection
from croupier_tournaments.competition.times import moment, placed, zone_named, zone_spelling
from croupier_tournaments.config.bot import BotSection
from croupier_tournaments.config.game import ClockSection
from croupier_tournaments.config.tournament import (
    MAX_BOTS,
    MAX_DEALS,
    GameSettings,
    Schedule,
    Scoring,
)
from croupier_tournaments.config.validation import Keyword, Name, Settings
from croupier_tournaments.schedule.stage import check_size
from croupier_tournaments.submissions.unpack.members import MAX_ARCHIVE

_MAX_NAME = MAX_NAME - len(" ladder")
BASELINE_MARK = "(baseline)"
FINAL_HOURS = 8.0
_MAX_BASELINES, _MAX_MILESTONES, _MAX_BOUT_DEALS = 20, 20, 10_000

_Moment = Annotated[datetime, BeforeValidator(moment)]


def _house_bot(name: str) -> str:
    if name not in HOUSE_BOTS:
        raise InputError(not_one_of(name, HOUSE_BOTS))
    return name


_HouseBot = Annotated[str, Keyword, AfterValidator(_house_bot)]


class UploadsSection(Settings):
    size_mb: Annotated[int, Field(ge=1, le=MAX_ARCHIVE >> 20)] = 16
    per_hour: Annotated[int, Field(ge=1, le=1000)] = 10
    build_seconds: Annotated[float, Field(ge=1, le=86_400)] = 300.0

    @property
    def size(self) -> int:
        return self.size_mb << 20


class LadderSection(Settings):
    house_bots: list[_HouseBot] = Field(default=["random", "greedy"])
    games_per_bot: Annotated[int, Field(ge=1, le=MAX_DEALS)] = 20_000
    anchor: Name | None = None
    """The house bot or baseline from which the graphs measure ratings."""


class TrialsSection(Settings):
    per_day: Annotated[int, Field(ge=0, le=1000)] = 10
    deals: Annotated[int, Field(ge=1, le=_MAX_BOUT_DEALS)] = 200


class ByHandSection(Settings):
    games_at_once: Annotated[int, Field(ge=0, le=200)] = 12
    per_address: Annotated[int, Field(ge=1, le=200)] = 3


class ChallengesSection(Settings):
    per_day: Annotated[int, Field(ge=0, le=1000)] = 10
    deals: Annotated[int, Field(ge=1, le=_MAX_BOUT_DEALS)] = 100
    share: Annotated[float, Field(ge=0.01, le=1)] = 0.1


class RemoteClockSection(ClockSection):
    startup: float = 60.0
    move: float = 1.0
    bank: float = 10.0


class RemoteSection(Settings):
    allowed: bool = False
    final: bool = False
    wait_seconds: Annotated[float, Field(ge=0, le=3600)] = 300.0
    clock: RemoteClockSection = RemoteClockSection()

    @property
    def own_clock(self) -> Clock:
        return Clock(**dict(self.clock))

    @model_validator(mode="after")
    def _clock_is_allowed(self) -> Self:
        Clock(**dict(self.clock))
        return self


class Baseline(BotSection):
    ladder: bool = True
    final: bool = False
    champion: Annotated[int, Field(ge=1)] | None = None
    """The number of the season whose winning bot this is."""

    @property
    def public_name(self) -> str:
        return f"{self.name} {BASELINE_MARK}"

    @property
    def follows(self) -> str | None:
        """The registered bot whose latest version this baseline plays. No team may use the name."""
        if isinstance(self.registered, str):
            return self.registered[:-1] if self.registered.endswith("@") else None
        return self.name if self.registered else None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if not self.champion:
            return super()._has_one_source()  # type: ignore[operator, no-any-return]
        if others := self.model_fields_set - {"name", "champion", "ladder", "final"}:
            raise SettingError(min(others), "cannot be given with champion")
        return self

    @model_validator(mode="after")
    def _can_be_hosted(self) -> Self:
        if self.remote:
            raise SettingError("remote", "a baseline is started by the host, so it cannot dial in")
        if self.command and self.sandbox == "docker":
            raise SettingError("command", "runs on this machine, not in Docker: give a path")
        if len(self.public_name) > MAX_NAME:
            most = MAX_NAME - len(BASELINE_MARK) - 1
            raise SettingError("name", f"has at most {most} characters")
        return self


class Milestone(Settings):
    name: Name
    date: _Moment
    baselines: Annotated[list[Name], Field(min_length=1)]
    pass_mark: Annotated[float, Field(gt=0, lt=1)]
    """The share of wins that is needed against each baseline."""
    deals: Annotated[int, Field(ge=1, le=_MAX_BOUT_DEALS)] = 500


class FinalSection(Schedule):
    @model_validator(mode="before")
    @classmethod
    def _adaptive_unless_sized(cls, keys: object) -> object:
        """`deals` alone asks for a round-robin, as in a tournament file."""
        if not isinstance(keys, dict):
            return keys
        format = keys.get("format", "round-robin" if "deals" in keys else "adaptive")
        adaptive = isinstance(format, str) and keyword(format) == "adaptive"
        budget = {"hours": FINAL_HOURS} if adaptive and "games" not in keys else {}
        return budget | keys | {"format": format}


class CompetitionFile(Scoring, GameSettings):
    name: Name
    about: Annotated[str, Field(max_length=10_000)] = ""
    deadline: _Moment | None = None
    time_zone: Annotated[str, AfterValidator(zone_spelling)] | None = None
    invite_code: Annotated[str, Field(min_length=8, max_length=100)] | None = None
    provider: ProviderSection | None = None
    max_teams: Annotated[int, Field(ge=2, le=MAX_BOTS - MAX_SEATS)] = 100
    hold_final: bool = False
    hold_results: bool = False
    reviews: bool = False
    uploads: UploadsSection = UploadsSection()
    trials: TrialsSection = TrialsSection()
    challenges: ChallengesSection = ChallengesSection()
    remote: RemoteSection = RemoteSection()
    by_hand: ByHandSection = ByHandSection()
    ladder: LadderSection = LadderSection()
    final: FinalSection = FinalSection()
    baselines: list[Baseline] = Field(default=[], max_length=_MAX_BASELINES)
    milestones: list[Milestone] = Field(default=[], max_length=_MAX_MILESTONES)

    @property
    def zone(self) -> tzinfo:
        """The time zone in which times are shown, and in which times without an offset are read."""
        return self._given_zone or UTC

    @property
    def _given_zone(self) -> tzinfo | None:
        if self.time_zone:
            return zone_named(self.time_zone)
        return self.deadline.tzinfo if self.deadline else None

    @property
    def closes(self) -> datetime | None:
        """The file's deadline. The deadline in force is `Competition.closes`."""
        return self.deadline and placed(self.deadline, self.zone)

    def final_terms(self, begun_as: str | None) -> tuple[Schedule, bool | None]:
        """The final's schedule and its `luck`. `begun_as` is its format, once it has begun."""
        if begun_as is None and self.luck is None:
            return self.final, self.final.format == "adaptive" and self.rank_by != "real"
        if begun_as == "round-robin" and self.final == FinalSection():
            return Schedule(), self.luck
        return self.final, self.luck

    @model_validator(mode="after")
    def _times_are_clear(self) -> Self:
        dates = {f"milestones[{n}].date": each.date for n, each in enumerate(self.milestones, 1)}
        for key, written in (
            ({"deadline": self.deadline} if self.deadline else {}) | dates
        ).items():
            if not (written.tzinfo or self._given_zone):
                raise SettingError(
                    key, 'has no time zone: add time_zone = "Europe/Berlin", or end it in +01:00'
                )
            try:
                placed(written, self.zone)
            except InputError as error:
                raise SettingError(key, f"{error} End it in an offset, such as +01:00.") from None
        return self

    @model_validator(mode="after")
    def _names_fit(self) -> Self:
        if len(self.name) > _MAX_NAME:
            raise SettingError("name", f"has at most {_MAX_NAME} characters")
        baselines = [each.name for each in self.baselines]
        milestones = [each.name for each in self.milestones]
        for key, names in (("baselines", baselines), ("milestones", milestones)):
            folded = [name.casefold() for name in names]
            if twice := next((name for name in names if folded.count(name.casefold()) > 1), None):
                raise SettingError(key, f'two are named "{twice}", letter case aside')
        for number, milestone in enumerate(self.milestones, 1):
            for name in set(milestone.baselines).difference(baselines):
                problem = not_one_of(name, baselines) if baselines else "needs [[baselines]]"
                raise SettingError(f"milestones[{number}].baselines", problem)
        return self

    @model_validator(mode="after")
    def _anchor_is_on_the_ladder(self) -> Self:
        names = [*self.ladder.house_bots, *(each.name for each in self.baselines if each.ladder)]
        if (anchor := self.ladder.anchor) and anchor not in names:
            problem = not_one_of(anchor, names) if names else "needs a house bot or a baseline"
            raise SettingError("ladder.anchor", problem)
        return self

    @model_validator(mode="after")
    def _final_can_be_played(self) -> Self:
        if self.final.format == "gauntlet":
            raise SettingError("final.format", "a final cannot be a gauntlet")
        try:
            bots = self.max_teams + sum(each.final for each in self.baselines)
            check_size(self.final, max(bots, self.seats), self.seats)
        except SettingError as error:
            raise SettingError(
                f"final.{error.key}", f"{error.problem} Or lower max_teams."
            ) from None
        return self

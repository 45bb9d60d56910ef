"""The competition file: what it may say. docs/hosting.md describes each key."""

from datetime import datetime, tzinfo
from typing import Annotated, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from croupier.errors import InputError, SettingError
from croupier.text import MAX_NAME, not_one_of, suggestion
from croupier_server.program import HOUSE_BOTS
from croupier_tournaments.config.tournament import MAX_BOTS, MAX_DEALS, GameSettings, Schedule
from croupier_tournaments.config.validation import Keyword, Name, Settings
from croupier_tournaments.schedule.stage import check_size
from croupier_tournaments.submissions.unpack.members import MAX_ARCHIVE

_MAX_NAME = MAX_NAME - len(" ladder")
_EXAMPLE = "such as 2030-03-01T18:00:00"


def _moment(value: object) -> datetime:
    if isinstance(value, str) and ":" in value:
        try:
            value = datetime.fromisoformat(value.strip())
        except ValueError:
            raise InputError(f'must be written {_EXAMPLE}, not "{value}"'[:200]) from None
    if not isinstance(value, datetime):
        raise InputError(f"needs a date and a time of day, {_EXAMPLE}")
    if not 2000 <= value.year <= 2999:
        raise InputError(f"the year must be 2000 to 2999, not {value.year}")
    return value


def _zone(name: str) -> str:
    known = {zone.casefold(): zone for zone in available_timezones()}
    if found := known.get(name.strip().casefold()):
        return found
    near = suggestion(name, known.values())
    raise InputError(f'"{name[:100]}" is not a time zone such as "Asia/Tehran" or "UTC".{near}')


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


class CompetitionFile(GameSettings):
    name: Name
    about: Annotated[str, Field(max_length=10_000)] = ""
    deadline: Annotated[datetime, BeforeValidator(_moment)]
    time_zone: Annotated[str, AfterValidator(_zone)] | None = None
    invite_code: Annotated[str, Field(min_length=8, max_length=100)] | None = None
    max_teams: Annotated[int, Field(ge=2, le=MAX_BOTS - len(HOUSE_BOTS))] = 100
    uploads: UploadsSection = UploadsSection()
    ladder: LadderSection = LadderSection()
    final: Schedule = Schedule()

    @property
    def zone(self) -> tzinfo | None:
        """The one in which times are shown."""
        return ZoneInfo(self.time_zone) if self.time_zone else self.deadline.tzinfo

    @property
    def closes(self) -> datetime:
        if self.deadline.tzinfo:
            return self.deadline.astimezone(self.zone)
        return self.deadline.replace(tzinfo=self.zone)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if len(self.name) > _MAX_NAME:
            raise SettingError("name", f"has at most {_MAX_NAME} characters")
        if self.zone is None:
            raise SettingError(
                "deadline", 'has no time zone: add time_zone = "Europe/Berlin", or end it in +01:00'
            )
        local = self.deadline.replace(tzinfo=self.deadline.tzinfo or self.zone)
        if local.utcoffset() != local.replace(fold=1).utcoffset():
            raise SettingError(
                "deadline",
                f"the clocks change then in {self.time_zone}, so that time comes twice or never. "
                "End it in an offset, such as +01:00.",
            )
        if self.final.format == "gauntlet":
            raise SettingError("final.format", "a final cannot be a gauntlet")
        try:
            check_size(self.final, max(self.max_teams, self.seats), self.seats)
        except SettingError as error:
            raise SettingError("final.format", f"{error.problem} Or lower max_teams.") from None
        return self

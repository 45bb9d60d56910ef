"""The [tune] table of bot.toml: the values that each parameter may take."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from croupier.errors import InputError, errors_in
from croupier_tournaments.config.validation import Settings, validated
from croupier_tournaments.submissions.unpack.reading import manifest_running, read_bot

MAX_PARAMETERS = 32
MAX_CHOICES = 100
_LARGEST = 10**15
_EXAMPLE = "risk = { min = 0.0, max = 2.0 }"
Value = bool | int | float | str
_Bound = Annotated[float, Field(ge=-_LARGEST, le=_LARGEST)]


class Range(Settings):
    """A parameter's values: `min` to `max` (integers if both are integers), or else `choices`."""

    min: _Bound | None = None
    max: _Bound | None = None
    log: bool = False
    choices: Annotated[list[Any], Field(min_length=1, max_length=MAX_CHOICES)] | None = None
    whole: bool = False

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, written: object) -> object:
        if isinstance(written, list):
            return {"choices": written}
        if not isinstance(written, dict):
            raise InputError(f'must be a range, as in {_EXAMPLE}, or choices, as in ["a", "b"]')
        keys = {key.lower(): value for key, value in written.items()}
        return {"whole": type(keys.get("min")) is type(keys.get("max")) is int} | keys

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.choices:
            if self.min is not None or self.max is not None or self.log:
                raise InputError("has choices, so it takes no min, max or log")
            if not all(isinstance(choice, Value) for choice in self.choices):
                raise InputError("each choice must be a number, text, true or false")
        elif self.min is None or self.max is None:
            raise InputError("needs both min and max, or choices")
        elif self.min >= self.max:
            raise InputError(f"max ({self.max:g}) must be above min ({self.min:g})")
        elif self.log and self.min <= 0:
            raise InputError("with log = true, min must be above 0")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        return self.min or 0, self.max or 0


def space_of(bot: Path) -> dict[str, Range]:
    """Reads the ranges of a folder, an archive, or a script that the bot.toml beside it runs."""
    with errors_in(bot):
        beside = manifest_running(bot) if bot.suffix.lower() == ".py" else None
        return _space((beside or read_bot(bot).manifest).tune)


def _space(table: Mapping[str, Any]) -> dict[str, Range]:
    if not table:
        raise InputError(f"bot.toml has nothing to tune: add a [tune] table, with {_EXAMPLE}")
    if len(table) > MAX_PARAMETERS:
        raise InputError(f"bot.toml: tune has at most {MAX_PARAMETERS} keys, not {len(table)}")
    return {
        name: validated(Range, written, f"bot.toml: tune.{name[:100]}")
        for name, written in table.items()
    }

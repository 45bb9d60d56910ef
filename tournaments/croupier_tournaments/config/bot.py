"""A [[bots]] entry: where a bot comes from, whether a file or the command line names it."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from croupier.errors import InputError, SettingError
from croupier.text import MAX_NAME, keyword
from croupier.wire import MAX_BATCH
from croupier_server.program import house_program
from croupier_tournaments.config.validation import Command, Keyword, Name, Settings

MAX_PARAMS = 16 << 10
"""Bytes of JSON."""
MAX_PARAMS_DEPTH = 5
_SOURCES = ("house", "command", "path", "image", "registered", "remote")


def params_json(params: Mapping[str, Any]) -> str:
    """The JSON for CROUPIER_PARAMS. Equal parameters give equal text, whatever their order."""
    _check_value(dict(params), (), MAX_PARAMS_DEPTH)
    try:
        text = json.dumps(dict(params), sort_keys=True, allow_nan=False, separators=(",", ":"))
    except ValueError:
        raise InputError("cannot hold inf, nan or an endless number, as JSON has none") from None
    if len(text) > MAX_PARAMS:
        raise InputError(f"are larger than the limit of {MAX_PARAMS >> 10} KiB of JSON")
    return text


def _check_value(value: object, keys: tuple[str, ...], levels: int) -> None:
    if isinstance(value, dict | list | tuple) and not levels:
        raise InputError(f"are nested more than the limit of {MAX_PARAMS_DEPTH} deep")
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        for key, item in value.items():
            _check_value(item, (*keys, key), levels - 1)
    elif isinstance(value, list | tuple):
        for item in value:
            _check_value(item, keys, levels - 1)
    elif not (value is None or isinstance(value, str | int | float)):
        raise InputError(
            f'cannot hold the {type(value).__name__} at "{".".join(keys)[:100]}", as JSON has '
            "none: give text in quotes, a number, true, false, a list or a table"
        )


def _allowed_params(params: dict[str, Any]) -> dict[str, Any]:
    params_json(params)
    return params


Params = Annotated[dict[str, Any], AfterValidator(_allowed_params)]
Protocol = Annotated[Literal["grpc", "stdio"], Keyword]
Sandbox = Annotated[Literal["docker", "none"], Keyword]


class BotSection(Settings):
    name: Name
    house: Annotated[str, Keyword] | None = None
    command: Command | None = None
    path: Annotated[str, Field(min_length=1)] | None = None
    image: Annotated[str, Field(min_length=1)] | None = None
    registered: bool | str = False
    """True for the latest good version of `name`; or VERSION, LABEL, NAME@VERSION or NAME@LABEL."""
    remote: bool = False
    protocol: Protocol = "grpc"
    files: list[str] = Field(default=[])
    sandbox: Sandbox | None = None
    params: Params = Field(default={})
    concurrency: Annotated[int, Field(ge=1, le=MAX_BATCH)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _house_bot_has_its_own_name(cls, keys: object) -> object:
        if isinstance(keys, dict) and isinstance(house := keys.get("house"), str):
            return {"name": keyword(house)[:MAX_NAME] or "house"} | keys
        return keys

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        given = [key for key in _SOURCES if getattr(self, key)]
        if len(given) != 1:
            has = f"has {' and '.join(given)}, but " if given else ""
            raise ValueError(f'"{self.name}" {has}needs exactly one of: {", ".join(_SOURCES)}')
        if self.house:
            house_program(self.name, self.house)
        if self.files and not self.command:
            raise SettingError("files", "is allowed only with command")
        if self.protocol != "grpc" and not (self.command or self.image):
            raise SettingError("protocol", "is allowed only with command or image (see bot.toml)")
        if self.sandbox == "docker" and (self.house or self.remote):
            raise SettingError("sandbox", f"a {given[0]} bot does not run in Docker")
        if self.params and self.remote:
            raise SettingError("params", "cannot reach a remote bot, which its author starts")
        if any("\0" in path for path in (self.path or "", *self.files)):
            raise ValueError("a path cannot hold a null character")
        return self

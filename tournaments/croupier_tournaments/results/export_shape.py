"""The fields of an export's line, so that `verify` can name the field that is malformed."""

from typing import Annotated

from pydantic import ConfigDict, Field

from croupier.wire import FAULT_KINDS
from croupier_tournaments.config.validation import Settings, one_of

_Hex = Annotated[str, Field(pattern="^([0-9a-f]{2})+$")]
_Small = Annotated[int, Field(ge=0, lt=1 << 31)]


class _Part(Settings):
    model_config = ConfigDict(extra="ignore")


class _Options(Settings):
    seats: int
    rounds: int
    deck: list[int]
    pass_leftovers: bool
    neutral_dice: bool


class _Move(_Part):
    seat: int
    roll: list[int]
    face: int
    count: int
    stop: bool


class _Round(_Part):
    prizes: list[list[int]]
    moves: list[_Move]
    payouts: list[int]


class _Fault(_Part):
    seat: _Small
    kind: Annotated[str, one_of(FAULT_KINDS)]
    move: _Small


class ExportedGame(_Part):
    game: str
    deal: _Hex
    rotation: _Small
    rules: str
    options: _Options
    seats: list[Annotated[str, Field(min_length=1)]]
    versions: list[str | None]
    rounds: list[_Round]
    money: list[int]
    winners: list[int]
    faults: list[_Fault]
    stage: str
    label: Annotated[str, Field(pattern=r"^deal\n.*\n[0-9]{1,10}\n.*(\n.+\n.*)+$")]
    key: _Hex
    checksum: _Hex
    seal: _Hex

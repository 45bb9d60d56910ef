"""What to run for a bot."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from croupier.errors import SettingError
from croupier.text import not_one_of

# A revision goes up when the bot's play changes, which makes it a new version in stored results.
HOUSE_BOTS = {"random": 1, "greedy": 1, "blocker": 1, "rollout": 1, "expert": 1}


@dataclass(frozen=True)
class Program:
    name: str
    version: str
    command: tuple[str, ...] = ()
    folder: Path | None = None
    """Where the command runs."""
    protocol: Literal["grpc", "stdio"] = "grpc"
    image: str | None = None
    """Runs in a container of this image, with `folder` (if any) as its working directory."""
    remote: bool = False
    """Not launched: it dials in."""
    files: tuple[str, ...] = ()
    """The paths in `folder` that a worker on another machine needs; "." for all of it."""
    params: str = "{}"
    """A JSON object, which the bot finds in CROUPIER_PARAMS."""


def house_program(name: str, house: str) -> Program:
    if house not in HOUSE_BOTS:
        raise SettingError("house", not_one_of(house, HOUSE_BOTS))
    command = ("python", "-P", "-m", f"croupier_bot.house.{house}")
    return Program(name, f"{house}-{HOUSE_BOTS[house]}", command)


def remote_program(name: str) -> Program:
    return Program(name, "remote", remote=True)

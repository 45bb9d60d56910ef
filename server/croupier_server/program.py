"""What to run for a bot."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from croupier.errors import SettingError
from croupier.text import not_one_of

# A revision goes up when the bot's play changes, which makes it a new version in stored results.
HOUSE_BOTS = {"random": 1, "greedy": 1, "blocker": 1, "rollout": 1, "expert": 1, "master": 1}
BOT_FOLDER = "/bot"
"""Where a program's folder is mounted in a container."""
_SOURCE_PLACE = r'(?=[^\n"]{0,512}?(?:", line |:\d| line \d|\.py\)))'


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
    """Whether the bot dials in by itself, and is not launched by Croupier."""
    files: tuple[str, ...] = ()
    """The paths in `folder` that a worker on another machine needs; "." for all of it."""
    params: str = "{}"
    """A JSON object, which the bot finds in CROUPIER_PARAMS."""
    concurrency: int = 0
    """If not 0, each process works on up to this many turns at once, and is charged wall time."""
    copy_of: str | None = None
    """The path that the author knows, if `folder` is a copy; otherwise None.

    It is the author's folder with a trailing slash, their lone file, or "" if there is no such
    path.
    """
    built_in: str | None = None
    """The id of the image that the bot was built in, as the tag in `image` may later be moved."""

    def with_authors_paths(self, text: str) -> str:
        """Rewrites paths in a bot's output to name the author's files, not Croupier's copies."""
        if self.copy_of is None:
            return text
        copy = f"{BOT_FOLDER if self.image else self.folder}/"
        if self.copy_of and not self.copy_of.endswith("/"):
            copy += "bot.py"
        # A bot in a container may print /bot/ for other reasons, so rewrite only source locations.
        pattern = rf"(?<![\w.-]){re.escape(copy)}{_SOURCE_PLACE if self.image else ''}"
        return re.sub(pattern, self.copy_of.replace("\\", r"\\"), text)


def house_program(name: str, house: str) -> Program:
    if house not in HOUSE_BOTS:
        raise SettingError("house", not_one_of(house, HOUSE_BOTS))
    command = ("python", "-P", "-m", f"croupier_bot.house.{house}")
    return Program(name, f"{house}-{HOUSE_BOTS[house]}", command)


def remote_program(name: str, number: int | None = None) -> Program:
    """Croupier cannot see a remote bot's files, so its version is a `number` that its team sets."""
    return Program(name, f"remote-{number}" if number else "remote", remote=True)


def is_remote(version: str) -> bool:
    return version.partition("-")[0] == "remote"

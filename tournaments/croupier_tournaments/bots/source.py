"""Turns the word that names a bot on a command line into a [[bots]] entry."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from croupier.errors import InputError
from croupier.text import MAX_NAME, clean_name, printable, suggestion
from croupier_server.program import HOUSE_BOTS
from croupier_tournaments.config.bot import BotSection
from croupier_tournaments.config.validation import split_command
from croupier_tournaments.submissions.unpack.manifest import MANIFEST
from croupier_tournaments.submissions.unpack.reading import (
    is_archive,
    is_manifest,
    manifest_running,
)

# These return False for a text that is too long to be a path, where Path's methods raise.
is_file, is_dir = os.path.isfile, os.path.isdir


class Source(NamedTuple):
    entry: BotSection
    """If the entry's name is empty, the bot takes the name in its bot.toml."""
    folder: Path
    """The base of the entry's relative paths, and the working directory of its command."""


def source_of(text: str, sandbox: bool, registered: Callable[[str], str | None]) -> Source:
    """Reads `text` as a house bot, a folder, a file, a registered bot, or else a command.

    `registered` gives NAME@VERSION, or NAME@ for the latest, if the text names such a bot.
    """
    path, house = located(Path(), text), text.lower()
    if house in HOUSE_BOTS and not is_file(path / MANIFEST):
        return _source(house, house=house)
    if is_dir(path):
        return _source("", path=str(path))
    if is_file(path):
        return _file_source(path, sandbox)
    if version := registered(text):
        return _source(version.rpartition("@")[0], registered=version)
    if sandbox:
        raise InputError(f'"{text}" is no folder, archive or file, so it cannot run in Docker')
    try:
        command = split_command(text)
    except InputError as error:
        raise InputError(f"the bot's command {error}") from None
    if len(command) == 1 and not shutil.which(command[0]):
        raise InputError(
            f'"{text}" is no house bot, registered bot, folder, file or command.'
            + suggestion(text, HOUSE_BOTS)
        )
    return _source(_name_from(text), Path.cwd(), command=command)


def _file_source(path: Path, sandbox: bool) -> Source:
    """A script runs in its own folder, with the settings of any bot.toml there that runs it."""
    if is_manifest(path) or is_archive(path.name):
        return _source("", path=str(path))
    manifest = manifest_running(path)
    if sandbox:
        return _source("", path=str(path.parent if manifest else path))
    script = f"./{path.name}" if path.name.startswith("-") else path.name
    command = ("python", script) if path.suffix.lower() == ".py" else (str(path.resolve()),)
    keys = {"protocol": manifest.protocol, "params": manifest.params} if manifest else {}
    return _source(_name_from(path.stem), path.absolute().parent, command=command, **keys)


def _source(name: str, folder: Path = Path(), **keys: Any) -> Source:
    return Source(BotSection.model_construct(name=name, **keys), folder)


def located(folder: Path, written: str) -> Path:
    path = folder / os.path.expanduser(written)  # noqa: PTH111  (Path's raises for an unknown user)
    return path if os.path.lexists(path) else folder / written.replace("\\", "/")


def _name_from(text: str) -> str:
    return clean_name(" ".join(printable(text).split())[-MAX_NAME:] or "bot")

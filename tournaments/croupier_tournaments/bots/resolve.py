"""From what a user wrote for a bot to the Program that runs it."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from croupier.errors import InputError, SettingError
from croupier.text import MAX_NAME, clean_name, printable, suggestion
from croupier_server.program import HOUSE_BOTS, Program, house_program, remote_program
from croupier_tournaments.config.tournament import BotSection
from croupier_tournaments.config.validation import split_command

_ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")


def entry_program(entry: BotSection, folder: Path, sandbox: str | None, db: str) -> Program:
    """`folder` and `sandbox` are the tournament file's."""
    if entry.house:
        return house_program(entry.name, entry.house)
    if entry.remote:
        return remote_program(entry.name)
    if entry.command:
        return command_program(entry.name, entry.command, folder, entry.protocol, entry.files)
    from croupier_tournaments.bots.programs import image_program, program_at

    sandboxed = wants_sandbox(entry.sandbox or sandbox)
    if entry.image:
        return replace(image_program(entry.name, entry.image), protocol=entry.protocol)
    if entry.path:
        return program_at(_located(folder, entry.path), entry.name, sandboxed)
    version = entry.registered if isinstance(entry.registered, str) else None
    return _registered(db, entry.name, version, sandboxed)


def wants_sandbox(setting: str | None) -> bool | None:
    return None if setting is None else setting == "docker"


def resolve(text: str, sandbox: bool | None = None, db: str | None = None) -> Program:
    """A bot named on the command line: a house bot, a folder or archive, a Python file, a bot that
    is registered in `db` (NAME or NAME@VERSION), or else a command."""
    path = _located(Path(), text)
    if _is_dir(path) or (_is_file(path) and (sandbox or text.lower().endswith(_ARCHIVES))):
        from croupier_tournaments.bots.programs import program_at

        if text.lower() not in HOUSE_BOTS or (path / "bot.toml").exists():
            return program_at(path, None, sandbox)
    if text.lower() in HOUSE_BOTS:
        return house_program(text.lower(), text.lower())
    if db and not _is_file(path) and (program := _if_registered(db, text, sandbox)):
        return program
    if sandbox:
        raise InputError(f'"{text}" is no folder, archive or file, so it cannot run in Docker')
    if _is_file(path):
        words = ("python", str(path)) if path.suffix.lower() == ".py" else (str(path.resolve()),)
        return command_program(_name_from(path.stem), words, Path.cwd())
    try:
        command = split_command(text)
    except InputError as error:
        raise InputError(f"the bot's command {error}") from None
    if len(command) == 1 and not shutil.which(command[0]):
        raise InputError(
            f'"{text}" is no house bot, registered bot, folder, file or command.'
            + suggestion(text, HOUSE_BOTS)
        )
    return command_program(_name_from(text), command, Path.cwd())


def command_program(
    name: str,
    command: Sequence[str],
    folder: Path,
    protocol: Literal["grpc", "stdio"] = "grpc",
    more_files: Iterable[str] = (),
) -> Program:
    """Its version follows from the command, the files that it names, and `more_files`."""
    files = set(_named_files(command, folder))
    for written in more_files:
        if not (path := _located(folder, written)).exists():
            raise SettingError("files", f"there is no {path}")
        files.add(os.path.relpath(path, folder))
    digest = hashlib.sha256(json.dumps([list(command), protocol]).encode())
    for path in (path for file in sorted(files) for path in files_under(folder / file)):
        with suppress(PermissionError), path.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    version = digest.hexdigest()[:12]
    return Program(name, version, tuple(command), folder, protocol, files=tuple(sorted(files)))


def files_under(path: Path) -> list[Path]:
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [each for each in found if each.is_file() and "__pycache__" not in each.parts]


def _named_files(command: Sequence[str], folder: Path) -> Iterator[str]:
    for before, word in zip(["", *command], command, strict=False):
        if before == "-m" and (top := word.partition(".")[0]).isidentifier():
            yield from (file for file in (top, f"{top}.py") if (folder / file).exists())
        for file in (word, word.partition("=")[2]):
            if _is_file(folder / file):
                yield file


def _located(folder: Path, written: str) -> Path:
    path = folder / os.path.expanduser(written)  # noqa: PTH111  (Path's raises for an unknown user)
    return path if os.path.lexists(path) else folder / written.replace("\\", "/")


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  (Path's raises for a long name)


def _is_dir(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def _name_from(text: str) -> str:
    return clean_name(" ".join(printable(text).split())[-MAX_NAME:] or "bot")


def _registered(db: str, name: str, version: str | None, sandbox: bool | None) -> Program:
    from croupier_tournaments.bots.programs import registered_program
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        return registered_program(store, name, version, sandbox)


def _if_registered(db: str, text: str, sandbox: bool | None) -> Program | None:
    from croupier_tournaments.store import Store

    if not Store.exists(db):
        return None
    from croupier_tournaments.bots.programs import registered_names

    with Store.open(db) as store:
        names = {name.casefold(): name for name in registered_names(store)}
    name, _, version = text.rpartition("@")
    if text.casefold() in names:
        return _registered(db, names[text.casefold()], None, sandbox)
    if name.casefold() in names:
        return _registered(db, names[name.casefold()], version, sandbox)
    return None

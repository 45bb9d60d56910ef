"""The program for each kind of entry in a tournament."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from croupier.errors import InputError
from croupier.text import clean_name
from croupier_server.program import Program
from croupier_tournaments.submissions.build.building import Frozen, built, frozen
from croupier_tournaments.submissions.unpack.reading import is_manifest, read_bot

if TYPE_CHECKING:  # checking a folder loads neither SQLAlchemy nor the Docker library
    from croupier_tournaments.store.database import Database


def program_at(path: Path, name: str | None = None, sandbox: bool | None = None) -> Program:
    """The bot in a folder, an archive or a lone Python file, frozen and built.

    Unless `sandbox` says otherwise, an archive runs in Docker and the others do not.
    """
    if sandbox is None:
        sandbox = not (path.is_dir() or path.suffix.lower() == ".py" or is_manifest(path))
    name = None if name is None else clean_name(name)
    try:
        return built(frozen(read_bot(path), name, str(path.resolve())), sandbox).program
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def image_program(name: str, image: str) -> Program:
    """The image's own command. It stays the same image even if its tag is moved."""
    from croupier_tournaments.submissions.images.lookup import runnable_image, short_id

    image_id = runnable_image(image)
    return Program(name, short_id(image_id), image=image_id)


def registered_names(store: "Database") -> list[str]:
    """The bots that have a good version."""
    from croupier_tournaments.submissions.registry import Registry

    return [bot.name for bot in Registry(store).bots() if bot.good]


def registered_programs(
    store: "Database",
    sandbox: bool | None = None,
    on_error: Callable[[str, InputError], None] | None = None,
) -> list[Program]:
    """Each bot's latest good version, in Docker unless `sandbox` is False.

    A version is built again if the cache has lost it or its image has changed. If that fails,
    `on_error` is given the bot's name and the error in place of its being raised.
    """
    from croupier_tournaments.submissions.registry import Registry

    registry, programs = Registry(store), []
    for bot in registry.bots():
        try:
            if bot.good:
                programs.append(_registered(registry.frozen(bot.good), sandbox))
        except InputError as error:
            if not on_error:
                raise
            on_error(bot.name, error)
    return programs


def registered_program(
    store: "Database", name: str, version: str | None = None, sandbox: bool | None = None
) -> Program:
    """A bot's latest good version, or the accepted one that starts with `version`."""
    from croupier_tournaments.submissions.registry import Registry

    registry = Registry(store)
    return _registered(registry.frozen(registry.good(name, version)), sandbox)


def _registered(bot: Frozen, sandbox: bool | None) -> Program:
    try:
        return built(bot, sandbox is not False).program
    except InputError as error:
        raise InputError(f'the registered bot "{bot.name}": {error}') from None

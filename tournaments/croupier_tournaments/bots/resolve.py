"""From a bot's source to the Program that runs it.

Some imports are inside functions, so that a folder or a house bot loads no SQLAlchemy or Docker.
"""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from croupier.errors import InputError, errors_in, option
from croupier.text import clean_name
from croupier_server.launchers.base import MachineError
from croupier_server.program import Program, house_program, remote_program
from croupier_tournaments.bots.source import is_dir, is_file, located, source_of
from croupier_tournaments.bots.trust import is_trusted
from croupier_tournaments.bots.version import CommandFiles, with_params
from croupier_tournaments.config.bot import BotSection
from croupier_tournaments.submissions.build.building import Frozen, built, frozen
from croupier_tournaments.submissions.unpack.manifest import MANIFEST, Manifest
from croupier_tournaments.submissions.unpack.reading import (
    is_manifest,
    manifest_running,
    own_name,
    read_bot,
)

if TYPE_CHECKING:
    from croupier_tournaments.store.database import Database
    from croupier_tournaments.submissions.registry import Registry
    from croupier_tournaments.submissions.submission import Submission

StoreIfAny = Callable[[], "Database | None"]


@contextmanager
def store_on_demand(db: str | Path) -> Iterator[StoreIfAny]:
    """Gives a function that opens the store at its first call, or returns None if there is none."""
    with ExitStack() as stack:

        @cache
        def store() -> "Database | None":
            from croupier_tournaments.store import Store

            return stack.enter_context(Store.open(db)) if Store.exists(db) else None

        yield store


class Resolver:
    """Turns bots' entries, and their names on a command line, into programs.

    `sandbox` is "docker", "none" or None for the default. A bot's own entry overrides it.

    With `resuming`, a command bot keeps the version under which an older release stored its games.
    """

    def __init__(
        self, store: StoreIfAny, sandbox: str | None = None, resuming: bool = False
    ) -> None:
        self._store, self._sandbox, self._resuming = store, sandbox, resuming

    def named(self, text: str) -> Program:
        """A bot as it is named on a command line."""
        return self.entry(*source_of(text, self._sandbox == "docker", self._registered_as))

    def manifests(self, *texts: str) -> Iterator[tuple[str, Manifest]]:
        """Yields (description of its location, manifest) for the bots named on a command line.

        For a stored version, the bot.toml in the author's folder comes first, since it has the
        current settings.
        """
        return chain.from_iterable(map(self._manifests, texts))

    def _manifests(self, text: str) -> Iterator[tuple[str, Manifest]]:
        entry, folder = source_of(text, self._sandbox == "docker", self._registered_as)
        if entry.path:
            yield _manifest_at(Path(entry.path))
        elif entry.command:
            for script in (folder / word for word in entry.command):
                if is_file(script) and (manifest := manifest_running(script)):
                    yield os.path.relpath(script.with_name(MANIFEST)), manifest
        elif isinstance(entry.registered, str):
            written = text.rpartition("@")[0]
            if written and is_file((own := located(Path(), written)) / MANIFEST):
                yield _manifest_at(own)
            name, _, version = entry.registered.rpartition("@")
            submission = self._registry().good(name, version or None)
            yield f"the {MANIFEST} of {text}", self._registry().frozen(submission).manifest

    def entry(self, entry: BotSection, folder: Path) -> Program:
        """The entry's relative paths are resolved against `folder`."""
        if entry.command:
            program = self._command(entry, folder)
        else:
            program = with_params(self._program(entry, folder), entry.params)
        return replace(program, concurrency=entry.concurrency or 0)

    def all_registered(self) -> list[Program]:
        """Each bot's latest good version."""
        good = [bot.good for bot in self._registry().bots() if bot.good]
        return [self._submitted(submission, self._sandbox) for submission in good]

    def _command(self, entry: BotSection, folder: Path) -> Program:
        files = CommandFiles(entry, folder)
        program = with_params(plain := files.program(), entry.params)
        if not (self._resuming and (store := self._store())):
            return program
        from croupier_tournaments.store.early_versions import stored_version

        early = with_params(replace(plain, version=files.early_version()), entry.params)
        return replace(program, version=stored_version(store, program.version, early.version))

    def _program(self, entry: BotSection, folder: Path) -> Program:
        sandbox = entry.sandbox or self._sandbox
        if entry.house:
            return house_program(entry.name, entry.house)
        if entry.remote:
            return remote_program(entry.name)
        if entry.image:
            return replace(image_program(entry.name, entry.image), protocol=entry.protocol)
        if entry.path:
            in_docker = sandbox == "docker" if sandbox else None
            return program_at(located(folder, entry.path), entry.name or None, in_docker)
        written = entry.registered if isinstance(entry.registered, str) else ""
        name, _, version = written.rpartition("@")
        submission = self._registry().good(name or entry.name, version or None)
        return replace(self._submitted(submission, sandbox), name=entry.name)

    def _submitted(self, submission: "Submission", sandbox: str | None) -> Program:
        """By default, only a snapshot that this user vouches for runs outside the sandbox."""
        with errors_in(f'the registered bot "{submission.name}"'):
            bot = self._registry().frozen(submission)
            if submission.snapshot and sandbox is None:
                return self._snapshot(bot)
            return built(bot, sandbox != "none").program

    def _snapshot(self, bot: Frozen) -> Program:
        """Takes a trusted snapshot's command from its hashed files. The store's separate copy of
        the manifest could have been changed."""
        if is_trusted(content := bot.content()):
            return built(frozen(content, bot.name, bot.origin), sandbox=False).program
        try:
            return built(bot, sandbox=True).program
        except (InputError, MachineError) as error:
            remedy = shlex.join(["croupier", "bots", bot.name, "--trust"])
            raise InputError(
                f"its snapshot is not known to be yours, so it needs the sandbox. If the code "
                f"is your own, say so once with `{remedy}`. The sandbox failed: {error}"
            ) from None

    def _registry(self) -> "Registry":
        from croupier_tournaments.submissions.registry import Registry

        if (store := self._store()) is None:
            raise InputError(f"no bot is registered, as there is no database: see {option('db')}")
        return Registry(store)

    def _registered_as(self, text: str) -> str | None:
        if self._store() is None:
            return None
        bots = {bot.name.casefold(): bot for bot in self._registry().bots()}
        if (bot := bots.get(text.casefold())) and bot.good:
            return f"{bot.name}@"
        name, _, version = text.rpartition("@")
        if name and name.casefold() not in bots:
            name = registered_name(name)
        return f"{bot.name}@{version}" if (bot := bots.get(name.casefold())) else None


def registered_name(text: str) -> str:
    """If the text is the path of a bot, the name in its bot.toml. Otherwise the text itself."""
    path = located(Path(), text)
    return (own_name(path) or text) if is_dir(path) or is_file(path) else text


def _manifest_at(path: Path) -> tuple[str, Manifest]:
    with errors_in(path):
        manifest = read_bot(path).manifest
    if is_manifest(file := path / MANIFEST if path.is_dir() else path):
        return str(file), manifest
    return f"the {MANIFEST} in {path}", manifest


def program_at(path: Path, name: str | None = None, sandbox: bool | None = None) -> Program:
    """The bot in a folder, an archive or a lone Python file, frozen and built.

    Unless `sandbox` says otherwise, an archive runs in Docker and the others do not.
    """
    archive = not (path.is_dir() or path.suffix.lower() == ".py" or is_manifest(path))
    name = None if name is None else clean_name(name)
    place = (path.parent if is_manifest(path) else path).resolve()
    with errors_in(path):
        bot = frozen(read_bot(path), name, str(place))
        program = built(bot, archive if sandbox is None else sandbox).program
    return program if archive else replace(program, copy_of=f"{place}{'/' * place.is_dir()}")


def image_program(name: str, image: str) -> Program:
    """A program that runs the image's own command, pinned by id in case the tag is moved."""
    from croupier_tournaments.submissions.images.lookup import runnable_image, short_id

    image_id = runnable_image(image)
    return Program(name, short_id(image_id), image=image_id)

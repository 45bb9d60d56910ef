"""Snapshots: frozen copies of an author's own bot, which the registry keeps by label."""

from itertools import count
from pathlib import Path

from croupier.errors import InputError, errors_in
from croupier.text import clean_name
from croupier_tournaments.bots.imports import imported_files
from croupier_tournaments.bots.trust import trust
from croupier_tournaments.store.database import Database
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.content import Content, player_of
from croupier_tournaments.submissions.unpack.reading import (
    is_manifest,
    label_of,
    manifest_running,
    read_bot,
)

MAX_LABEL = 32


def own_bot(path: Path) -> Content:
    """Reads a bot to snapshot. Archives are refused: they may be a stranger's code, and a snapshot
    runs outside the sandbox."""
    with errors_in(path):
        if path.is_file() and not is_manifest(path):
            if manifest_running(path):
                return read_bot(path.parent)
            if path.suffix.lower() != ".py":
                raise InputError("is no folder or Python file. Unpack it, if it is your own.")
            if others := imported_files([path.name], path.parent) - {path}:
                raise InputError(f"imports {min(others)}: give its folder, with a bot.toml")
        return read_bot(path)


def snapshots_of(store: Database, name: str) -> list[Submission]:
    """Oldest first."""
    return [each for each in reversed(Registry(store).history(name)) if each.snapshot]


def take_snapshot(store: Database, content: Content, path: Path, label: str | None) -> Submission:
    """Stores and trusts a snapshot. A label in use cannot be moved to another version.

    Without a `label`, an existing snapshot of this version is returned. If there is none, the label
    is the next of v1, v2 and so on.
    """
    trust(content)
    manifest = content.manifest
    earlier = snapshots_of(store, manifest.name)
    alike = [each for each in earlier if player_of(each.digest) == player_of(content.digest)]
    if label is None:
        if alike:
            return alike[0]
        free = (f"v{number}" for number in count(len(earlier) + 1))
        label = next(new for new in free if not any(each.has_label(new) for each in earlier))
    label = _clean_label(label)
    if taken := next((each for each in earlier if each.has_label(label)), None):
        if taken in alike:
            return taken
        raise InputError(
            f"{taken.name}@{taken.snapshot} is already version {taken.version}, from "
            f"{taken.when:%Y-%m-%d}: choose another label"
        )
    new = Submission(
        manifest.name, label_of(path), content.digest, manifest.language, snapshot=label
    )
    return Registry(store).record(new, content)


def trust_snapshots(store: Database, name: str, version: str | None) -> list[Submission]:
    """Lets one of a bot's snapshots, or all of them, run outside the sandbox for this user."""
    registry = Registry(store)
    chosen = [registry.version(name, version)] if version else registry.known_history(name)
    if not (snapshots := [each for each in chosen if each.snapshot]):
        raise InputError(f'only a snapshot can be trusted, and "{chosen[0].name}" has none such')
    for snapshot in snapshots:
        trust(registry.frozen(snapshot).content())
    return snapshots


def _clean_label(label: str) -> str:
    if not 1 <= len(label.strip()) <= MAX_LABEL or "@" in label:
        raise InputError(f"a label has 1 to {MAX_LABEL} characters, and no @")
    return clean_name(label)

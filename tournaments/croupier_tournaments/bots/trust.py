"""Which snapshots this user vouches for, so that they may run outside the sandbox.

Trust is recorded outside the database, because anyone can write a database that calls their code a
snapshot. It is keyed by the hash of a bot's files, so it still applies if the database is moved.
"""

import os
from pathlib import Path

from platformdirs import user_state_path

from croupier.cache import cache_folder
from croupier_tournaments.submissions.unpack.content import Content


def trust(content: Content) -> None:
    _record(content).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _record(content).touch()


def is_trusted(content: Content) -> bool:
    return _record(content).is_file()


def _record(content: Content) -> Path:
    """Records are kept outside the default cache folder, which a user may delete at any time."""
    folder = cache_folder() if os.environ.get("CROUPIER_CACHE") else user_state_path("croupier")
    return folder / "trusted" / content.player.digest

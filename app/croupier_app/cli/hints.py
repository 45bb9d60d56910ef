"""Writes the commands that a message suggests, so that they can be pasted and hold no password."""

import os
import re
import shlex
from collections.abc import Iterable

from croupier.text import printable
from croupier_tournaments.config import DEFAULT_DB


def command_line(words: Iterable[str]) -> str:
    return shlex.join(printable(_without_password(word)) for word in words)


def db_flag(db: str) -> str:
    """The end of a suggested command that must open `db`. Empty if it would open that anyway."""
    usual = os.environ.get("CROUPIER_DB") or DEFAULT_DB
    return "" if db == usual else f" {command_line(['--db', db])}"


def _without_password(word: str) -> str:
    """A URL can have a password in its query, or after a user name, which may contain an @."""
    word = re.sub(r"(?i)([?&](?:ssl)?password=)[^&]*", r"\1PASSWORD", word)
    return re.sub(r"(://[^:/]*:).*@", r"\1PASSWORD@", word)

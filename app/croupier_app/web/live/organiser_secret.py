"""Hands a new secret to the organiser."""

import os
import sys
from pathlib import Path

from croupier_app.terminal.output import say

_FILE = Path("organiser-secret")


def hand_over(secret: str) -> None:
    """Prints the secret, unless standard output is systemd's journal, which others may read.

    In that case the secret goes to a file in the current folder that only this user can read.
    """
    output = os.fstat(sys.stdout.fileno())
    if os.environ.get("JOURNAL_STREAM") != f"{output.st_dev}:{output.st_ino}":
        say(f"The organiser's secret, shown only now: {secret}")
        return
    _FILE.unlink(missing_ok=True)
    _FILE.touch(0o600, exist_ok=False)
    _FILE.write_text(secret + "\n")
    say(f"The organiser's secret is in {_FILE.absolute()}. Note it, then delete that file.")

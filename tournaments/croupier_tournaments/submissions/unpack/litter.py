"""Recognises the files in a bot's folder that are no part of the bot."""

import fnmatch
import re

from croupier_tournaments.submissions.unpack.members import Parts

_LITTER = """
    __MACOSX .DS_Store ._* .AppleDouble .Spotlight-V100 .Trashes .fseventsd Icon\r
    Thumbs.db desktop.ini $RECYCLE.BIN *:Zone.Identifier
    .git .hg .svn .idea .vscode .vs .cache *~ .*.sw? #*# .#* ~$* *.bak *.orig
    __pycache__ *.pyc .venv .tox .*_cache .hypothesis .ipynb_checkpoints
    croupier.db croupier.db[-.]* croupier-data
"""
_LITTER_NAME = re.compile("|".join(map(fnmatch.translate, re.findall(r"[^ \n]+", _LITTER))), re.I)

ALWAYS_BUILT = ("node_modules", "target")
# These names could also be sources, so they are left out only if .gitignore lists them. The other
# lines of .gitignore have no effect, since they may name a bot's data.
_OFTEN_BUILT = ("build", "dist", "out", "bot", "wire", "src/generated")


def is_litter(name: str) -> bool:
    return bool(_LITTER_NAME.match(name))


def build_outputs(gitignore: bytes) -> set[Parts]:
    """The paths that a bot's build would create again, relative to the bot's folder."""
    ignored = {line.strip().strip("/") for line in gitignore.decode("latin-1").splitlines()}
    names = [*ALWAYS_BUILT, *ignored.intersection(_OFTEN_BUILT)]
    return {tuple(name.split("/")) for name in names}

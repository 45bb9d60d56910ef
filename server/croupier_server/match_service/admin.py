"""The admin token, which guards every call of the match service. No message ever shows it."""

import os
import re
from pathlib import Path

from croupier.errors import InputError, option
from croupier.text import decode

VARIABLE = "CROUPIER_ADMIN_TOKEN"
_SHORTEST, _LONGEST = 16, 1024


def admin_token(file: Path | None) -> str | None:
    """Reads the token from the file if one is given, or else from the environment."""
    if file is None:
        if (text := os.environ.get(VARIABLE)) is None:
            return None
        return _checked(text, VARIABLE)
    try:
        with file.open("rb") as content:
            data = content.read(8 * _LONGEST)
    except OSError as error:
        # Without the path, which may be the token itself given by mistake.
        raise InputError(f"{option('admin_token_file')} cannot be read: {error.strerror}") from None
    try:
        text = decode(data)
    except InputError as error:
        raise InputError(f"{file} {error}") from None
    return _checked(text, str(file))


def _checked(text: str, source: str) -> str:
    if not re.fullmatch(f"[!-~]{{{_SHORTEST},{_LONGEST}}}", token := text.strip()):
        raise InputError(
            f"{source}: an admin token is {_SHORTEST} to {_LONGEST:,} ASCII characters with no "
            "spaces. `openssl rand -hex 24` makes one."
        )
    return token

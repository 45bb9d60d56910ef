"""Users' text: checking names, suggesting spellings, and escaping it for output."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

from croupier.errors import InputError

if TYPE_CHECKING:  # Every Python bot loads this module as it starts, and pathlib is slow to load.
    from pathlib import Path

MAX_NAME = 64

# Controls, line and paragraph separators, lone surrogates, and the marks that reorder what follows.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# These look like plain spaces, so a name that kept one could not be typed again.
_NO_BREAK_SPACE = re.compile("[\u00a0\u2007\u202f]")


def read_up_to(path: "Path", limit: int) -> bytes:
    """Reads at most `limit + 1` bytes, so that the caller can detect a file that is too large."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(error.strerror) from None


def decode(data: bytes) -> str:
    """Decodes UTF-8, or UTF-16 if a byte-order mark says so.

    An error's message is worded to follow the file's name, which the caller must add.
    """
    import webencodings  # imported late, because a bot's image does not have this package

    try:
        text: str = webencodings.decode(data, "utf-8", "strict")[0]
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"line {line} is not UTF-8 or UTF-16 text: save it as UTF-8") from None
    if "\0" in text:
        raise InputError("has null characters, so it is not plain text: save it as UTF-8")
    return text


def keyword(word: str) -> str:
    """Normalises the spelling of a keyword, so that Single_Throw becomes single-throw."""
    return "-".join(word.lower().replace("_", " ").split())


def clean_name(name: str) -> str:
    """A bot's or tournament's name in the one form in which it is stored and compared."""
    name = _NO_BREAK_SPACE.sub(" ", unicodedata.normalize("NFC", name)).strip()
    if not 1 <= len(name) <= MAX_NAME:
        raise InputError(f"a name has 1 to {MAX_NAME} characters, not {len(name)}")
    if found := _ACTIVE.search(name):
        raise InputError(f"a name cannot hold the control character U+{ord(found[0]):04X}")
    return name


def printable(text: str) -> str:
    """Escapes every character that a terminal would act on, except newlines and tabs."""

    def spell(found: re.Match[str]) -> str:
        return found[0] if found[0] in "\n\t" else ascii(found[0])[1:-1]

    return _ACTIVE.sub(spell, text.replace("\r\n", "\n"))


def printable_bytes(output: bytes) -> str:
    return printable(output.decode("utf-8", "backslashreplace"))


def spreadsheet_cell(text: str) -> str:
    """The text, with an apostrophe in front if a spreadsheet would take it for a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def suggestion(word: str, known: Iterable[str]) -> str:
    """` Did you mean "x"?` for the nearest known word, or nothing if none is near."""
    folded = {option.casefold(): option for option in known}
    near = difflib.get_close_matches(word[:100].casefold(), folded, n=1)
    return f' Did you mean "{folded[near[0]]}"?' if near else ""


def not_one_of(word: str, known: Iterable[str]) -> str:
    """Says that the word is unknown, what is allowed, and what was probably meant."""
    options = list(known)
    shown = ", ".join(options[:20]) + (", ..." if len(options) > 20 else "")
    return f'"{word[:100]}" is not one of: {shown}.{suggestion(word, options)}'

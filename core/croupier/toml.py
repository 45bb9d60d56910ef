"""Reads a TOML file however an editor saved it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from croupier.errors import InputError, errors_in
from croupier.text import decode, read_up_to
from croupier.units import not_a_number_of, unit_of

MAX_BYTES = 1 << 20
MAX_DEPTH = 8
_AUTHORS_OWN = ("params", "tune")  # tables whose keys stay as they are written

# Matches strings and comments, which are left as they are, and odd characters or spellings of true
# and false, which are tidied.
_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*'''
    r"|(?P<odd>[^\0-\x19\x1b-~])"
    r"|(?<![\w.-])(?P<truth>(?i:true|false))(?![\w-]|\s*[=.])",  # a value, not part of a key
    re.DOTALL,
)
_HINTS = (
    (r"[“”‘’„]", 'Use straight quotes ("), not curly ones.'),
    (r'"[^"]*\\', "A backslash in double quotes starts an escape: use / or single quotes."),
    (r"^\s*\[bots\]", "Each bot starts with [[bots]], in double brackets."),
    (r"^\s*\w+\s*:", "Write key = value, with an equals sign."),
    (r"=\s*\d+,\d", "Write numbers with a decimal point and no commas."),
    (r"=\s*[^\W\d]", "Text goes in double quotes."),
)


def read_toml(path: Path) -> dict[str, Any]:
    """The file's content, with keys in snake_case, except those inside `params` and `tune`."""
    with errors_in(path):
        return parse_toml(read_up_to(path, MAX_BYTES))


def parse_toml(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES >> 20} MiB")
    text = _TOKEN.sub(_tidied, re.sub(r"\r+\n?", _newlines, decode(data)))
    try:
        return dict(_folded(tomllib.loads(text), 0))
    except RecursionError:
        raise InputError(f"is nested more than {MAX_DEPTH} deep") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"is not valid TOML: {error}.{_hint(text, str(error))}") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("has a number with too many digits") from None


def _newlines(found: re.Match[str]) -> str:
    return "\n" if found[0].endswith("\n") else "\n" * len(found[0])


def _tidied(found: re.Match[str]) -> str:
    if found["odd"] and not found[0].isprintable():  # an invisible character, pasted unawares
        return " "
    return found[0].lower() if found["truth"] else found[0]


def _hint(text: str, error: str) -> str:
    lines = text.split("\n")
    found = re.search(r"at line (\d+)", error)
    line = lines[int(found[1]) - 1] if found else lines[-1]
    if "overwrite" in error:
        return " A key is given twice: is a [[bots]] line missing above it?"
    for key, written in re.findall(r"(\w+)\s*=\s*([\d.]+ ?[A-Za-z]+)", line[:500]):
        if unit := unit_of(key.lower()):
            return f" {key} {not_a_number_of(unit, written)}."
    return next((f" {hint}" for pattern, hint in _HINTS if re.search(pattern, line[:500])), "")


def _folded(value: Any, depth: int, verbatim: bool = False) -> Any:
    if depth > MAX_DEPTH:
        raise RecursionError
    if isinstance(value, list):
        return [_folded(item, depth + 1, verbatim) for item in value]
    if not isinstance(value, dict):
        return value
    if verbatim:
        return {key: _folded(item, depth + 1, True) for key, item in value.items()}
    table: dict[str, Any] = {}
    for written, item in value.items():
        key = re.sub(r"[-\s]+", "_", written.strip().lower())
        if key in table:
            # [[Bots]] beside [[bots]]: the order of entries means nothing, so they can be joined.
            if not all(_is_tables(each) for each in (item, table[key])):
                raise InputError(f"{key}: is given twice, in different spellings")
            table[key] += _folded(item, depth + 1)
        else:
            table[key] = _folded(item, depth + 1, key in _AUTHORS_OWN)
    return table


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)

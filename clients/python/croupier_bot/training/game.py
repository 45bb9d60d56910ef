"""Finds the rules that an environment is to play, so that its author need not type them again."""

import os
import sys
from pathlib import Path
from typing import Any

from croupier import Rules
from croupier.errors import InputError
from croupier.rules import RULE_SETS, STANDARD
from croupier.text import keyword, not_one_of, printable
from croupier.toml import read_toml

Game = Rules | str | os.PathLike[str] | None
"""The rules, or the path of a bot's folder or of a file that names them."""

_MANIFEST = "bot.toml"
_TYPES = {
    "rules": str,
    "seats": int,
    "rounds": int,
    "deck": list,
    "pass_leftovers": bool,
    "neutral_dice": bool,
}


def rules_of(game: Game) -> Rules:
    """Resolves `game` to rules. None means the bot.toml beside the script or in the current folder.

    Unless `game` is a Rules, prints on stderr which rules were chosen and where they came from.
    """
    if isinstance(game, Rules):
        return game
    if game is None:
        script = getattr(sys.modules["__main__"], "__file__", None)
        files = [Path(os.path.relpath(script)).with_name(_MANIFEST)] if script else []
        files = [file for file in (*files, Path(_MANIFEST)) if file.is_file()]
    elif isinstance(game, os.PathLike) or (isinstance(game, str) and _is_path(game)):
        files = [Path(game, _MANIFEST) if Path(game).is_dir() else Path(game)]
    else:
        raise TypeError(f'rules must be a Rules, as in Rules("classic"), or a path, not {game!r}')
    named = ((rules, f"from {file}") for file in files if (rules := _rules_in(file)))
    rules, origin = next(named, (Rules(), f"the default, as no {_MANIFEST} here names a game"))
    print(printable(f"Training on {rules.in_words} ({origin})."), file=sys.stderr)
    return rules


def _is_path(text: str) -> bool:
    return keyword(text) not in RULE_SETS or Path(text).exists()


def _rules_in(file: Path) -> Rules | None:
    """Reads the rules from a bot.toml's [game] table, or from the top level of any other file.

    Returns None for a bot.toml that names no game.
    """
    keys = read_toml(file)
    try:
        if not keys:
            raise InputError("is empty, so it names no game")
        if not keys.keys() & {"run", "game"}:
            return _rules({key: keys[key] for key in _TYPES if key in keys})
        if "game" not in keys:
            return None
        if not isinstance(keys["game"], dict):
            raise InputError("game: must be a section of keys")
        return _rules({key: value for key, value in keys["game"].items() if key != "clock"})
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _rules(keys: dict[str, Any]) -> Rules:
    for key, value in keys.items():
        if key not in _TYPES:
            raise InputError(not_one_of(key, _TYPES))
        cards = value if isinstance(value, list) else ()
        if type(value) is not _TYPES[key] or any(type(card) is not int for card in cards):
            raise InputError(f"{key}: cannot be {value!r:.100}")
    return Rules(keyword(keys.pop("rules", STANDARD)), **keys)

"""Errors that are shown to a user as a message, never as a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

_as_flags = False


def option(name: str) -> str:
    """Spells an option's name for a message: `max_deals` in Python, --max-deals in a command."""
    return f"--{name.replace('_', '-')}" if _as_flags else f"`{name}`"


@contextmanager
def options_as_flags() -> Iterator[None]:
    """Makes `option` spell flags, in every thread, for the command line."""
    global _as_flags
    _as_flags = True
    try:
        yield
    finally:
        _as_flags = False


class CroupierError(Exception):
    """Something failed, and the message says what to do about it. Exit status 1."""


class InputError(CroupierError, ValueError):
    """A bad file, argument or request. Exit status 2."""


class SettingError(InputError):
    """A setting has a value that is not allowed."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key = key
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}"


@contextmanager
def errors_in(place: object) -> Iterator[None]:
    """Puts the place, such as a file's name, before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


class BotStartError(CroupierError):
    """A bot failed to start, and no game can be played without that bot."""


class InvalidMoveError(ValueError):
    """The value is not a move in any position."""


class IllegalMoveError(ValueError):
    """The move is not allowed in this position."""


def needs_unix(what: str) -> CroupierError:
    return CroupierError(
        f"{what} does not run on native Windows: use it inside WSL (`wsl --install`)"
    )

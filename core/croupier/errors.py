"""Errors that are shown to a user as a message, never as a traceback."""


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


class InvalidMoveError(ValueError):
    """The value is not a move in any position."""


class IllegalMoveError(ValueError):
    """The move is not allowed in this position."""

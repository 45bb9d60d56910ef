"""One thing that a machine can or cannot do."""

from typing import NamedTuple


class Ability(NamedTuple):
    name: str
    ready: bool
    detail: str
    """What the check found or, if `ready` is false, what is missing and how to get it."""

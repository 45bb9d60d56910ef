"""One thing that a machine can or cannot do."""

from typing import NamedTuple


class Ability(NamedTuple):
    name: str
    ready: bool
    detail: str
    """What was found. If it is not ready, also how to get the rest."""

"""The result of one step of the check. Reading a stored one loads no referee."""

from typing import NamedTuple


class Step(NamedTuple):
    name: str
    passed: bool
    detail: str
    """Safe to show in a terminal. After a failure or a warning it has several lines."""
    warning: bool = False
    """Whether the step passed with something that the bot's author should mend."""

    @property
    def verdict(self) -> str:
        return "warning" if self.warning else "ok" if self.passed else "FAILED"

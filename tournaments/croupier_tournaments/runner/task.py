"""What the runner gives a worker, and what it gets back."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from croupier.v1.match_pb2 import MatchSpec
from croupier_server.log import Output
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.sums.part import Part

Logs = dict[tuple[str, str], Output]
"""By name and version."""


@dataclass(frozen=True)
class Task:
    """Parts of matches to play all at once, so that a bot's batches span tables."""

    terms: Terms
    programs: Mapping[str, Program]
    """The bots that it needs, by name. With no parts, they are only started."""
    parts: tuple[MatchSpec, ...] = ()
    secret: bytes = field(default=b"", repr=False)
    run: int = 0
    """Differs each time that a tournament is run, for the fresh deals of remote bots."""
    retries: int = 0
    id: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass
class Report:
    parts: list[Part] = field(default_factory=list)
    no_starts: dict[str, str] = field(default_factory=dict)
    """For a task with no parts: why each bot that did not start did not."""
    logs: Logs = field(default_factory=dict)
    seconds: float = 0.0


class Wait(NamedTuple):
    """The deals in play that have gone longest without a result."""

    bot: str
    """The one at their tables that takes the most time."""
    since: float
    """Unix time."""


def merge_logs(logs: Logs, later: Logs) -> None:
    for bot, output in later.items():
        logs[bot] = logs.get(bot, Output()).then(output)

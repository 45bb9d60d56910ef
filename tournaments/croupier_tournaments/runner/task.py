"""What the runner gives a worker, and what it gets back."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from croupier.v1.match_pb2 import MatchSpec
from croupier.wire import FaultKind
from croupier_server.games.offence import Offence
from croupier_server.log import Output
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.sums.part import Part

Bot = tuple[str, str]
"""A name and a version."""
Logs = dict[Bot, Output]


class Job(Enum):
    """What a worker is to do with a task's programs."""

    PLAY = auto()
    START = auto()
    TRIAL = auto()
    """Unrated games in a fresh process, until it finishes one without a fault."""
    DISMISS = auto()
    """Deal them no more, and end their processes once their games are over."""
    LUCK = auto()
    """It has none: work out the adjusted wins of stored deals."""


@dataclass(frozen=True)
class Task:
    """Parts of matches to play all at once, so that a bot's batches span tables."""

    job: Job
    terms: Terms
    programs: Mapping[str, Program]
    secret: bytes = field(repr=False)
    resident: int
    """How many bots the worker may keep running."""
    parts: tuple[MatchSpec, ...] = ()
    judged: bool = False
    """The runner puts bots out, so the deals of one that cannot go on are left unplayed.
    Otherwise it forfeits them."""
    offence: Offence | None = None
    """With Job.DISMISS: they forfeit the games that they have."""
    luck: bool = False
    """Whether the parts come back with their luck."""
    stored: Sequence[Sequence[bytes]] = field(default=(), repr=False)
    """With Job.LUCK: each deal's packed records."""
    run: int = 0
    """Differs each time that a tournament is run, for the fresh deals of remote bots."""
    retries: int = 0
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class Use(NamedTuple):
    """What a bot's processes in one worker have used since they were last reported."""

    bot: Bot
    busy: float
    """Wall seconds for which they had turns to answer."""
    games: int
    memory: int
    """The most bytes of any one."""


@dataclass
class Report:
    """News of a task. One that takes long sends several, and each thing is in one of them."""

    parts: list[Part] = field(default_factory=list)
    no_starts: dict[str, str] = field(default_factory=dict)
    """For Job.START: why each bot that did not start did not."""
    trials: dict[Bot, Offence | None] = field(default_factory=dict)
    """The last fault of each bot that failed its trial, and None for each that passed."""
    stuck: set[Bot] = field(default_factory=set)
    """Those that the worker could not get to play."""
    logs: Logs = field(default_factory=dict)
    uses: list[Use] = field(default_factory=list)
    adjusted_wins: list[list[int]] = field(default_factory=list)
    """For Job.LUCK."""

    def merge(self, later: "Report") -> None:
        self.parts += later.parts
        self.no_starts |= later.no_starts
        self.trials |= later.trials
        self.stuck |= later.stuck
        self.uses += later.uses
        self.adjusted_wins += later.adjusted_wins
        merge_logs(self.logs, later.logs)


class Wait(NamedTuple):
    """The deals in play that have gone longest without a result."""

    bot: str
    """The one at their tables that takes the most time."""
    since: float
    """Unix time."""


def bot_of(program: Program) -> Bot:
    return program.name, program.version


def put_out(kind: FaultKind) -> Offence:
    return Offence(kind, "was put out while this game was in play")


def merge_logs(logs: Logs, later: Logs) -> None:
    for bot, output in later.items():
        logs[bot] = logs.get(bot, Output()).then(output)

"""What the runner sends a worker, and what it gets back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from croupier.v1.match_pb2 import MatchSpec
from croupier_server.games.offence import Offence
from croupier_server.log import Output
from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.sums.part import Part

Bot = tuple[str, str]
"""A name and a version."""
Lineup = tuple[Bot, ...]
"""The bots of one table, in order of name."""
Logs = dict[Bot, Output]


class Kind(Enum):
    START = auto()
    """Start the bot, to learn whether it can."""
    TEST = auto()
    """Give the bot a fitness test."""
    DISMISS = auto()
    """Deal the bot no more games, and end its processes once its open games are over."""
    LUCK = auto()
    """Compute luck-adjusted wins for stored deals. No bot is started."""


class Errand(NamedTuple):
    """Work other than playing deals."""

    kind: Kind
    bot: Bot = "", ""
    offence: Offence | None = None
    """With DISMISS: the bot forfeits the games that it has."""
    stored: Sequence[Sequence[bytes]] = ()
    """With LUCK: each deal's packed records."""


@dataclass(frozen=True)
class Order:
    """More work for a worker. All of one worker's orders have the same terms and secret."""

    terms: Terms
    secret: bytes = field(repr=False)
    programs: Mapping[Bot, Program]
    matches: Sequence[MatchSpec]
    errands: Mapping[int, Errand]
    resident: int
    """How many bots the worker may keep running."""
    luck: bool
    """Whether deals are to come back with their luck."""
    attempt: str
    """Differs each time that a deal is given out, so that remote bots get fresh dice."""


class Use(NamedTuple):
    """What a bot has done in one worker since the last report."""

    bot: Bot
    seconds: float
    """The time for which the bot computed or slept."""
    games: int
    memory: int
    """The most bytes that any one of the bot's processes has used."""
    awaited: bool
    """Whether a game is waiting for the bot now."""
    moves: int = 0
    """The bot's moves, including those in unfinished games."""


@dataclass
class Report:
    parts: list[Part] = field(default_factory=list)
    dropped: list[tuple[Lineup, set[int]]] = field(default_factory=list)
    """Deals that were not played, because one of their bots is out or was dismissed."""
    done: list[int] = field(default_factory=list)
    """The ids of the errands that are over."""
    no_starts: dict[Bot, str] = field(default_factory=dict)
    out: dict[Bot, Offence] = field(default_factory=dict)
    adjusted_wins: dict[int, list[list[int]]] = field(default_factory=dict)
    """The results of LUCK errands, by their ids."""
    logs: Logs = field(default_factory=dict)
    uses: list[Use] = field(default_factory=list)
    new_games: int = 0
    """Set by the play loop: how many of the games were not stored before."""

    def merge(self, later: "Report") -> None:
        """Adds a later report, but only the fields that the play loop's callers read."""
        self.parts += later.parts
        self.uses += later.uses
        self.no_starts |= later.no_starts
        self.out |= later.out
        self.adjusted_wins |= later.adjusted_wins
        merge_logs(self.logs, later.logs)


def bot_of(program: Program) -> Bot:
    return program.name, program.version


def merge_logs(logs: Logs, later: Logs) -> None:
    for bot, output in later.items():
        logs[bot] = logs.get(bot, Output()).then(output)

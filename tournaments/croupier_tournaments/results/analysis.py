"""Reviews a bot's stored games against the exact solver, which tells skill from luck."""

import heapq
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any, NamedTuple

from croupier import Move, Rules, Turn
from croupier.errors import InputError
from croupier.record import forced_moves, game_id
from croupier.replay import positions
from croupier.v1.match_pb2 import GameRecord
from croupier_solver.round import shared_solver, solvable
from croupier_solver.strategy import Strategy
from croupier_tournaments.results.student import CONFIDENCE, standard_errors
from croupier_tournaments.store import Store, Tournament

NOT_MODELLED = (
    "The solver plays one round for the expected difference in money, against a rival that plays "
    "its best. It does not model later rounds (a card that nobody wins stays on the table), the "
    "chance of winning the game, or a rival's weaknesses. A move that is right for one of those "
    "reasons counts as a loss here."
)


class Selection(NamedTuple):
    tournament: str
    bot: str
    records: list[GameRecord]
    stored: int
    """How many games `records` was drawn from."""

    def to_json(self) -> dict[str, Any]:
        return {"tournament": self.tournament, "bot": self.bot, "stored_games": self.stored}


class ReviewedMove(NamedTuple):
    game: str
    number: int
    """Which of the game's moves this is, from 1."""
    turn: Turn
    played: Move
    best: Move
    loss: float

    def to_json(self) -> dict[str, Any]:
        shown = ("round", "seat", "roll", "board", "prizes", "money")
        return {
            "game": self.game,
            "move": self.number,
            "loss": self.loss,
            "played": self.played._asdict(),
            "better": self.best._asdict(),
            "position": {name: getattr(self.turn, name) for name in shown},
        }


@dataclass(frozen=True)
class Analysis:
    games: int
    decisions: int
    mistakes: int
    total_loss: float
    interval: tuple[float, float] | None
    """For `loss_per_decision`. None with fewer than two deals."""
    worst: list[ReviewedMove]

    @property
    def loss_per_decision(self) -> float | None:
        return self.total_loss / self.decisions if self.decisions else None

    @property
    def loss_per_game(self) -> float:
        return self.total_loss / self.games

    def to_json(self) -> dict[str, Any]:
        low, high = self.interval or (None, None)
        return {
            "games": self.games,
            "decisions": self.decisions,
            "mistakes": self.mistakes,
            "loss_per_decision": self.loss_per_decision,
            "loss_low": low,
            "loss_high": high,
            "confidence": CONFIDENCE,
            "loss_per_game": self.loss_per_game,
            "worst": [decision.to_json() for decision in self.worst],
            "not_modelled": NOT_MODELLED,
        }


def _require_solvable(rules: Rules) -> None:
    if not solvable(rules):
        raise InputError(
            'only "standard" with 2 seats can be analyzed, because only that is solved exactly; '
            f'these games are "{rules.name}" with {rules.seats} seats'
        )


def select(store: Store, tournament: Tournament, bot: str, most: int | None) -> Selection:
    """Up to `most` of the bot's games.

    A deal's id is a hash, so the lowest ids are a fair and repeatable draw from all opponents.
    """
    _require_solvable(tournament.rules)
    bot = store.bot_name(tournament, bot)
    stored = 0

    def counted() -> Iterator[GameRecord]:
        nonlocal stored
        for record in store.games(tournament, bot=bot):
            stored += 1
            yield record

    records = heapq.nsmallest(most or sys.maxsize, counted(), key=game_id)
    if not records:
        raise InputError(f'"{bot}" has no games that count in "{tournament.name}"')
    return Selection(tournament.name, bot, records, stored)


def decisions(record: GameRecord, bot: str) -> Iterator[ReviewedMove]:
    """The bot's moves, less those with no alternative and those made for it after a forfeit."""
    solver, seat = shared_solver(record.rules.pass_leftovers), record.seats[:].index(bot)
    strategies: dict[int, Strategy] = {}
    moves = zip(positions(record), forced_moves(record), strict=True)
    for number, ((turn, move), forced) in enumerate(moves, 1):
        if turn.seat == seat and len(turn.legal) > 1 and not forced:
            if turn.round not in strategies:
                strategies[turn.round] = solver.strategy(turn)
            loss, best = solver.loss(turn, move, strategies[turn.round])
            yield ReviewedMove(game_id(record), number, turn, move, best, loss)


def analyze(records: Iterable[GameRecord], bot: str, worst: int) -> Analysis:
    """Reviews one or more games from `select`, and keeps its `worst` mistakes."""
    games, mistakes = 0, 0
    losses: dict[str, list[float]] = defaultdict(list)
    costliest: list[ReviewedMove] = []
    for record in records:
        games += 1
        reviewed = list(decisions(record, bot))
        wrong = [decision for decision in reviewed if decision.loss]
        mistakes += len(wrong)
        costliest = heapq.nlargest(worst, costliest + wrong, key=lambda decision: decision.loss)
        losses[record.deal] += [decision.loss for decision in reviewed]
    deals = [deal for deal in losses.values() if deal]
    total = float(sum(map(sum, deals)))
    return Analysis(games, sum(map(len, deals)), mistakes, total, mean_interval(deals), costliest)


def mean_interval(deals: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """For the mean of all the losses. Each deal is one sample: its moves share cards and dice."""
    if len(deals) < 2:
        return None
    count = sum(map(len, deals))
    mean = sum(map(sum, deals)) / count
    squares = sum((sum(deal) - mean * len(deal)) ** 2 for deal in deals)
    error = sqrt(squares * len(deals) / (len(deals) - 1)) / count
    margin = standard_errors(len(deals) - 1) * error
    return max(mean - margin, 0.0), mean + margin

"""Reviews a bot's stored games move by move, which tells skill from luck."""

import heapq
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from croupier import Rules
from croupier.errors import InputError, option
from croupier.record import game_id
from croupier.rules import ROUNDS
from croupier.v1.match_pb2 import GameRecord
from croupier_solver.evaluator import review
from croupier_solver.evaluator.review import Choice
from croupier_solver.round import shared_solver, solvable
from croupier_solver.strategy import Strategy
from croupier_tournaments.results.intervals import CONFIDENCE, Interval, mean_interval
from croupier_tournaments.results.mistakes import MistakeKind, kind_of
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.games import under_present_names

SLIGHT = 0.005
"""A loss of winning chance up to this is not a mistake, since the evaluator is not that precise."""

_SOLVER_LIMITS = (
    "The solver plays one round for the expected difference in money, against a rival that plays "
    "its best. It does not model later rounds (a card that nobody wins stays on the table), the "
    "chance of winning the game, or a rival's weaknesses. A move that is right for one of those "
    "reasons counts as a loss here."
)
_EVALUATOR_LIMITS = (
    "These chances are estimates, by a network that learnt from playing itself, and they suppose "
    "that every seat plays strongly from there on. Trust large losses and the means, not the order "
    "of two close moves. A move that is right against a weak rival counts as a loss here."
)
_UNUSUAL_RULES = " It learnt on the usual deck and four rounds, so it is less sharp in these games."

# Finding the libraries' thread pools takes milliseconds.
_thread_pools = cache(ThreadpoolController)


class Measure(StrEnum):
    MONEY = auto()
    """The bot's expected money less the rival's, by the exact solver."""
    CHANCE = auto()
    """The chance of winning the game, by the evaluator."""

    @property
    def slight(self) -> float:
        """A move that loses no more than this is no mistake."""
        return 0 if self is Measure.MONEY else SLIGHT


class Selection(NamedTuple):
    tournament: str
    bot: str
    records: list[GameRecord]
    stored: int
    """How many games `records` was drawn from."""
    rules: Rules
    measure: Measure

    def to_json(self) -> dict[str, Any]:
        return {"tournament": self.tournament, "bot": self.bot, "stored_games": self.stored}


class Mistake(NamedTuple):
    game: str
    choice: Choice

    def to_json(self) -> dict[str, Any]:
        shown = ("round", "seat", "roll", "board", "prizes", "money")
        return {
            "game": self.game,
            "move": self.choice.number,
            "loss": self.choice.loss,
            "played": self.choice.played._asdict(),
            "better": self.choice.best._asdict(),
            "position": {name: getattr(self.choice.turn, name) for name in shown},
        }


class Habit(NamedTuple):
    """All of a bot's mistakes of one kind."""

    kind: MistakeKind
    moves: int
    loss: float
    worst: Mistake

    def to_json(self) -> dict[str, Any]:
        kind = {"kind": self.kind.key, "description": self.kind.value}
        return kind | {"moves": self.moves, "loss": self.loss, "worst": self.worst.to_json()}


@dataclass(frozen=True)
class Analysis:
    rules: Rules
    measure: Measure
    games: int
    decisions: int
    mistakes: int
    total_loss: float
    interval: Interval | None
    """The interval of `loss_per_decision`. It is None with fewer than two deals."""
    habits: list[Habit]
    """The kind of mistake with the largest total loss comes first."""
    worst: list[Mistake]
    """The costliest mistakes, at most one for each round of a game, since slips tend to recur."""
    doubt: float
    """The mean of `Choice.doubt`."""

    @property
    def not_modelled(self) -> str:
        if self.measure is Measure.MONEY:
            return _SOLVER_LIMITS
        unusual = self.rules.custom_deck or self.rules.rounds != ROUNDS
        return _EVALUATOR_LIMITS + _UNUSUAL_RULES * unusual

    @property
    def loss_per_decision(self) -> float | None:
        return self.total_loss / self.decisions if self.decisions else None

    @property
    def loss_per_game(self) -> float:
        return self.total_loss / self.games

    def to_json(self) -> dict[str, Any]:
        low, high = self.interval or (None, None)
        estimated = {"measure": self.measure.value, "doubt": self.doubt}
        return {
            "games": self.games,
            "decisions": self.decisions,
            "mistakes": self.mistakes,
            "loss_per_decision": self.loss_per_decision,
            "loss_low": low,
            "loss_high": high,
            "confidence": CONFIDENCE,
            "loss_per_game": self.loss_per_game,
            "kinds": [habit.to_json() for habit in self.habits],
            "worst": [mistake.to_json() for mistake in self.worst],
            "not_modelled": self.not_modelled,
            **(estimated if self.measure is Measure.CHANCE else {}),
        }


def measure_for(rules: Rules, asked: Measure | None = None) -> Measure:
    """The measure to use. The default is money if the rules are solved exactly, and else chance."""
    if asked is Measure.MONEY and not solvable(rules):
        raise InputError(
            f'{option("measure")} can be money only for "standard" with 2 seats, which alone is '
            f'solved exactly; these games are "{rules.name}" with {rules.seats} seats'
        )
    return asked or (Measure.MONEY if solvable(rules) else Measure.CHANCE)


def select(
    store: Store,
    tournament: Tournament,
    bot: str,
    most: int | None,
    asked: Measure | None = None,
    stages: Collection[str] | None = None,
) -> Selection:
    """Up to `most` of the bot's games, from `stages` or from every stage.

    A deal's id is a hash, so the lowest ids are a fair and repeatable draw from all opponents.
    """
    measure, bot = measure_for(tournament.rules, asked), store.bot_name(tournament, bot)
    stored = 0

    def counted() -> Iterator[GameRecord]:
        nonlocal stored
        for game in store.find_games(tournament, bot=bot):
            if stages is None or game.match.stage in stages:
                stored += 1
                yield from under_present_names([game.record], game.match.lineup)

    records = heapq.nsmallest(most or sys.maxsize, counted(), key=game_id)
    if not records:
        raise InputError(f'"{bot}" has no games that count in "{tournament.name}"')
    return Selection(tournament.name, bot, records, stored, tournament.rules, measure)


def _solved_choices(record: GameRecord, seat: int) -> Iterator[Choice]:
    """Like `review.choices`, but the losses are in money, from the exact solver."""
    solver = shared_solver(record.rules.pass_leftovers)
    strategies: dict[int, Strategy] = {}
    for number, turn, move in review.decisions(record, seat):
        if turn.round not in strategies:
            strategies[turn.round] = solver.strategy(turn)
        loss, best = solver.loss(turn, move, strategies[turn.round])
        yield Choice(number, turn, move, best, loss, doubt=0)


def choices_in(record: GameRecord, seat: int, measure: Measure) -> list[Choice]:
    """The seat's moves that had an alternative, each with its loss."""
    with _thread_pools().limit(limits=1):
        return list((_solved_choices if measure is Measure.MONEY else review.choices)(record, seat))


def analyze(
    records: Iterable[GameRecord], bot: str, worst: int, rules: Rules, measure: Measure
) -> Analysis:
    """Reviews one or more games from `select`, and keeps the bot's `worst` costliest mistakes."""
    games, doubt = 0, 0.0
    losses: dict[str, list[float]] = defaultdict(list)
    habits: dict[MistakeKind, Habit] = {}
    costliest: list[Mistake] = []
    for record in records:
        games += 1
        made = choices_in(record, record.seats[:].index(bot), measure)
        wrong = [Mistake(game_id(record), each) for each in made if each.loss > measure.slight]
        for mistake in wrong:
            kind = kind_of(mistake.choice.turn, mistake.choice.played, mistake.choice.best)
            _, moves, loss, example = habits.get(kind, Habit(kind, 0, 0, mistake))
            example = max(example, mistake, key=_loss)
            habits[kind] = Habit(kind, moves + 1, loss + _loss(mistake), example)
        by_round = {each.choice.turn.round: each for each in sorted(wrong, key=_loss)}
        costliest = heapq.nlargest(worst, [*costliest, *by_round.values()], key=_loss)
        doubt += sum(choice.doubt for choice in made)
        losses[record.deal] += [choice.loss for choice in made]
    deals = [deal for deal in losses.values() if deal]
    total, decisions = float(sum(map(sum, deals))), sum(map(len, deals))
    game_lost = rules.deck[-1] * rules.rounds if measure is Measure.MONEY else 1
    interval = loss_interval(deals, game_lost * games / max(decisions, 1))
    doubt = doubt / max(decisions, 1)
    ranked = sorted(habits.values(), key=lambda habit: -habit.loss)
    mistakes = sum(habit.moves for habit in ranked)
    return Analysis(
        rules, measure, games, decisions, mistakes, total, interval, ranked, costliest, doubt
    )


def _loss(mistake: Mistake) -> float:
    return mistake.choice.loss


def loss_interval(deals: Sequence[Sequence[float]], worst: float) -> Interval | None:
    """The interval of the mean loss. Each deal is one sample, since its moves share cards and dice.

    `worst` is the mean loss per move in a deal whose games are all thrown away. The interval allows
    for such a deal even if `deals` has none.
    """
    if len(deals) < 2:
        return None
    count = sum(map(len, deals))
    mean = sum(map(sum, deals)) / count
    # A deal with more decisions pulls the mean further, so it gets a score further from the mean.
    scores = [mean + (sum(deal) - mean * len(deal)) * len(deals) / count for deal in deals]
    variance = sum((score - mean) ** 2 for score in scores) / len(deals)
    return mean_interval(len(deals), mean, variance, Interval(0, max(worst, *scores)))

"""Positions as arrays. Trained policies depend on this layout, so it cannot change."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from croupier import State, Turn
from croupier.arrays.cards import kinds_of
from croupier.arrays.slots import Ints
from croupier.arrays.turns import Turns
from croupier.rules import DICE
from croupier.throws import NO_DICE
from croupier_bot.training.actions import action_count, action_masks, number

Observation = dict[str, NDArray[Any]]


def observe(turn: Turn | Turns) -> Observation:
    """What the environment shows the agent to move: its "observation" and its "action_mask".

    For `Turns`, both have a row for each turn.
    """
    if isinstance(turn, Turns):
        return each_seen_from(turn.seat, turn)
    return seen_from(turn.seat, turn)


def seen_from(seat: int, position: Turn | State) -> Observation:
    mask = np.zeros(action_count(position.rules), np.int8)
    if seat == position.seat:
        mask[[number(position.rules, move) for move in position.legal]] = 1
    return {"observation": np.array(_features(seat, position), np.float32), "action_mask": mask}


def each_seen_from(seats: Ints, turns: Turns) -> Observation:
    """The array form of `seen_from`. Each seat must be the one to move, unless its game is over."""
    parts = _parts(seats, turns)
    features = np.empty((len(turns), sum(part.shape[1] for part, _ in parts)), np.float32)
    first = 0
    for part, scale in parts:
        features[:, first : (first := first + part.shape[1])] = part / scale
    return {"observation": features, "action_mask": action_masks(turns)}


def _parts(observers: Ints, turns: Turns) -> list[tuple[NDArray[Any], Any]]:
    """The array form of `_features`: its parts in order, each paired with its divisor."""
    rules, size, kinds = turns.rules, len(turns), kinds_of(turns.rules)
    seats = (observers[:, None] + np.arange(rules.seats)) % rules.seats
    colours = np.column_stack([seats, *[np.full(size, rules.seats)] * rules.neutral_dice])
    own_first = seats + rules.seats * np.arange(size)[:, None]
    casinos = np.arange(0, turns.board.size, rules.colours).reshape(size, -1, 1)
    hand = DICE + rules.neutral_per_seat
    payable = rules.colours if rules.classic else 1
    copies = kinds.copies(kinds.of(rules.deck)[None])
    parts = [
        (turns.roll, hand),
        (turns.board.take(casinos + colours[:, None]).reshape(size, -1), DICE),
        (turns.prizes[..., :payable].reshape(size, -1), rules.deck[-1]),
        (turns.held.take(own_first), hand),
        (turns.money.take(own_first), sum(rules.deck)),
        (turns.cards_won.take(own_first), len(rules.deck)),
        ((seats == turns.seat[:, None]) & turns.roll.any(axis=1, keepdims=True), 1),
        (seats == (turns.round[:, None] - 1) % rules.seats, 1),
        (turns.round[:, None], rules.rounds),
        (turns.unseen_counts, copies),
    ]
    if rules.classic:
        parts += [(kinds.copies(kinds.of(turns.returned)), copies)]
    if rules.neutral_dice:
        parts += [(turns.neutral_roll, hand), (turns.neutral_held.take(own_first), hand)]
    return parts


def _features(seat: int, position: Turn | State) -> list[float]:
    """The observation vector: numbers from 0 to 1, in the order that docs/training.md lists."""
    rules = position.rules
    seats = [(seat + step) % rules.seats for step in range(rules.seats)]
    colours = seats + [rules.seats] * rules.neutral_dice
    hand = DICE + rules.neutral_per_seat
    payable = rules.colours if rules.classic else 1
    mover = position.seat if position.roll else None
    copies = Counter(rules.deck)

    def by_seat(values: Sequence[int], most: int) -> list[float]:
        return [values[other] / most for other in seats]

    def by_amount(cards: tuple[int, ...]) -> list[float]:
        return [cards.count(amount) / most for amount, most in copies.items()]

    features = [
        *(count / hand for count in position.roll or NO_DICE),
        *(dice[colour] / DICE for dice in position.board for colour in colours),
        *(
            card / rules.deck[-1]
            for cards in position.prizes
            for card in (cards + (0,) * payable)[:payable]
        ),
        *by_seat(position.held, hand),
        *by_seat(position.money, sum(rules.deck)),
        *by_seat(position.cards_won, len(rules.deck)),
        *(other == mover for other in seats),
        *(other == (position.round - 1) % rules.seats for other in seats),
        position.round / rules.rounds,
        *by_amount(position.unseen),
    ]
    if rules.classic:
        features += by_amount(position.returned)
    if rules.neutral_dice:
        features += [n / hand for n in (position.neutral_roll if position.roll else NO_DICE)]
        features += by_seat(position.neutral_held, hand)
    return features

"""Positions as arrays. Trained policies depend on this layout, so it cannot change."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from croupier import State, Turn
from croupier.rules import DICE
from croupier.throws import NO_DICE
from croupier_bot.training.actions import action_count, number

Observation = dict[str, NDArray[Any]]


def observe(turn: Turn) -> Observation:
    """What the environment shows the agent to move: its "observation" and its "action_mask"."""
    return seen_from(turn.seat, turn)


def seen_from(seat: int, position: Turn | State) -> Observation:
    mask = np.zeros(action_count(position.rules), np.int8)
    if seat == position.seat:
        mask[[number(position.rules, move) for move in position.legal]] = 1
    return {"observation": np.array(_features(seat, position), np.float32), "action_mask": mask}


def _features(seat: int, position: Turn | State) -> list[float]:
    """Numbers from 0 to 1, as docs/training.md lists them."""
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

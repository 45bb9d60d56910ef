"""Estimates the chance of winning the game from the seats' money."""

from functools import lru_cache
from math import sqrt

import numpy as np

from croupier import Rules, Turn
from croupier_solver.chance import Floats

_ROUND_SPREAD = 0.8  # the typical change in one seat's lead over a round, in average cards
_LEAST_SPREAD = 0.05
_CARD_BONUS = 0.001  # so that money still decides once the game is as good as won or lost


@lru_cache(maxsize=4)
def average_card(rules: Rules) -> float:
    return sum(rules.deck) / len(rules.deck)


def outlook(turn: Turn, takings: Floats, doubt: float = 0) -> Floats:
    """A rough chance that the mover wins the game, if this round pays `takings[..., seat]`.

    `doubt` is the uncertainty of the takings, as a number of extra rounds still to play. The fewer
    rounds are left, the more the result depends on the closest rival alone.
    """
    rules = turn.rules
    spread = max(_ROUND_SPREAD * sqrt(rules.rounds - turn.round + doubt), _LEAST_SPREAD)
    cards = (takings + turn.money) / average_card(rules)
    scores = cards / spread
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chance: Floats = weights[..., turn.seat] / weights.sum(axis=-1)
    return chance + _CARD_BONUS * cards[..., turn.seat]

"""The array form of `Policy`. A test checks that both make exactly the same moves."""

import numpy as np

from croupier import Rules
from croupier.arrays.slots import Floats, Ints
from croupier.arrays.turns import Turns
from croupier.rules import DICE, SINGLE_THROW
from croupier_bot.house.policy import Policy


def choose_many(policy: Policy, turns: Turns) -> Ints:
    """A row of face and count for each turn."""
    rules = turns.rules
    # Every candidate move is one item of these arrays, in the order of the turns.
    if rules.classic:
        turn, casino = np.nonzero(turns.roll)
        count = turns.roll[turn, casino]
    else:
        turn, casino, count = np.nonzero(turns.roll[:, :, None] > np.arange(DICE))
        count += 1
    seat, neutral = turns.seat[turn], turns.neutral_roll[turn, casino]
    cards = turns.prizes[turn, casino]
    before = turns.board[turn, casino].T.astype(np.int8, order="C")
    after = before.copy()
    after[seat, np.arange(len(turn))] += count - neutral
    after[-1] += neutral
    worth_after, worth_before = (
        _worth(rules, policy.spite, dice, cards, seat) for dice in (after, before)
    )
    gain = worth_after - worth_before
    score, tie_break = (gain, count) if rules.name == SINGLE_THROW else (gain / count, -count)
    order = np.lexsort((casino, cards.sum(axis=1), tie_break, score, turn))
    best = order[np.bincount(turn).cumsum() - 1]
    return np.column_stack((casino[best] + 1, count[best]))


def _worth(rules: Rules, spite: float, dice: Ints, cards: Ints, seat: Ints) -> Floats:
    """The array form of `Policy._worth`, for `dice[colour, candidate]`, `cards[candidate, k]`."""
    claims = ((dice == dice[:, None]).sum(axis=0) == 1) & (dice > 0)
    ahead = (dice[:, None] > dice) & (claims[:, None] if rules.classic else True)
    rank, candidates = ahead.sum(axis=0), np.arange(len(seat))
    last = cards.shape[1] - 1
    paid = cards[candidates, rank.clip(max=last)] * (claims & (rank <= last))
    own = paid[seat, candidates]
    worth: Floats = own - spite * (paid[: rules.seats].sum(axis=0) - own)
    return worth

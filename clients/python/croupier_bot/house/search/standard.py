"""Three or more seats of "standard": an exact strategy against modelled later seats."""

import numpy as np

from croupier import Turn
from croupier_bot.house.search.outlook import outlook
from croupier_solver.chance import Floats, Ints
from croupier_solver.strategy import Strategy, placements

# The model of a later seat. All but the last were fitted by maximum likelihood to 900 games of
# `expert`, `blocker` and `greedy` at 3 to 5 seats.
_PRIZE_POWER = 0.75  # how strongly it prefers a bigger card
_RESISTANCE = 0.95  # each die on top of a casino divides that casino's appeal by e to this power
_EFFORT = 11.5  # scales the rates: a rate times the dice that it takes, summed over the casinos
_TIED = 0.22  # the share of challenged casinos that end in a tie
_DOUBT = 0.25  # what it leaves uncertain, in rounds


def turn_strategy(turn: Turn) -> Strategy:
    """The strategy for the seat to move. It serves for the rest of that seat's turn."""
    rules, seat = turn.rules, turn.seat
    board = np.array(turn.board)
    dice = turn.held[seat] + int(board[:, seat].sum())
    # A strategy places every die, so `pass_leftovers` leaves none for a later seat.
    later = 0 if rules.pass_leftovers else (turn.round - 2 - seat) % rules.seats
    prizes = np.array([sum(cards) for cards in turn.prizes], float)

    endings = placements(dice).full
    boards = np.repeat(board[None], len(endings), axis=0)
    boards[:, :, seat] = endings
    top = boards.max(axis=2)
    leads = boards == top[:, :, None]
    leads &= leads.sum(axis=2, keepdims=True) == 1

    kept = np.exp(-later * _challenges(top, prizes))
    takings = np.einsum("ec,ecs->es", kept * prizes, leads)
    taken = ((1 - kept) * prizes).sum(axis=1) * (1 - _TIED)
    for step in range(1, later + 1):
        takings[:, (seat + step) % rules.seats] = taken / later
    return Strategy(dice, outlook(turn, takings, _DOUBT * later))


def _challenges(top: Ints, prizes: Floats) -> Floats:
    """The rate at which one later seat reaches each casino's `top` count: `[ending][casino - 1]`.

    It shares its dice out by appeal, so a casino is safer while others are easier or richer.
    """
    appeal = (prizes / prizes.max()) ** _PRIZE_POWER * np.exp(-_RESISTANCE * top) + 1e-9
    rates: Floats = appeal * _EFFORT / (appeal * (top + 1)).sum(axis=1, keepdims=True)
    return rates
